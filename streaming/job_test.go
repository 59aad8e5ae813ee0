package streaming

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

type env map[string]string

var engine = env{attemptVariable: "attempt_1_0001_r_000000_0"}

func (e env) with(more env) env {
	maps.Copy(more, e)
	return more
}

func run(job Job, role Role, in io.Reader, e env) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	err = job.Run(role, Process{in, &out, &log, func(name string) string { return e[name] }})
	return out.String(), log.String(), err
}

// echo copies lines, and writes each group as key=[values].
var echo = Job{
	Map: func(t *Task, line []byte) error {
		t.Emit(line)
		return nil
	},
	Reduce: func(t *Task, key []byte, values *Values) error {
		var all []string
		for value := range values.All() {
			all = append(all, string(value))
		}
		t.Emit(fmt.Appendf(nil, "%s=%q", key, all))
		return nil
	},
}

func FuzzLines(f *testing.F) {
	f.Add("\uFEFFa\r\nb\rc\n\n\r\r\nlast")
	f.Add(strings.Repeat("long", blockSize/3) + "\r\nshort\r")
	f.Fuzz(func(t *testing.T, input string) {
		want := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(input)
		if want != "" && !strings.HasSuffix(want, "\n") {
			want += "\n"
		}
		want = strings.TrimPrefix(want, "\uFEFF")
		for _, in := range []io.Reader{iotest.DataErrReader(strings.NewReader(input)), iotest.OneByteReader(strings.NewReader(input))} {
			got, _, err := run(echo, Mapper, in, nil)
			if broken := strings.Contains(input, BrokenMark); (err != nil) != broken || !broken && got != want {
				t.Fatalf("got %.80q, %v; want %.80q", got, err, want)
			}
		}
	})
}

func FuzzGroups(f *testing.F) {
	f.Add("a\t1\na\na\t\nab\t2\t3\n\t4\n\n" + strings.Repeat("a key of more than 16 bytes\tx\n", 3) + "a key of more than 16 bytez\ty\na\x00\t5")
	f.Fuzz(func(t *testing.T, input string) {
		var keys []string
		var groups [][]string
		for line := range strings.Lines(input) {
			key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if len(keys) == 0 || key != keys[len(keys)-1] {
				keys, groups = append(keys, key), append(groups, nil)
			}
			groups[len(groups)-1] = append(groups[len(groups)-1], value)
		}
		var want strings.Builder
		for i, key := range keys {
			fmt.Fprintf(&want, "%s=%q\n", key, groups[i])
		}
		for _, in := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			if got, _, err := run(echo, Reducer, in, engine); err != nil || got != want.String() {
				t.Fatalf("got %q, %v; want %q", got, err, &want)
			}
		}
	})
}

func TestKeySettings(t *testing.T) {
	const fields, mapOut, reduceIn = "stream_num_map_output_key_fields", "stream_map_output_field_separator", "stream_reduce_input_field_separator"
	for _, c := range []struct {
		env         env
		input, want string
	}{
		{engine.with(env{fields: "2"}), "a\t\na\tb\t1\na\tb\t2\t3\na\tc\t\n", `a=[""] a	b=["1" "2\t3"] a	c=[""]`},
		{engine.with(env{fields: "2", mapOut: "."}), "a\t\na.b\t1.2\na.b\t3\n", `a=[""] a.b=["1.2" "3"]`},
		{engine.with(env{reduceIn: "::"}), "a\tb::1\na\tb::2::3\n", `a	b=["1" "2::3"]`},
		{env{mapOut: ","}, "a,1\na,2\nb\n", `a=["1" "2"] b=[""]`},
	} {
		got, _, err := run(echo, Reducer, strings.NewReader(c.input), c.env)
		if got = strings.ReplaceAll(strings.TrimSpace(got), "\n", " "); err != nil || got != c.want {
			t.Errorf("%v: got %s, %v; want %s", c.env, got, err, c.want)
		}
	}
}

func TestEmitMatchesJoin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, separator := range []string{"\t", "::"} {
		var want strings.Builder
		job := Job{Map: func(t *Task, text []byte) error {
			for range 20_000 {
				fields := make([][]byte, 1+random.IntN(5))
				for i := range fields {
					fields[i] = text[random.IntN(4):][:random.IntN(19)]
				}
				t.Emit(fields[0], fields[1:]...)
				want.WriteString(strings.Replace(string(bytes.Join(fields, []byte("\t"))), "\t", separator, 1) + "\n")
			}
			return nil
		}}
		got, _, err := run(job, Mapper, strings.NewReader("abcdefghijklmnopqrstuvwxyz"), env{"stream_map_output_field_separator": separator})
		if err != nil || got != want.String() {
			t.Errorf("separator %q: the output differs; error %v", separator, err)
		}
	}
}

