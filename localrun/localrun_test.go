package localrun_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun"
)

func TestOnlyTheWinningAttemptCounts(t *testing.T) {
	enter(t, map[string]string{"in": "b\t1\na\t2\n", "flaky.sh": `#!/bin/sh
cat
echo reporter:counter:Test,Runs,1 >&2
touch "${mapreduce_task_output_dir#file:}/side-$mapreduce_task_ismap-${mapreduce_task_attempt_id##*_}"
case $mapreduce_task_attempt_id in *_0) exit 1; esac
`})
	result := mustRun(t, localrun.Options{}, "-files", "flaky.sh", "-D", "mapreduce.job.maps=1", "-mapper", "flaky.sh", "-reducer", "flaky.sh")
	if got := read(t, "out/part-00000"); got != "a\t2\nb\t1\n" {
		t.Errorf("part: %q", got)
	}
	if got := names(t, "out"); !slices.Equal(got, []string{"_SUCCESS", "part-00000", "side-false-1", "side-true-1"}) {
		t.Errorf("files: %q", got)
	}
	if runs := result.Counter("Test", "Runs"); runs != 2 || len(result.Attempts) != 4 {
		t.Errorf("%d runs counted, %d attempts", runs, len(result.Attempts))
	}
}

func TestFailureNamesTheLineAndLeavesNothing(t *testing.T) {
	enter(t, map[string]string{
		"in":       strings.Repeat("good\n", 90) + "bad\n" + strings.Repeat("good\n", 9),
		"fail.awk": `/bad/ { print "reporter:status:failed on input record " NR "\nno good" > "/dev/stderr"; exit 3 }`,
	})
	_, err := run(t, localrun.Options{}, "-files", "fail.awk", "-mapper", "awk -f fail.awk")
	failure, ok := errors.AsType[*localrun.TaskError](err)
	if !ok {
		t.Fatal(err)
	}
	got := fmt.Sprintln(filepath.Base(failure.Input), failure.FirstLine, failure.LastLine, failure.Attempts, failure.Cause, failure.Stderr)
	if got != "in 91 91 4 exit status 3 no good\n" {
		t.Errorf("got %q", got)
	}
	if got := names(t, "."); !slices.Equal(got, []string{"fail.awk", "in"}) {
		t.Errorf("left behind: %q", got)
	}
}

