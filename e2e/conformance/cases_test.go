package conformance

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

var record = flag.Bool("record", false, "first rewrite each case's want/ from the real Hadoop Streaming")

func TestCases(t *testing.T) {
	riffle := filepath.Join(testenv.Bin(t, "riffle"), "riffle")
	const root = "testdata/cases"
	cases, err := os.ReadDir(root)
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, entry := range cases {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(root, entry.Name())
			if *record {
				recordCase(t, dir)
			}
			got, log := runCase(t, dir, nil, riffle, "run")
			if problem := difference(readOutcome(t, filepath.Join(dir, "want")), got); problem != "" {
				t.Errorf("%s\n%s", problem, log)
			}
		})
	}
}

// runCase runs a case in a copy of its directory.
func runCase(t *testing.T, dir string, env []string, program, verb string) (outcome, string) {
	t.Helper()
	args, err := os.ReadFile(filepath.Join(dir, "args"))
	if err != nil {
		t.Fatal(err)
	}
	work := t.TempDir()
	if err := os.CopyFS(work, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	job := exec.CommandContext(t.Context(), program, verb)
	job.Args = append(job.Args, strings.Split(strings.TrimSuffix(string(args), "\n"), "\n")...)
	job.Dir, job.Env = work, env
	return execute(t, job, filepath.Join(work, "out"))
}

func recordCase(t *testing.T, dir string) {
	t.Helper()
	got, log := runCase(t, dir, localModeEnv(t), "mapred", "streaming")
	want := filepath.Join(dir, "want")
	// Leaving equal content alone keeps random sync markers out of the history.
	if difference(readOutcome(t, want), got) == "" {
		return
	}
	t.Logf("Hadoop's outcome is new:\n%s", log)
	if err := os.RemoveAll(want); err != nil {
		t.Fatal(err)
	}
	writeFiles(t, want, got)
}

// localModeEnv returns an environment in which Hadoop runs jobs in its own JVM,
// on local files, with defaults apart from what makes a tiny job slow.
func localModeEnv(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	site := func(properties ...string) []byte {
		xml := []byte("<configuration>")
		for _, property := range properties {
			name, value, _ := strings.Cut(property, "=")
			xml = fmt.Appendf(xml, "<property><name>%s</name><value>%s</value></property>", name, value)
		}
		return append(xml, "</configuration>"...)
	}
	writeFiles(t, dir, map[string][]byte{
		"core-site.xml": site("hadoop.tmp.dir=" + dir),
		"mapred-site.xml": site("mapreduce.jobtracker.staging.root.dir="+dir, "stream.tmpdir="+dir, "mapreduce.task.io.sort.mb=4",
			"mapreduce.client.progressmonitor.pollinterval=10", "mapreduce.client.completion.pollinterval=10"),
		"log4j.properties": []byte("log4j.rootLogger=WARN,console\nlog4j.appender.console=org.apache.log4j.ConsoleAppender\n" +
			"log4j.appender.console.target=System.err\nlog4j.appender.console.layout=org.apache.log4j.SimpleLayout\n"),
	})
	return append(append(os.Environ(), testenv.QuickJVM()...), "HADOOP_CONF_DIR="+dir)
}
