//go:build services

package conformance

import (
	"bytes"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random job")
	jobCount  = flag.Uint64("jobs", 48, "the number of random jobs")
)

// TestDifferential runs random jobs through the real jar and through riffle.
// Repeat one with -seed N -jobs 1.
func TestDifferential(t *testing.T) {
	riffle := filepath.Join(testenv.Bin(t, "riffle"), "riffle")
	root := t.TempDir()
	path := func(job *randomJob, name string) string { return filepath.Join(root, fmt.Sprint(job.seed), name) }

	var jobs []*randomJob
	var batch strings.Builder
	for i := range *jobCount {
		job := newRandomJob(*firstSeed + i)
		writeFiles(t, path(job, ""), map[string][]byte{"in": job.input})
		batch.WriteString(strings.Join(job.args(path(job, "in"), path(job, "hadoop")), "\x00") + "\n")
		jobs = append(jobs, job)
	}
	log := runOnHadoop(t, batch.String())

	failures := 0
	for _, job := range jobs {
		want := readOutcome(t, path(job, "hadoop"))
		if _, succeeded := want["_SUCCESS"]; !succeeded {
			want = outcome{failedMark: nil}
			failures++
		}
		t.Run(fmt.Sprint("seed", job.seed), func(t *testing.T) {
			args := job.args(path(job, "in"), path(job, "riffle"))
			got, log := execute(t, exec.CommandContext(t.Context(), riffle, append([]string{"run"}, args...)...), path(job, "riffle"))
			if problem := difference(sortTies(want), sortTies(got)); problem != "" {
				t.Errorf("%s\narguments %q\ninput %.600q\n%s", problem, args, job.input, log)
			}
		})
	}
	t.Logf("Hadoop failed %d of %d jobs", failures, len(jobs))
	if failures > 1+len(jobs)/5 {
		t.Errorf("too many jobs failed on Hadoop to prove much:\n%.4000s", log)
	}
}

// runOnHadoop runs a batch of jobs in one JVM, since starting one takes far longer than a job.
func runOnHadoop(t *testing.T, batch string) (log []byte) {
	t.Helper()
	env, classes := localModeEnv(t), t.TempDir()
	run := func(stdin string, argv ...string) []byte {
		command := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		command.Env, command.Stdin = append(slices.Clip(env), "HADOOP_CLASSPATH="+classes), strings.NewReader(stdin)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v; are the services' commands on PATH?\n%.4000s", argv[0], err, output)
		}
		return output
	}
	classPath := string(bytes.TrimSpace(run("", "hadoop", "classpath")))
	run("", "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", classPath, "-d", classes, "testdata/Batch.java")
	return run(batch, "hadoop", "Batch")
}

// serial is all that tells apart the values of one key in a random job.
var serial = regexp.MustCompile(`#\d+`)

// sortTies sorts each key's lines, whose order Hadoop leaves open.
func sortTies(files outcome) outcome {
	for name, data := range files {
		lines := slices.Collect(bytes.Lines(data))
		for start, end := 0, 0; start < len(lines); start = end {
			for end < len(lines) && bytes.Equal(serial.ReplaceAll(lines[start], nil), serial.ReplaceAll(lines[end], nil)) {
				end++
			}
			slices.SortFunc(lines[start:end], bytes.Compare)
		}
		files[name] = bytes.Join(lines, nil)
	}
	return files
}
