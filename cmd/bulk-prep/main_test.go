package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/streaming"
)

type settings map[string]string

// runTask plays one role, and returns its output and its standard error.
func runTask(role streaming.Role, input string, s settings) (stdout, stderr string, err error) {
	var out, log strings.Builder
	err = newJob().Run(role, streaming.Process{
		Stdin: strings.NewReader(input), Stdout: &out, Stderr: &log,
		Getenv: func(name string) string { return s[strings.ReplaceAll(name, "_", ".")] },
	})
	return out.String(), log.String(), err
}

// reduce shuffles mapped lines as Hadoop may: by key, a key's lines in any order.
func reduce(t *testing.T, mapped string, s settings) (rows, stderr string) {
	t.Helper()
	lines := slices.Collect(strings.Lines(mapped))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	key := func(line string) string { return line[:strings.IndexByte(line, '\t')] }
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(key(a), key(b)) })
	rows, stderr, err := runTask(streaming.Reducer, strings.Join(lines, ""), s)
	if err != nil {
		t.Fatal(err)
	}
	return rows, stderr
}

const twoColumns = "HBASE_ROW_KEY,f:name,g:city"

func TestRows(t *testing.T) {
	for name, c := range map[string]struct {
		input, want string
		settings    settings
	}{
		"no settings":         {"b\t2\na\t1\tx\n", "a\t1\tx\nb\t2\n", nil},
		"later line":          {"a\t9\nb\t1\na\t10\na\t\n", "a\t\nb\t1\n", nil},
		"backslashes":         {"C:\\new\t\\N\n", "C:\\\\new\t\\\\N\n", nil},
		"HBase's order":       {"a\\\t1\na\x01\t2\na\t3\na\xff\t4\n", "a\t3\na\x01\t2\na\\\\\t1\na\xff\t4\n", nil},
		"Windows":             {"\uFEFFa\t1\r\n\r\n\t\r\nb\t2", "a\t1\nb\t2\n", nil},
		"UTF-16":              {"\xff\xfea\x00\t\x00\xe9\x00\r\x00\n\x00", "a\té\n", nil},
		"literal values":      {"a\t \"x\" \nb\t\"y\"\n", "a\t \"x\" \nb\t\"y\"\n", nil},
		"quotes":              {"\"a\"\t\"5\"\"\tx\"\n", "a\t5\"\\tx\n", settings{"bulkprep.quotes": "true"}},
		"CSV":                 {"\"a,b\",x\ty\n", "a,b\tx\\ty\n", settings{"importtsv.separator": ","}},
		"CSV as ImportTsv":    {"\"a\", x\n", "\"a\"\t x\n", settings{"importtsv.separator": ",", "bulkprep.quotes": "false"}},
		"tab in a key":        {"a\tb\x011\na\x012\n", "a\t2\na\\tb\t1\n", settings{"importtsv.separator": `\x01`}},
		"key in the middle":   {"x\tk\ty\n", "k\tx\ty\n", settings{"importtsv.columns": "f:a,HBASE_ROW_KEY,f:b"}},
		"short and long":      {"a\t1\nb\t1\t2\t\t\n", "a\t1\t\\N\nb\t1\t2\n", settings{"importtsv.columns": twoColumns}},
		"short later line":    {"a\t1\t2\na\t3\n", "a\t3\t2\n", settings{"importtsv.columns": twoColumns}},
		"empty columns":       {"a\t\t2\n", "a\t\\N\t2\n", settings{"importtsv.columns": twoColumns, "importtsv.skip.empty.columns": "true"}},
		"header":              {"\nUser ID\tName\tg:city\nid\tname\tcity\n", "id\tname\tcity\n", settings{"importtsv.columns": twoColumns}},
		"declared header":     {"who\na\t1\n", "a\t1\n", settings{"bulkprep.header": "true"}},
		"no header":           {"id\t1\n", "id\t1\n", settings{"bulkprep.header": "false"}},
		"header within a job": {"who\t1\n", "who\t1\n", settings{"bulkprep.header": "true", "mapreduce.map.input.start": "64"}},
		"timestamps": {
			"5\ta\t1\t2\n7\ta\t3\n05\ta\t4\n5\ta\x01\t6\n",
			"a\tf:x\t5\t4\na\tg:\t5\t2\na\tf:x\t7\t3\na\x01\tf:x\t5\t6\n",
			settings{"importtsv.columns": "HBASE_TS_KEY,HBASE_ROW_KEY,f:x,g"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			mapped, _, err := runTask(streaming.Mapper, c.input, c.settings)
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := reduce(t, mapped, c.settings); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		input, want string
		settings    settings
	}{
		{"a\t1\nMembers\n", `input record 2, "Members": the line has no '\t' between a key and a value`, nil},
		{"a;1\n", "set importtsv.separator=';'", nil},
		{"a\t1\n\t1\n", "the row key, in field 1, is empty", nil},
		{"a\t1\n" + strings.Repeat("k", 32768) + "\t1\n", "HBase allows 32767", nil},
		{"a\t1\t2\nb\t1\t2\t3\n", "the line has 4 fields", settings{"importtsv.columns": twoColumns}},
		{"1\t2\n", "ends before field 3, the row key", settings{"importtsv.columns": "f:a,f:b,HBASE_ROW_KEY"}},
		{"a\t1\n", "ends before field 3, the timestamp", settings{"importtsv.columns": "HBASE_ROW_KEY,f:a,HBASE_TS_KEY"}},
		{"a\t1\t-5\n", `the timestamp "-5"`, settings{"importtsv.columns": "HBASE_ROW_KEY,f:a,HBASE_TS_KEY"}},
		{"key\tvalue\n", "bulkprep.header=true", settings{"importtsv.skip.bad.lines": "true"}},
		{"a\t1\n\"b\"\t2\n", "bulkprep.quotes=true", settings{"importtsv.skip.bad.lines": "true"}},
		{"a\t\"5\"\" disk\"\n", "bulkprep.quotes=true", nil},
		{"a\t\"two\nlines\"\t2\n", "opens a quote that it does not close", nil},
		{"a\t1\nb \t2\n", "a row key with a space around it", nil},
		{"Sales report\t\t\n", "looks like a title", nil},
		{"", "it must name HBASE_ROW_KEY", settings{"importtsv.columns": "f:a"}},
		{"", "names HBASE_ROW_KEY twice", settings{"importtsv.columns": "HBASE_ROW_KEY,f:a,HBASE_ROW_KEY"}},
		{"", "HBASE_CELL_TTL is not supported", settings{"importtsv.columns": "HBASE_ROW_KEY,f:a,HBASE_CELL_TTL"}},
		{"", "it must be one byte", settings{"importtsv.separator": "||"}},
		{"", "it must be true or false", settings{"importtsv.skip.bad.lines": "yes"}},
	} {
		if _, _, err := runTask(streaming.Mapper, c.input, c.settings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %q", c.input, err, c.want)
		}
	}
}

func TestCounters(t *testing.T) {
	s := settings{"importtsv.columns": twoColumns, "importtsv.skip.bad.lines": "true"}
	mapped, mapLog, err := runTask(streaming.Mapper, "id\tname\tcity\na\t1\t2\nbad\n\nb\t1\na\t3\t4\na\t5\t6\n", s)
	if err != nil {
		t.Fatal(err)
	}
	_, reduceLog := reduce(t, mapped, s)
	for _, want := range []string{"Lines,7", "Header lines,1", "Bad lines,1", "Blank lines,1", "Rows,2", "Duplicates,2", "Cells,3"} {
		if !strings.Contains(mapLog+reduceLog, "reporter:counter:bulk-prep,"+want+"\n") {
			t.Errorf("%s is missing from:\n%s%s", want, mapLog, reduceLog)
		}
	}
}

func TestTheLaterLineWinsAcrossSplitsAndFiles(t *testing.T) {
	const inputs = `file:/z/first,file:/logs/day*.tsv,file:/a\,b`
	// In the order of the input. Each split has 70 lines.
	splits := []struct {
		file  string
		start int
	}{
		{"file:/z/first", 0}, {"file:/z/first", 70}, {"file:/z/first", 4090},
		{"file:/logs/day1.tsv", 1 << 40}, {"file:/logs/day2.tsv", 0},
		{"file:/a,b/part.bz2", 0}, {"file:/a,b/part.bz2", 9},
	}
	var mapped string
	for i, split := range splits {
		var input bytes.Buffer
		for line := range 70 {
			fmt.Fprintf(&input, "k\t%d.%d\n", i, line)
		}
		out, _, err := runTask(streaming.Mapper, input.String(), settings{
			"mapreduce.input.fileinputformat.inputdir": inputs,
			"mapreduce.map.input.file":                 split.file, "mapreduce.map.input.start": fmt.Sprint(split.start),
		})
		if err != nil {
			t.Fatal(err)
		}
		mapped += out
		if got, _ := reduce(t, mapped, nil); got != fmt.Sprintf("k\t%d.69\n", i) {
			t.Errorf("after %v the row is %q", split, got)
		}
	}
}

func BenchmarkTasks(b *testing.B) {
	var input strings.Builder
	for i := range 500_000 {
		fmt.Fprintf(&input, "row%010d\t0123456789abcdef\n", i)
	}
	mapped, _, _ := runTask(streaming.Mapper, input.String(), nil)
	for role, text := range map[streaming.Role]string{streaming.Mapper: input.String(), streaming.Reducer: mapped} {
		b.Run(string(role), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			underEngine := func(name string) string { return map[string]string{"mapreduce_task_attempt_id": "attempt"}[name] }
			for b.Loop() {
				if err := newJob().Run(role, streaming.Process{Stdin: strings.NewReader(text), Stdout: io.Discard, Stderr: io.Discard, Getenv: underEngine}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
