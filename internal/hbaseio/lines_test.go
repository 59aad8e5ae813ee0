package hbaseio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct{ options, line, want string }{
		{"columns=g:b,f:a", "k\t\tv\\t", `k/g:b/9/Put="" k/f:a/9/Put="v\t"`},
		{"columns=g:b,f:a", "k\t\\N\t\\\\N", `k/f:a/9/Put="\\N"`},
		{"columns=f:a&nulls=delete", "k\t\\N", `k/f:a/9/DeleteColumn=""`},
		{"columns=f:a", "k\ta\tb", "expected 2 tab-separated fields (key, f:a), found 3"},
		{"columns=f:a", "\tv", "the row key is empty"},
		{"columns=f:a", "\\N\tv", "the row key is NULL"},
		{"columns=f:a", strings.Repeat("k", 32768) + "\tv", "the row key has 32768 bytes"},
		{"format=cells", "k\tf:a:b\t5\tv", `k/f:a:b/5/Put="v"`},
		{"format=cells&columns=f", "k\tf:\t\\N\tv", `k/f:/9/Put="v"`},
		{"format=cells&columns=f:a", "k\tf:b\t5\tv", `the column "f:b" is not among`},
		{"format=cells", "k\tf\t5\tv", `the column "f" is not family:qualifier`},
		{"format=cells", "k\t:a\t5\tv", `"" is not a column family's name`},
		{"format=cells", "k\tf:a\t-5\tv", `the timestamp "-5" is not`},
	} {
		cells, err := NewDecoder(mustParse(t, c.options+"&timestamp=9", sidecar.Writing)).Decode([]byte(c.line))
		var shown []string
		for _, cell := range cells {
			shown = append(shown, fmt.Sprintf("%s/%s:%s/%d/%s=%q", cell.Row, cell.Family, cell.Qualifier, cell.Timestamp, cell.Type, cell.Value))
		}
		if got := strings.Join(shown, " "); err == nil && got != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s, %.20q: got %s (%v), want %s", c.options, c.line, got, err, c.want)
		}
	}
}

// What is read from a table writes the same cells back.
func FuzzDecode(f *testing.F) {
	f.Add([]byte("k\\0\tf:a\t5\tv\\\\\xff"), true)
	f.Add([]byte("k\t\\N\t\t\\q"), false)
	urls := map[bool]*URL{true: mustParse(f, "format=cells", sidecar.Writing), false: mustParse(f, "columns=g:a,f:b,f:a", sidecar.Writing)}
	f.Fuzz(func(t *testing.T, line []byte, asCells bool) {
		u := urls[asCells]
		cells, err := NewDecoder(u).Decode(line)
		if err != nil || len(cells) == 0 {
			return
		}
		lines := newEncoder(u)
		for _, cell := range slices.SortedFunc(slices.Values(cells), func(a, b hfile.Cell) int { return hfile.Compare(&a, &b) }) {
			lines.add(&cell)
		}
		lines.endRow()
		again, err := NewDecoder(u).Decode(bytes.TrimSuffix(lines.text, []byte("\n")))
		same := func(a, b hfile.Cell) bool { return hfile.Compare(&a, &b) == 0 && bytes.Equal(a.Value, b.Value) }
		if err != nil || !slices.EqualFunc(cells, again, same) {
			t.Errorf("the cells come back as %q (%v)", lines.text, err)
		}
	})
}

func TestLinesCostNoAllocation(t *testing.T) {
	for options, line := range map[string][]byte{"columns=f:a,f:b": []byte("k\\t\t1\t\\N"), "format=cells": []byte("k\tf:a\t1700000000000\t\\n")} {
		u := mustParse(t, options, sidecar.Writing)
		decoder, lines := NewDecoder(u), newEncoder(u)
		allocations := testing.AllocsPerRun(100, func() {
			cells, _ := decoder.Decode(line)
			lines.text = lines.text[:0]
			lines.add(&cells[0])
			lines.endRow()
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations a line", options, allocations)
		}
	}
}

func TestSpoolSettlesRepeatedKeys(t *testing.T) {
	const rows = "b\t1\t2\na\t3\t\\N\nb\t\\N\t4\na\t\\N\t\\N\n"
	for _, c := range []struct{ options, lines, want string }{
		{"columns=f:a,f:b", rows, "a\t3\t\\N\nb\t1\t4\n"},
		{"columns=f:a,f:b&nulls=delete", rows, "a\t\\N\t\\N\nb\t\\N\t4\n"},
		{"format=cells&timestamp=2", "a\tf:a\t2\tx\na\tf:a\t1\ty\na\tf:a\t\tz\na\tf:a\t1\t\\N\n", "a\tf:a\t1\ty\na\tf:a\t\tz\n"},
	} {
		lines := newIntake(mustParse(t, c.options, sidecar.Writing), []hbase.Region{{}})
		for line := range strings.Lines(c.lines) {
			if err := lines.add([]byte(strings.TrimSuffix(line, "\n"))); err != nil {
				t.Fatal(err)
			}
		}
		var got string
		err := lines.lanes[0].drain(func(line []byte, _ int64) error {
			got += string(line) + "\n"
			return nil
		})
		if lines.close(); err != nil || got != c.want {
			t.Errorf("%s: got %q (%v), want %q", c.options, got, err, c.want)
		}
	}
}

func TestSampleCutsEvenRegions(t *testing.T) {
	const keys, regions = 100000, 4
	var sample KeySample
	for n := range keys {
		sample.Add(fmt.Appendf(nil, "%06d", n), regions)
	}
	if got := fmt.Sprintf("%.4s", sample.Splits(regions)); got != "[0249 0500 0749]" {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprintf("%x", new(KeySample).Splits(regions)); got != "[4000 8000 c000]" {
		t.Errorf("with no keys, got %s", got)
	}
}
