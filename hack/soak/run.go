package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/riffle-mr/riffle/internal/shell"
)

const (
	// hangTime is far more than a run needs, even on a busy machine.
	hangTime = 3 * time.Minute
	// orphanTime is how long a process may outlive the runner.
	orphanTime = 20 * time.Second
)

// A run is one start of a command, with the trouble in store for it.
type run struct {
	argv, env   []string
	signal      syscall.Signal
	signalAfter time.Duration
	cut         cut
	cause       *regexp.Regexp // what a failure must mention

	// How it went.
	status int  // 128 + N for a signal
	died   bool // of a signal, with no chance to speak or to clean up
	wasCut bool
	output string
	span   span
}

// A span is the length of a run, which faults are aimed by.
type span struct {
	time   time.Duration
	chunks int64 // of network traffic
}

// execute fails only if the run does not start or does not end.
func (s *site) execute(ctx context.Context, r *run) error {
	ctx, cancel := context.WithTimeoutCause(ctx, hangTime, fmt.Errorf("it was still running after %v", hangTime))
	defer cancel()
	var output strings.Builder
	cmd := exec.CommandContext(ctx, r.argv[0], r.argv[1:]...)
	cmd.Env = append(append(os.Environ(), r.env...), "TMPDIR="+s.tempDir(), "PATH="+s.bin+":"+os.Getenv("PATH"))
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.dir, &output, &output, orphanTime

	s.proxy.arm(r.cut)
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	if r.signal != 0 {
		go func() {
			select {
			case <-time.After(r.signalAfter):
			case <-r.cut.alarm:
			case <-ctx.Done():
				return
			}
			_ = cmd.Process.Signal(r.signal)
		}()
	}
	err := cmd.Wait()
	r.span.time, r.output = time.Since(start), output.String()
	r.span.chunks, r.wasCut = s.proxy.arm(cut{})
	state := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if r.status, r.died = state.ExitStatus(), state.Signaled(); r.died {
		r.status = 128 + int(state.Signal())
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return errors.New("a process has outlived it")
	}
	return context.Cause(ctx)
}

func (r *run) String() string {
	return fmt.Sprintf("$ %s\n%s(exit status %d)\n", shell.Quote(r.argv...), r.output, r.status)
}
