//go:build services

package cluster

import (
	"encoding/json"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/testenv"
)

const selfjoinPipe = "cat in*/* | selfjoin-mapper | LC_ALL=C sort | selfjoin-reducer"

// writeFamily spreads the example over two files of a directory.
func (u *user) writeFamily(dir string) {
	lines := strings.SplitAfter(example(u.T, "family.txt"), "\n")
	u.write(dir+"/a.txt", strings.Join(lines[:len(lines)/2], ""))
	u.write(dir+"/b.txt", strings.Join(lines[len(lines)/2:], ""))
}

func TestSubmitOutlastsAFailedTaskAndAKilledContainer(t *testing.T) {
	u := newUser(t)
	u.writeFamily("in put")
	u.writeBoth("out/part-00007", "old\n")
	// Each first attempt has printed all its rows when it dies, so a leak would double them.
	u.write("my tools/flaky.sh", `#!/bin/sh
./selfjoin-mapper
echo reporter:counter:Test,Winners,1 >&2
case $mapreduce_task_attempt_id in
*_m_000000_0) exit 3 ;;
*_m_000001_0) kill -9 $PPID ;;
esac
`)
	log := u.sh(0, `riffle submit -overwrite -D mapreduce.job.maps=1 -files "$BIN/selfjoin-mapper" \
		-input "file:$PWD/in put/*.txt" -output out -mapper "'my tools/flaky.sh'" -reducer selfjoin-reducer`)
	u.wantText(log, "map 0 failed on attempt 1: exit status 3", "map 1 failed on attempt 1")
	if !regexp.MustCompile(`Winners\W+2\n`).MatchString(log) {
		t.Errorf("the summary lacks the counter of the two winning attempts:\n%s", log)
	}
	u.wantRows(u.home+"/out", sortedLines(u.sh(0, "("+selfjoinPipe+") 2>/dev/null")))
	u.wantNames(u.home+"/out", "_SUCCESS", "part-00000")
	u.wantNames(u.home, "out")
}

func TestSubmitShowsWhyATaskFailedAndKeepsTheOldOutput(t *testing.T) {
	u := newUser(t)
	u.write("in.txt", "a\nb\n")
	u.writeBoth("out/part-00000", "old\n")
	u.write("fail.sh", "#!/bin/sh\necho \"no luck in attempt ${mapreduce_task_attempt_id##*_}\" >&2\nexit 7\n")
	log := u.sh(1, `riffle submit -overwrite -D mapreduce.job.maps=1 -D mapreduce.map.maxattempts=2 \
		-input file:in.txt -output out -mapper ./fail.sh -numReduceTasks 0`)
	u.wantText(log, "map 0 failed", "./fail.sh", "exit status 7", "no luck in attempt 1", " "+filepath.Join(u.dir, "in.txt")+", lines 1 to 2")
	u.wantRows(u.home+"/out", []string{"old\n"})
	u.wantNames(u.home, "out")
}

func TestSubmitNamesTheLineInALaterSplit(t *testing.T) {
	u := newUser(t)
	u.writeBoth("staff", strings.Repeat("1\tAnn\n", 89)+"x\tEve\n"+strings.Repeat("2\tBob\n", 11))
	log := u.sh(1, `riffle submit -D mapreduce.map.maxattempts=1 -input staff -output out -mapper salary-mapper -numReduceTasks 0`)
	u.wantText(log, "map 1 failed", u.home+"/staff, line 90\n")
}

func TestSubmitDoesNotBlameTheMapperForItsCombiner(t *testing.T) {
	u := newUser(t)
	u.writeBoth("in", "a\tno number\n")
	log := u.sh(1, `riffle submit -D mapreduce.map.maxattempts=1 -D mapreduce.job.maps=1 -input in -output out \
		-mapper cat -combiner city-count-reducer -reducer cat`)
	u.wantText(log, "map 0 failed: city-count-reducer", u.home+"/in\n")
}

func TestSubmitDownloadsALocalOutput(t *testing.T) {
	u := newUser(t)
	u.writeBoth("in", "a\tb\n")
	u.sh(0, `riffle submit -D mapreduce.job.maps=1 -input in -output file:out -mapper cat -numReduceTasks 0`)
	u.wantRows(u.dir+"/out", []string{"a\tb\n"})
	u.wantNames(u.dir, "in", "out")
	u.wantNames(u.dir+"/out", "_SUCCESS", "part-00000")
	u.wantNames(u.home, "in")
}

