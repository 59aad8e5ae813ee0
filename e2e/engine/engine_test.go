package engine

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

// A place is a working directory with its own TMPDIR.
type place struct {
	*testing.T
	dir string
	env []string
}

func newPlace(t *testing.T) place {
	p := place{T: t, dir: t.TempDir()}
	p.env = append(os.Environ(), "TMPDIR="+p.dir+"/tmp", "LC_ALL=C",
		"PATH="+testenv.Bin(t, "riffle")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	p.want("mkdir tmp", "")
	return p
}

func (p place) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "bash", "-c", script)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p place) want(script, output string) {
	p.Helper()
	if got, err := p.command(script).CombinedOutput(); err != nil || strings.Join(strings.Fields(string(got)), " ") != output {
		p.Fatalf("%s: %v\ngot:  %.2000s\nwant: %s", script, err, got, output)
	}
}

const listing = "find . -mindepth 1 | sort"

func TestStoppedRunLeavesNothingInTheWay(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newPlace(t)
			// The reducer holds a named pipe open, so its end tells that the process is gone.
			p.want(`seq 3 > in; mkfifo alive`, "")
			stall := fmt.Sprintf(`sh -c 'if [ -p %[1]s ]; then exec sleep 600 3>%[1]s; fi; cat'`, p.dir+"/alive")
			job := fmt.Sprintf(`riffle run -quiet -input in -output new/out -mapper cat -reducer "%s"`, stall)
			cmd := p.command("exec " + job)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			alive, err := os.Open(p.dir + "/alive")
			if err != nil {
				t.Fatal(err)
			}
			defer alive.Close()
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if _, err := new(bytes.Buffer).ReadFrom(alive); err != nil || cmd.Wait() == nil {
				t.Fatalf("the run did not fail, or its task outlived it: %v", err)
			}
			if signal != syscall.SIGKILL {
				p.want(listing, "./alive ./in ./tmp")
			}
			p.want("rm alive; "+job+" && "+listing, "./in ./new ./new/out ./new/out/_SUCCESS ./new/out/part-00000 ./tmp")
		})
	}
}

func TestWriteThatFailsLeavesNothing(t *testing.T) {
	p := newPlace(t)
	p.want("seq 400000 > in", "")
	for flags, want := range map[string]string{"": "cannot write part-00000", "-memory 1M": "cannot spill"} {
		out, err := p.command("ulimit -f 500; riffle run -input in -output out -mapper cat " + flags).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v: %s", flags, err, out)
		}
		p.want(listing, "./in ./tmp")
	}
}

func TestManyFilesAndReducersWithFewDescriptors(t *testing.T) {
	p := newPlace(t)
	p.want(`mkdir in; seq 90000 | split -l 300 - in/; ulimit -n 128
		riffle run -quiet -parallel 64 -memory 1M -input in -output out -mapper cat -numReduceTasks 300 &&
		cat out/part-* | cut -f1 | sort -n | cmp - <(seq 90000) && ls out | wc -l`, "301")
}

func TestLineLongerThanTheMemory(t *testing.T) {
	p := newPlace(t)
	p.want(`{ printf 'b\t'; head -c $((64 << 20)) /dev/zero | tr '\0' x; printf '\na\t1\n'; } > in
		riffle run -quiet -memory 16M -input in -output out -mapper cat -reducer cat &&
		cmp out/part-00000 <(tail -n 1 in; head -n 1 in)`, "")
}