func TestLimits(t *testing.T) {
	for want, args := range map[string][]string{
		"timed out":           {"-D", "mapreduce.task.timeout=50", "-mapper", "sh -c 'sleep 600; true'"},
		"more than 120":       {"-mapper", `sh -c 'seq -f reporter:counter:g,%g,1 200 >&2'`},
		"ship it with -files": {"-mapper", "./in"},
		"over the local":      {"-mapper", "cat", "-numReduceTasks", "70000"},
	} {
		enter(t, map[string]string{"in": "a\n"})
		if _, err := run(t, localrun.Options{}, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestScriptWithoutShebangRunsAsOnHadoop(t *testing.T) {
	enter(t, map[string]string{"in": "a\n", "upper": "tr a-z A-Z\n"})
	mustRun(t, localrun.Options{}, "-files", "upper", "-mapper", "upper")
	if got := read(t, "out/part-00000"); got != "A\t\n" {
		t.Errorf("got %q", got)
	}
}

func TestScriptInAShippedDirectoryNeedsNoPermission(t *testing.T) {
	enter(t, map[string]string{"in": "a\n", "tools/upper": "#!/bin/sh\n. tools/rule\n", "tools/rule": "tr a-z A-Z\n"})
	mustRun(t, localrun.Options{}, "-files", "tools", "-mapper", "./tools/upper")
	if got := read(t, "out/part-00000"); got != "A\t\n" {
		t.Errorf("got %q", got)
	}
	if info, err := os.Stat("tools/upper"); err != nil || info.Mode()&0o111 != 0 {
		t.Errorf("the user's file has changed: %v, %v", info, err)
	}
}

// A stalled writer takes longer over its first write than the task's timeout.
type stalled struct{ once sync.Once }

func (s *stalled) Write(p []byte) (int, error) {
	s.once.Do(func() { time.Sleep(1500 * time.Millisecond) })
	return len(p), nil
}

func TestTaskDoesNotTimeOutWhileItsOutputIsStored(t *testing.T) {
	enter(t, map[string]string{"in": "a\n"})
	options := localrun.Options{Replay: "map 0", ReplayOutput: new(stalled)}
	mustRun(t, options, "-D", "mapreduce.task.timeout=1000", "-mapper", "cat")
}

func TestOutputThatIsADanglingLinkIsRefusedAtOnce(t *testing.T) {
	enter(t, map[string]string{"in": "a\n"})
	if err := os.Symlink("nowhere", "out"); err != nil {
		t.Fatal(err)
	}
	if _, err := run(t, localrun.Options{}, "-mapper", "false"); !errors.Is(err, status.ErrPaths) {
		t.Errorf("got %v", err)
	}
}

func TestOverwriteReplacesSideFiles(t *testing.T) {
	enter(t, map[string]string{"in": "a\n", "side": `cat; echo > "${mapreduce_task_output_dir#file:}/side-$mapreduce_task_partition"`})
	for range 2 {
		mustRun(t, localrun.Options{Overwrite: true}, "-files", "side", "-mapper", "side")
	}
	read(t, "out/side-0")
}

func TestOverwrite(t *testing.T) {
	enter(t, map[string]string{"in": "new\t1\n", "out/part-00000": "old\n", "out/part-00001": ""})
	overwrite := localrun.Options{Overwrite: true}
	if _, err := run(t, localrun.Options{}, "-mapper", "cat"); !errors.Is(err, status.ErrPaths) {
		t.Errorf("without -overwrite: %v", err)
	}
	if _, err := run(t, overwrite, "-mapper", "cat", "-input", "out"); !errors.Is(err, status.ErrPaths) {
		t.Errorf("output holds the input: %v", err)
	}
	if _, err := run(t, overwrite, "-mapper", "false"); err == nil || read(t, "out/part-00000") != "old\n" {
		t.Errorf("a failed job must keep the old output: %v", err)
	}
	mustRun(t, overwrite, "-mapper", "cat")
	if got := names(t, "out"); len(got) != 2 || read(t, "out/part-00000") != "new\t1\n" {
		t.Errorf("after success: %q", got)
	}

	time.Sleep(20 * time.Millisecond) // A file system's clock ticks slowly.
	old := time.Now().Add(-time.Hour)
	if err := errors.Join(os.WriteFile("notes.txt", nil, 0o666), os.Chtimes("notes.txt", old, old), os.Rename("notes.txt", "out/notes.txt")); err != nil {
		t.Fatal(err)
	}
	if _, err := run(t, overwrite, "-mapper", "cat"); err == nil || !strings.Contains(err.Error(), "notes.txt") {
		t.Errorf("a foreign file: %v", err)
	}
}

func TestOutputMovedAsideByAKilledRunComesBack(t *testing.T) {
	enter(t, map[string]string{"in": "a\n", ".out.riffle-1/old/part-00000": "old\n", ".out.riffle-1/new/part-00000": "new\n"})
	if err := os.Chmod(".out.riffle-1", 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := run(t, localrun.Options{}, "-mapper", "cat"); !errors.Is(err, status.ErrPaths) {
		t.Errorf("got %v", err)
	}
	if got := names(t, "."); !slices.Equal(got, []string{"in", "out"}) || read(t, "out/part-00000") != "old\n" {
		t.Errorf("got %q", got)
	}
}

func TestReplay(t *testing.T) {
	enter(t, map[string]string{"in": "b\t1\na\t2\n"})
	var out strings.Builder
	mustRun(t, localrun.Options{Replay: "reduce 0", ReplayOutput: &out}, "-mapper", "cat", "-reducer", "cut -f2")
	if left := names(t, "."); out.String() != "2\n1\n" || len(left) != 1 {
		t.Errorf("printed %q, left %q", out.String(), left)
	}
}

func TestChoicesOfACluster(t *testing.T) {
	enter(t, map[string]string{"in": "a\t1\nab\t2\na\t3\n"})
	result := mustRun(t, localrun.Options{HotKeys: true}, "-mapper", "cat")
	if want := []status.HotKey{{Key: "a", Records: 2}, {Key: "ab", Records: 1}}; !slices.Equal(result.HotKeys, want) {
		t.Errorf("hot keys: %v", result.HotKeys)
	}
	one := []string{"-D", "mapreduce.job.maps=1", "-mapper", "cat"}
	mustRun(t, localrun.Options{Overwrite: true, ValueRank: func(_ int, n uint64) uint64 { return ^n }}, one...)
	if got := read(t, "out/part-00000"); got != "a\t3\na\t1\nab\t2\n" {
		t.Errorf("reversed values: %q", got)
	}
	mustRun(t, localrun.Options{Overwrite: true, ExtraCombines: 2}, append(one, "-combiner", "sed s/$/!/")...)
	if got := read(t, "out/part-00000"); got != "a\t1!!!\na\t3!!!\nab\t2!!!\n" {
		t.Errorf("combined three times: %q", got)
	}
}
