package task

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/status"
)

// unreadSlack is the input that a task may leave unread: PipeMapRed's write buffer.
const unreadSlack = 128 << 10

// An Attempt is one try at one task. It must be closed.
type Attempt struct {
	// Counters holds what the attempt's processes have reported.
	Counters status.Counters

	site       *Site
	name       string
	properties jobconf.Conf
	dir        string // made when the first process starts
	active     atomic.Bool
	held       atomic.Bool
}

// NewAttempt returns an attempt with the given properties, which include its
// id. The name is for people: "map 3".
func (s *Site) NewAttempt(name string, properties jobconf.Conf) *Attempt {
	return &Attempt{site: s, name: name, properties: properties}
}

// Touch tells the timeout that records are moving.
func (a *Attempt) Touch() { a.active.Store(true) }

// Hold stops or restarts the timeout. The process is not to blame for the time
// that the engine takes to store its output, which may include a long spill.
func (a *Attempt) Hold(held bool) {
	a.Touch()
	a.held.Store(held)
}

// Close removes the working directory.
func (a *Attempt) Close() { _ = os.RemoveAll(a.dir) }

// A Failure is a process that did not do its work.
type Failure struct {
	Command string
	Cause   error
	Stderr  string // its last lines
	Record  int64  // the input record that it blamed, counting from 1, or 0
}

func (f *Failure) Error() string { return fmt.Sprintf("%s: %v", f.Command, f.Cause) }
func (f *Failure) Unwrap() error { return f.Cause }

// Pipes connect a process with the engine.
type Pipes struct {
	Feed  func(stdin *os.File) error
	Drain func(stdout *os.File) error
	// MayStopEarly lets the process exit with any amount of input unread.
	MayStopEarly bool
}

// Exec runs a command. An error of Feed is returned as it is; what the
// process is to blame for, and Drain's error, come as a [*Failure].
func (a *Attempt) Exec(ctx context.Context, command string, pipes Pipes) error {
	if err := a.makeDir(); err != nil {
		return fmt.Errorf("cannot make a working directory: %w", err)
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go a.watch(running, stop)

	log := newReporter(a, stop)
	var feedErr error
	err := a.start(running, proc.Command{
		Argv:         jobconf.SplitCommand(command),
		Dir:          a.dir,
		Env:          slices.Concat(a.site.env, a.site.job.Environ(a.properties), []string{"TMPDIR=" + a.dir + "/tmp"}),
		Feed:         func(stdin *os.File) error { feedErr = pipes.Feed(stdin); return feedErr },
		Drain:        pipes.Drain,
		Log:          log.read,
		Slack:        slack(pipes.MayStopEarly),
		IgnoreStatus: !a.site.job.Conf.Bool(jobconf.NonZeroExitIsFailure, true),
		Group:        true,
	})
	if err == nil || ctx.Err() != nil || errors.Is(err, feedErr) {
		return err
	}
	return &Failure{Command: command, Cause: err, Stderr: log.tail.String(), Record: log.failedRecord}
}

func slack(mayStopEarly bool) int64 {
	if mayStopEarly {
		return math.MaxInt64 - 1
	}
	return unreadSlack
}

func (a *Attempt) start(ctx context.Context, c proc.Command) (err error) {
	if len(c.Argv) > 0 {
		if c.Path, err = proc.Find(c.Argv[0], a.dir, a.site.options.Path...); err != nil {
			return fmt.Errorf("%w; install it, or ship it with -files", err)
		}
	}
	return proc.Run(ctx, c)
}

func (a *Attempt) makeDir() error {
	if a.dir != "" {
		return nil
	}
	a.dir = filepath.Join(a.site.dir.Path, a.properties[jobconf.TaskAttemptID])
	if err := os.Mkdir(a.dir, 0o700); err != nil {
		return err
	}
	for name, target := range a.site.links {
		link := filepath.Join(a.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(target, link)); err != nil {
			return err
		}
	}
	if err := os.Mkdir(a.dir+"/tmp", 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// watch stops a process that shows no sign of life for the length of the timeout.
func (a *Attempt) watch(ctx context.Context, stop context.CancelCauseFunc) {
	const checks = 10
	if a.site.timeout <= 0 {
		return
	}
	ticks := time.NewTicker(a.site.timeout / checks)
	defer ticks.Stop()
	for idle := 0; idle < checks; idle++ {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if a.active.Swap(false) || a.held.Load() {
			idle = -1
		}
	}
	stop(fmt.Errorf("timed out: it read, wrote and reported nothing for %v; report a status now and then, or raise -D %s",
		a.site.timeout, jobconf.TaskTimeout))
}