func TestInterruptKillsTheJob(t *testing.T) {
	u := newUser(t)
	u.write("in.txt", "a\n")
	u.write("slow.sh", "#!/bin/sh\n: > \"$STARTED\"\nexec sleep 300\n")
	var log strings.Builder
	cmd := u.command(`exec riffle submit -D mapreduce.job.maps=1 -input file:in.txt -output out \
		-mapper slow.sh -numReduceTasks 0 -cmdenv "STARTED=$PWD/started"`)
	cmd.Stderr, cmd.SysProcAttr = &log, &syscall.SysProcAttr{Setpgid: true}
	// A test run in the background would hand down an ignored SIGINT.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, os.Interrupt)
	u.must(cmd.Start())
	signal.Stop(handled)
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for _, err := os.Stat(u.dir + "/started"); err != nil; _, err = os.Stat(u.dir + "/started") {
		select {
		case err := <-ended:
			t.Fatalf("ended before its task began: %v\n%s", err, &log)
		case <-time.After(100 * time.Millisecond):
		}
	}
	u.must(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)) // As a terminal does.
	if err := <-ended; cmd.ProcessState.ExitCode() != 128+int(syscall.SIGINT) {
		t.Errorf("%v:\n%s", err, &log)
	}

	response, err := http.Get(testenv.YARN(t) + "/ws/v1/cluster/apps?user=" + u.name)
	u.must(err)
	defer response.Body.Close()
	var answer struct {
		Apps struct {
			App []struct{ FinalStatus string }
		}
	}
	u.must(json.NewDecoder(response.Body).Decode(&answer))
	if apps := answer.Apps.App; len(apps) != 1 || apps[0].FinalStatus != "KILLED" {
		t.Errorf("YARN has %v, want one killed job:\n%s", apps, &log)
	}
	u.wantNames(u.home)
}

func TestDryRunScriptNeedsNoRiffle(t *testing.T) {
	u := newUser(t)
	u.writeFamily("in's")
	u.writeBoth("out/part-00007", "old\n")
	u.writeBoth("out/_SUCCESS", "")
	u.sh(0, `riffle submit -dry-run -overwrite -D mapreduce.job.maps=1 -input "file:$PWD/in's" -output out \
		-mapper selfjoin-mapper -reducer selfjoin-reducer > job.sh`)
	u.wantRows(u.home+"/out", []string{"old\n"})

	u.sh(0, `PATH=${PATH#*:} sh job.sh`)
	u.wantRows(u.home+"/out", sortedLines(u.sh(0, "("+selfjoinPipe+") 2>/dev/null")))
	u.wantNames(u.home, "out")
}

func TestSubmitRefusesBadPaths(t *testing.T) {
	u := newUser(t)
	u.write("only-here.txt", "a\n")
	u.writeBoth("out/part-00000", "old\n")
	u.writeBoth("notes/thesis.tex", "mine\n")
	for args, want := range map[string]string{
		"-input only-here.txt -output new":                   "-input file:only-here.txt",
		"-input file:nowhere -output new":                    "nowhere",
		"-input file:only-here.txt -output out":              "already exists",
		"-input 'ou*' -output out -overwrite":                "which the job reads",
		"-input file:only-here.txt -output notes -overwrite": "thesis.tex",
	} {
		u.wantText(u.sh(5, "riffle submit -mapper cat "+args), want)
	}
	u.wantNames(u.home, "notes", "out")
}

func TestSubmitInHadoopsLocalMode(t *testing.T) {
	u := newUser(t)
	u.writeFamily("in")
	const submit = "riffle submit -fs file:/// -jt local -D hadoop.tmp.dir=$PWD/tmp -input in -output out "
	log := u.sh(1, submit+`-mapper "sh -c 'echo no luck >&2; exit 1'"`)
	u.wantText(log, "no luck")
	u.sh(0, submit+"-mapper selfjoin-mapper -reducer selfjoin-reducer")
	u.wantRows(u.dir+"/out", sortedLines(u.sh(0, "("+selfjoinPipe+") 2>/dev/null")))
}
