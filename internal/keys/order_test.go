package keys

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

func comparatorJob(options, separator string) *jobconf.Job {
	return &jobconf.Job{Conf: jobconf.Conf{
		jobconf.Comparator:        jobconf.KeyFieldComparator,
		jobconf.ComparatorOptions: options,
		jobconf.KeyFieldSeparator: separator,
	}}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomOptions(r *rand.Rand) string {
	words := []string{pick(r, "", "", "-n", "-r", "-nr", "-rn")}
	place := func() string {
		return pick(r, "1", "1", "2", "2", "3") + pick(r, "", "", "", ".1", ".2", ".4") + pick(r, "", "", "n", "r", "nr")
	}
	for range r.IntN(4) {
		words = append(words, pick(r, "-k", "-k ")+place()+pick(r, "", ","+place(), ","+place()))
	}
	return strings.Join(words, " ")
}

func randomKey(r *rand.Rand, separator string) []byte {
	fields := make([]string, 1+r.IntN(4))
	for i := range fields {
		fields[i] = pick(r, "", "", "-")
		for range r.IntN(4) {
			fields[i] += pick(r, "0", "0", "1", "5", "9", "25", "256", ".", ".", "a", "/", "\x00", "\x01", "\x02", "\x03",
				"\xff", "longer than a word", "9999999999999999999", ":")
		}
	}
	return []byte(strings.Join(fields, separator))
}

// checkAgainstModel reports whether the model had an answer.
func checkAgainstModel(t *testing.T, order Order, selectors []selector, separator string, a, b []byte) bool {
	t.Helper()
	want, defined := modelCompare(a, b, []byte(separator), selectors)
	if got := bytes.Compare(order.Append(nil, a), order.Append(nil, b)); defined && len(selectors) > 0 && got != want {
		t.Fatalf("%+v with separator %q: %q against %q gives %d, want %d", selectors, separator, a, b, got, want)
	}
	return defined
}

func TestOrderMatchesModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const jobs, pairs = 600, 100
	compared := 0
	for range jobs {
		options, separator := randomOptions(r), pick(r, "\t", ".", "\x01", "::", "-", "é")
		order, err := NewOrder(comparatorJob(options, separator))
		if err != nil {
			t.Fatal(err)
		}
		selectors, _ := parseSelectors(options, splitter{})
		for range pairs {
			a, b := randomKey(r, separator), randomKey(r, separator)
			if r.IntN(2) == 0 { // unrelated keys rarely get past the first selector
				b = slices.Concat(a[:r.IntN(len(a)+1)], b[r.IntN(len(b)+1):])
			}
			if checkAgainstModel(t, order, selectors, separator, a, b) {
				compared++
			}
		}
	}
	if compared < jobs*pairs/2 {
		t.Errorf("the model had an answer for only %d pairs", compared)
	}
}

func FuzzOrder(f *testing.F) {
	f.Add("-k1,1 -k2,2nr", "\t", []byte("a\t-1.50"), []byte("a\t007"))
	f.Add("-r -k 2.3,1", "::", []byte("a::bcd"), []byte("::"))
	f.Fuzz(func(t *testing.T, options, separator string, a, b []byte) {
		order, err := NewOrder(comparatorJob(options, separator))
		if err == nil && separator != "" && !strings.Contains(options+separator, "${") {
			selectors, _ := parseSelectors(options, splitter{})
			checkAgainstModel(t, order, selectors, separator, a, b)
		}
	})
}

func TestFieldOrder(t *testing.T) {
	// Keys on one line tie.
	for _, c := range []struct {
		options, separator string
		ranks              [][]string
	}{
		{"-n", "", [][]string{
			{""}, {"-100000000000000000000"}, {"-256"}, {"-1.5", "-1.50"}, {"-1", "-1.0"}, {"-.01"}, {"+5"}, {"0", "-0", "0.0", ".0"},
			{"apple"}, {"berry", "banana"}, {".001"}, {".01"}, {"1"}, {"1e3"}, {"007"}, {"7", "7."}, {"9999999999999999999"}, {"20000000000000000000"},
		}},
		{"-k1,1r -k2,2n", "", [][]string{{"b\t2"}, {"ab\t1"}, {"a", "a\t"}, {"a\t9", "a\t9\tx"}, {"a\t10"}, {"\t1"}, {""}}},
		{"-k3,3n", "::", [][]string{{"z::z"}, {"c::c::2"}, {"b::b::10"}}},
		{"-rn", "", [][]string{{"10"}, {"9"}}},
	} {
		order, err := NewFieldOrder(c.options, c.separator)
		if err != nil {
			t.Fatal(err)
		}
		var previous []byte
		for _, rank := range c.ranks {
			code := order.Append(nil, []byte(rank[0]))
			if previous != nil && bytes.Compare(previous, code) >= 0 {
				t.Errorf("%s: %q is not after the key before it", c.options, rank[0])
			}
			for _, key := range rank[1:] {
				if !bytes.Equal(code, order.Append(nil, []byte(key))) {
					t.Errorf("%s: %q does not tie with %q", c.options, key, rank[0])
				}
			}
			previous = code
		}
	}
}

func TestOrderErrors(t *testing.T) {
	for options, want := range map[string]string{
		"-k2,x":          "-k2,x is not of the form",
		"-k1.0":          "characters count from 1",
		"-k99999999999n": "too large",
	} {
		if _, err := NewOrder(comparatorJob(options, "")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
	_, err := NewOrder(&jobconf.Job{Conf: jobconf.Conf{jobconf.Comparator: "com.example.ByDate"}})
	if err == nil || !strings.Contains(err.Error(), "com.example.ByDate") || !strings.Contains(err.Error(), "riffle submit") {
		t.Errorf("a foreign comparator gives %v", err)
	}
}

func TestSortKeysAreCompactAndFree(t *testing.T) {
	order, _ := NewFieldOrder("-k2,2nr", "")
	buffer := make([]byte, 0, 64)
	for _, key := range []string{"a\t281474976710655", "a\t-4294967296", "a\t65535.12345678"} {
		text := []byte(key)
		if allocations := testing.AllocsPerRun(10, func() { buffer = order.Append(buffer[:0], text) }); allocations > 0 || len(buffer) > 8 {
			t.Errorf("%q takes %d bytes and %v allocations", key, len(buffer), allocations)
		}
	}
}

func benchmarkKeys() [][]byte {
	r := rand.New(rand.NewPCG(3, 4))
	keys := make([][]byte, 1024)
	for i := range keys {
		keys[i] = fmt.Appendf(nil, "customer-%d\t%d", r.IntN(1e5), r.IntN(1e7))
	}
	return keys
}

func BenchmarkOrder(b *testing.B) {
	keys := benchmarkKeys()
	for _, options := range []string{"-k2,2nr", "-k1,1 -k2,2nr", "-r"} {
		order, _ := NewFieldOrder(options, "")
		b.Run(options, func(b *testing.B) {
			var code []byte
			for i := 0; b.Loop(); i++ {
				code = order.Append(code[:0], keys[i%1024])
			}
		})
	}
}
