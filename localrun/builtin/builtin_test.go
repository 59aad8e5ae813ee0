package builtin

import (
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/localrun/framing"
)

type lineWriter struct{ strings.Builder }

func (w *lineWriter) Write(key, value []byte) error {
	w.WriteString(string(key) + "\t" + string(value) + "\n")
	return nil
}

// run feeds lines of key, tab and value to a stage.
func run(stage *Stage, input string) (string, error) {
	protocol, _ := framing.ForReduce(&jobconf.Job{}, record.Types{})
	var out lineWriter
	err := stage.Run(protocol.NewReader(strings.NewReader(input)), &out)
	return out.String(), err
}

func parse(t *testing.T, line string) *jobconf.Job {
	t.Helper()
	job, err := jobconf.Parse(strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestAggregate(t *testing.T) {
	job := parse(t, "-reducer Aggregate -combiner false")
	reducer, _ := Reducer(job, record.Types{})
	combiner, _ := Combiner(job, record.Types{})
	var input, want strings.Builder
	for _, c := range []struct {
		kind   string
		values []string
		want   string
	}{
		{"LongValueSum", []string{"9223372036854775807", "+1"}, "-9223372036854775808"},
		{"longvaluesum", []string{"2"}, "2"},
		{"LongValueMax", []string{"-5", "-3"}, "-3"},
		{"LongValueMin", []string{"5", "3"}, "3"},
		{"DoubleValueSum", []string{" 9999999.5f ", ".5"}, "1.0E7"},
		{"StringValueMax", []string{"😀", "\uff21", "z"}, "\uff21"},
		{"StringValueMin", []string{"b", "", "a"}, ""},
		{"UniqValueCount", []string{"a", "b", "a", "\xfe", "\xff"}, "3"},
		{"ValueHistogram", []string{"a", "b\t2", "a\tb\t3", "b\t4", "c\t2"}, "4\t1\t3\t6\t3.0\t1.8708286933869707"},
	} {
		for _, value := range c.values {
			input.WriteString(c.kind + ":x:y\t" + value + "\n")
		}
		want.WriteString("x:y\t" + c.want + "\n")
	}
	records := input.String()
	for combined := range 3 {
		if got, err := run(reducer, records); err != nil || got != want.String() {
			t.Errorf("after %d combiners: got %q, %v; want %q", combined, got, err, &want)
		}
		records, _ = run(combiner, records)
	}
}

func TestAggregateErrors(t *testing.T) {
	for input, want := range map[string]string{
		"word\t1":                "keys must be TYPE:NAME",
		"LongSum:a\t1":           "LongValueSum, LongValueMax",
		"LongValueSum:a\t1.5":    `key "LongValueSum:a": the value "1.5" is not a whole number`,
		"DoubleValueSum:a\tinf":  "is not a number",
		"DoubleValueSum:a\t1_0":  "is not a number",
		"ValueHistogram:a\tb\tc": "is not a whole number",
	} {
		if _, err := run(aggregating(false), input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

func selectingJob(separator, spec string) *jobconf.Job {
	return &jobconf.Job{Mapper: fieldSelection, Conf: jobconf.Conf{jobconf.SelectionSeparator: separator, jobconf.MapSelection: spec}}
}

func TestFieldSelection(t *testing.T) {
	for _, c := range []struct{ separator, spec, line, want string }{
		{",", "2,0:1,3-", "a,b,c,d,e,,", "c,a\tb,d,e"},
		{",", "5,-1:", "a,b", ",a,b\t"},
		{",", ":1-", "a,b,c", "b,c\t"},
		{",", "1-:0", "a,b,c", "a\t"},
		{"::", "1:0", "a::b", "b:\ta:"},
		{"|", "0,1:2", "a|b", "a||\tb"},
	} {
		stage, err := Mapper(selectingJob(c.separator, c.spec), record.Types{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := run(stage, "offset\t"+c.line); err != nil || got != c.want+"\n" {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func FuzzStages(f *testing.F) {
	f.Add(",", "2,0:1,3-", "DoubleValueSum:a\t1e3,b\nValueHistogram:\t\t1")
	f.Fuzz(func(t *testing.T, separator, spec, input string) {
		if stage, err := Mapper(selectingJob(separator, spec), record.Types{}); err == nil {
			if _, err := run(stage, input); err != nil {
				t.Errorf("field selection takes any text, but gives %v", err)
			}
		}
		direct, err := run(aggregating(false), input)
		combined, combineErr := run(aggregating(true), input)
		if (err == nil) != (combineErr == nil) {
			t.Fatalf("the reducer gives %v, but the combiner %v", err, combineErr)
		}
		if got, _ := run(aggregating(false), combined); err == nil && got != direct {
			t.Errorf("the combiner changes %q to %q", direct, got)
		}
	})
}

func TestClassOrCommand(t *testing.T) {
	commands := []string{"cat", "map.py", "Map.py", "model.R", "java com.example.Join", "./a.Out", "report.Rmd"}
	for _, name := range slices.Concat(commands, []string{"com.example.Join", "org.example.Jobs$Count"}) {
		job := &jobconf.Job{Mapper: name, Files: []jobconf.Shipped{{Name: "report.Rmd"}}}
		stage, err := Mapper(job, record.Types{})
		refused := err != nil && strings.Contains(err.Error(), name) && strings.Contains(err.Error(), "riffle submit")
		if stage != nil || refused == slices.Contains(commands, name) {
			t.Errorf("%s: got %v, %v", name, stage, err)
		}
	}
}

func TestCheckTypes(t *testing.T) {
	const sequenceFile = " -outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat"
	text, offsets := record.Types{}, record.Types{Key: record.Long}
	for _, c := range []struct {
		line  string
		types record.Types
		want  string
	}{
		{"", offsets, ""},
		{"-reducer cat", offsets, "-D " + jobconf.MapKeyClass + "=org.apache.hadoop.io.LongWritable"},
		{"-D mapred.mapoutput.key.class=org.apache.hadoop.io.LongWritable -reducer cat", offsets, ""},
		{"-inputformat KeyValueTextInputFormat", text, "expects org.apache.hadoop.io.LongWritable"},
		{"-inputformat KeyValueTextInputFormat -reducer NONE", text, ""},
		{"-combiner cat", offsets, "the combiner writes"},
		{"-D stream.reduce.output=keyonlytext -mapper cat -combiner cat", text, "the combiner writes"},
		{"-mapper cat" + sequenceFile, text, "-D " + jobconf.OutputKeyClass + "=org.apache.hadoop.io.Text"},
		{"-mapper cat -reducer NONE" + sequenceFile, text, ""},
	} {
		err := CheckTypes(parse(t, c.line), c.types, c.types)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.line, err, c.want)
		}
	}
}