func TestUnreadValuesAreSkipped(t *testing.T) {
	job := Job{Reduce: func(t *Task, key []byte, _ *Values) error {
		t.Emit(key)
		return nil
	}}
	got, _, err := run(job, Reducer, strings.NewReader(strings.Repeat("a\t1\n", blockSize)+"b\t2\n"), nil)
	if err != nil || got != "a\nb\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	panics := Job{Map: func(_ *Task, line []byte) error {
		_ = line[1]
		return nil
	}}
	appends := Job{
		Map: func(t *Task, line []byte) error {
			t.Emit(append(line, '!'))
			return nil
		},
		Reduce: func(t *Task, _ []byte, values *Values) error {
			for value := range values.All() {
				t.Emit(append(value, '!'))
			}
			return nil
		},
	}
	sum := Job{Reduce: Sum}
	for _, c := range []struct {
		job         Job
		role        Role
		env         env
		input, want string
	}{
		{panics, Mapper, nil, "ab\ncd\ne\n", `input record 3, "e": panic: runtime error: index out of range`},
		{appends, Mapper, nil, "a\nb\n", "append to a copy"},
		{appends, Reducer, nil, "a\t1\n", "append to a copy"},
		{sum, Reducer, nil, "a\t1\nb\t2\nb\tx\n", `input record 3, "b": "x" is not a whole number`},
		{sum, Reducer, nil, "a\t9223372036854775807\na\t1\n", "overflows"},
		{sum, Reducer, nil, "b\t1\na\t1\nb\t1\n", `input record 3, "b": this key came earlier too`},
		{sum, Reducer, nil, BrokenMark + "\na\t1\n", ErrBroken.Error()},
		{sum, Combiner, nil, "", "no combine function"},
		{sum, Reducer, env{"stream_reduce_input": "typedbytes"}, "", "remove -io"},
		{sum, Reducer, env{"stream_num_map_output_key_fields": "two"}, "", "must be a number"},
	} {
		if _, _, err := run(c.job, c.role, strings.NewReader(c.input), c.env); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.input, err, c.want)
		}
	}
}

func TestStreamFailuresEndTheTask(t *testing.T) {
	cause := errors.New("disk failure")
	if _, _, err := run(echo, Reducer, io.MultiReader(strings.NewReader("a\t1\n"), iotest.ErrReader(cause)), nil); !errors.Is(err, cause) {
		t.Errorf("reading: got %v", err)
	}
	r, w := io.Pipe()
	r.CloseWithError(cause)
	if err := echo.Run(Mapper, Process{strings.NewReader("a\n"), w, io.Discard, func(string) string { return "" }}); !errors.Is(err, cause) {
		t.Errorf("writing: got %v", err)
	}
}

func TestOrderCheckBeyondItsMemory(t *testing.T) {
	check := orderCheck{separator: []byte(",")}
	for i := rememberedKeys; i > 0; i-- {
		if err := check.admit(strconv.AppendInt(nil, int64(i), 10)); err != nil {
			t.Fatalf("key %d: %v", i, err)
		}
	}
	// "a b" follows "a" as a key, and "b" follows "b c" as the start of a line.
	for _, key := range []string{"a", "a b", "b c", "b"} {
		if err := check.admit([]byte(key)); err != nil {
			t.Errorf("key %q: %v", key, err)
		}
	}
	for _, key := range []string{"a", "b c", "b", "7"} {
		if err := check.admit([]byte(key)); err == nil || !strings.Contains(err.Error(), "riffle sort") {
			t.Errorf("repeated key %q: got %v", key, err)
		}
	}
}

func TestAddKeepsEveryTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	want := map[string]int64{}
	job := Job{Map: func(t *Task, _ []byte) error {
		for range 2 * maxSlots / slotsPerKey {
			n := random.IntN(maxSlots) >> (random.IntN(2) * 12)
			key := strings.Repeat("k", n%30) + strconv.Itoa(n/2) + strings.Repeat("\x00", n%2)
			t.Add(slices.Clip([]byte(key)), int64(n))
			want[key] += int64(n)
		}
		return nil
	}}
	out, _, err := run(job, Mapper, strings.NewReader("\n"), nil)
	got := map[string]int64{}
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		n, _ := strconv.ParseInt(value, 10, 64)
		got[key] += n
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %d totals, want %d; error %v", len(got), len(want), err)
	}
}

func TestAddNeverWraps(t *testing.T) {
	job := Job{Map: func(t *Task, key []byte) error {
		t.Add(key, math.MaxInt64)
		return nil
	}}
	if got, _, _ := run(job, Mapper, strings.NewReader("a\na\n"), nil); got != strings.Repeat("a\t9223372036854775807\n", 2) {
		t.Errorf("got %q", got)
	}
}

func TestReportsAreBatchedAndStayOneLine(t *testing.T) {
	job := Job{
		Map: func(t *Task, _ []byte) error {
			t.Count("a,b", "c\nd", 2)
			return nil
		},
		Finish: func(t *Task) error {
			t.Status("all\ndone")
			return nil
		},
	}
	_, got, _ := run(job, Mapper, strings.NewReader("1\n2\n3\n"), env{"stream_stderr_reporter_prefix": "r:"})
	if want := "r:status:all done\nr:counter:a;b,c d,6\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	var input strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&input, "key%05d\t%d\n", i/3, i)
	}
	job := Job{Reduce: Sum, Map: func(t *Task, row []byte) error {
		key, value, _ := CutField(row)
		t.Emit(key, value)
		t.Add(key[:5], 1)
		t.Count("test", "rows", 1)
		return nil
	}}
	for _, role := range []Role{Mapper, Reducer} {
		allocations := testing.AllocsPerRun(1, func() {
			if _, _, err := run(job, role, strings.NewReader(input.String()), engine); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 100 {
			t.Errorf("%s: %v allocations for 30,000 records", role, allocations)
		}
	}
}
