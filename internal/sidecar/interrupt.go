package sidecar

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// An Interruption is the cause of a context that a signal cancelled.
type Interruption struct{ Signal syscall.Signal }

func (i Interruption) Error() string { return "stopped by a signal: " + i.Signal.String() }

// ExitStatus returns what a shell reports for a process that the signal ended.
func (i Interruption) ExitStatus() int { return 128 + int(i.Signal) }

// Interruptible returns a context that Ctrl-C, a hang-up or kill cancels. A
// second signal, or the end of the grace period, ends the process, since a read
// from a silent pipe heeds no context.
func Interruptible(grace time.Duration) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		// Asking for a signal would undo nohup.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		first, ok := (<-signals).(syscall.Signal)
		if !ok {
			return
		}
		cancel(Interruption{first})
		select {
		case _, again := <-signals:
			if !again {
				return
			}
		case <-time.After(grace):
		}
		os.Exit(Interruption{first}.ExitStatus())
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
	}
}
