package jobconf

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// parse takes arguments that are separated by bars.
func parse(t *testing.T, line string) *Job {
	t.Helper()
	job, err := Parse(strings.Split(line, "|"))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return job
}

const everyOption = "-Dmapred.reduce.tasks=5|-D|a=b=c|-files|bin/m.py,t.txt#table|-archives=x.zip#x|-libjars|a.jar|-fs|hdfs://nn|" +
	"--input|mysql://h/db/t?columns=a,b|in2|-output|out|-file|lib/r.sh|-mapper|\"m.py -v\"|-reducer|./lib/r.sh 1|-mapper|false|" +
	"-cmdenv|A=x y B=z|-io|rawbytes|-numReduceTasks|2|-cacheFile|/d/f#g|-lazyOutput|-mapdebug|d.sh|-verbose"

func TestParse(t *testing.T) {
	got := parse(t, everyOption)
	if len(got.Warnings) != 2 {
		t.Errorf("want warnings for -mapper and -cmdenv, got %q", got.Warnings)
	}
	want := &Job{
		Inputs: []string{"mysql://h/db/t?columns=a,b", "in2"}, Output: "out", Mapper: "m.py -v", Reducer: "r.sh 1",
		Files:    []Shipped{{"bin/m.py", "m.py"}, {"t.txt", "table"}, {"hdfs://nn/d/f", "g"}, {"lib/r.sh", "r.sh"}},
		Archives: []Shipped{{"x.zip", "x"}},
		Env:      []string{"A=x", "B=z"}, LazyOutput: true,
		Conf: Conf{
			Reduces: "2", "a": "b=c", DefaultFS: "hdfs://nn",
			MapInput: "rawbytes", MapOutput: "rawbytes", ReduceInput: "rawbytes", ReduceOutput: "rawbytes",
		},
		Extra:    []Option{{"libjars", "a.jar"}, {"mapdebug", "d.sh"}, {"verbose", ""}},
		Warnings: got.Warnings,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestPrecedence(t *testing.T) {
	file := filepath.Join(t.TempDir(), "job.xml")
	const content = "\ufeff<?xml version='1.0'?>\r\n<configuration><property><name> mapreduce.job.reduces </name><value>9</value></property></configuration>"
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]int{
		"-input|in":                              1,
		"-conf|" + file:                          9,
		"-D|mapred.reduce.tasks=2|-conf|" + file: 2,
		"-D|mapreduce.job.reduces=3|-D|mapred.reduce.tasks=2":                  3,
		"-D|mapreduce.job.reduces=3|-jobconf|mapred.reduce.tasks=4":            4,
		"-numReduceTasks|5|-jobconf|mapreduce.job.reduces=4|-numReduceTasks|6": 5,
		"-reducer|NONE|-numReduceTasks|3":                                      0,
		"-D|mapreduce.job.reduces=":                                            1,
		"-D|n=0x10|-D|mapreduce.job.reduces= ${n} ":                            16,
	} {
		if got := parse(t, line).Reducers(); got != want {
			t.Errorf("%s: %d reducers, want %d", line, got, want)
		}
	}
}

func TestUsageErrors(t *testing.T) {
	for line, want := range map[string]string{
		"-input|in|-D|a=secret":                 "-D a=... comes too late: Hadoop reads -D only ahead of the streaming options; move it before -input",
		"-mapper|cat|-files|a":                  "move it before -mapper",
		"-mapper|cut|-f1|-d,|-reducer|cat":      `quote it: -mapper "cut -f1 -d,"`,
		"-reducer|python|r.py":                  `quote it: -reducer "python r.py"`,
		"-input|in|-ouptut|out":                 "did you mean -output?",
		"-mapper|cat|-numreducetasks|2":         "did you mean -numReduceTasks?",
		"-frobnicate":                           "unknown option -frobnicate",
		"--reducer=cat":                         "put a space in place of the =",
		"–input|in":                             "typographic dash",
		"-mapper|-reducer|cat":                  "-mapper needs a value",
		"-output|out| ":                         "space after a backslash",
		"-D|a=-k1,1|-k2,2n":                     "quote a value that has spaces",
		"-files|a|b":                            "join the names with commas",
		"-files|a,,b":                           "a name is empty",
		"-files|a#../b":                         "cannot be a name in the task's directory",
		"-numReduceTasks|-1":                    "give a whole number",
		"-D|mapred.min.split.size=128M":         SplitMinSize + ` is "128M"`,
		"-mapper|''":                            "names no program",
		"-conf|absent.xml":                      "absent.xml",
		"-output|out|mysql://root:secret@h/d/t": "unexpected mysql://...",
	} {
		_, err := Parse(strings.Split(line, "|"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	if _, err := Parse([]string{"-input", "in", "--help"}); !errors.Is(err, ErrHelp) {
		t.Errorf("--help gives %v", err)
	}
	if err := parse(t, "-input|in").Validate(); err == nil || !strings.Contains(err.Error(), "-output") {
		t.Errorf("a job with no output gives %v", err)
	}
}

func TestCheckLocal(t *testing.T) {
	for line, refused := range map[string]string{
		"-libjars|a.jar":     "-libjars",
		"-jt|rm:8032":        "-jt",
		"-background":        "-background",
		"-jt|local|-verbose": "",
		"-D|mapred.output.value.groupfn.class=com.example.G": GroupComparator,
		"-D|mapreduce.map.skip.maxrecords=0":                 "",
	} {
		err := parse(t, line).CheckLocal()
		if (err == nil) != (refused == "") || err != nil && !strings.HasPrefix(err.Error(), refused+" cannot run locally") {
			t.Errorf("%s: got %v, want a refusal of %q", line, err, refused)
		}
	}
}

func TestExpand(t *testing.T) {
	t.Setenv("RIFFLE_SET", "yes")
	conf := Conf{"a": "${b}!", "b": "deep", "loop": "x${loop}", "ping": "${pong}", "pong": "${ping}", JobName: "census"}
	for text, want := range map[string]string{
		"${a} ${mapred.job.name}":                    "deep! census",
		"${env.RIFFLE_SET} ${env.RIFFLE_UNSET:-a-b}": "yes a-b",
		"${unknown} $b":                              "${unknown} $b",
		"${loop} ":                                   "${loop} ",
		"${ping}":                                    "${ping}",
	} {
		if got := conf.Expand(text); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestEnviron(t *testing.T) {
	job := parse(t, "-D|my.Odd-name/é=v|-D|mapred.job.name=census|-D|mapreduce.map.env=M=1,N=2|-D|mapreduce.reduce.env.R=3|-cmdenv|WHO=${mapreduce.job.name}")
	env := job.Environ(Conf{TaskIsMap: "true", MapInputFile: "file:/in"})
	for _, want := range []string{
		"my_Odd_name__=v", "mapreduce_job_name=census", "mapreduce_job_reduces=1", "WHO=census", "N=2",
		"mapreduce_map_input_file=file:/in", "map_input_file=file:/in",
	} {
		if !slices.Contains(env, want) {
			t.Errorf("%s is missing from %q", want, env)
		}
	}
	if slices.Contains(env, "R=3") || !slices.Contains(job.Environ(nil), "R=3") {
		t.Error("mapreduce.reduce.env must reach reducers, and only them")
	}
}

func TestSplitCommand(t *testing.T) {
	for command, want := range map[string][]string{
		`a  'b c' "it's" ''`: {"a", "b c", "it's"},
		`a'b'c "d e`:         {"a", "b", "c", "d e"},
		"a\\ b\tc":           {`a\`, "b\tc"},
	} {
		if got := SplitCommand(command); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", command, got, want)
		}
	}
	for _, arg := range []string{"", `'"`} {
		if command, err := JoinCommand([]string{"echo", arg}); err == nil {
			t.Errorf("%q cannot be spelt, but gives %s", arg, command)
		}
	}
}

func FuzzCommand(f *testing.F) {
	f.Add(`awk '{ print "x" }' "it's"`)
	f.Add(`"it's"`)
	f.Fuzz(func(t *testing.T, command string) {
		argv := SplitCommand(command)
		joined, err := JoinCommand(argv)
		if err != nil || !slices.Equal(SplitCommand(Unquote(joined)), argv) {
			t.Errorf("%q is joined as %q, %v", argv, joined, err)
		}
	})
}

// FuzzParse checks that Args describes the job that Parse read.
func FuzzParse(f *testing.F) {
	f.Add(everyOption)
	f.Add("-fs|a,b#c|-cacheFile|/d#e")
	f.Add("-D|mapred.mapper.class=a.B|-reducer|NONE|-jobconf|x=")
	f.Add(`-file|"a|b"|-input|"-output"`)
	f.Add(`-D"a=b"|-libjars="c"`)
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "-conf") {
			return // it would open files
		}
		job, err := Parse(strings.Split(line, "|"))
		if err != nil {
			return
		}
		job = job.Clone()
		job.Warnings = nil
		again, err := Parse(job.Args())
		if err != nil || !reflect.DeepEqual(again, job) {
			t.Errorf("%q\nreads as %+v, %v\nwant     %+v", job.Args(), again, err, job)
		}
	})
}

func FuzzExpand(f *testing.F) {
	f.Add("${a}/${b}", "${env.HOME:-x}${a}")
	f.Add("${${b}}", "a")
	f.Add("x", "y")
	f.Fuzz(func(t *testing.T, a, b string) {
		conf := Conf{"a": a, "b": b}
		if got := conf.Expand(a); !strings.Contains(a, "${") && got != a {
			t.Errorf("%q has no reference, and became %q", a, got)
		}
		if got := conf.Expand(strings.Repeat("${b}", 30)); b != "" && !strings.Contains(b, "$") && got != strings.Repeat(b, 30) {
			t.Errorf("thirty references to %q became %q", b, got)
		}
	})
}
