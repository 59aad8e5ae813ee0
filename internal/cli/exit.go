package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/riffle-mr/riffle/internal/check"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
)

// The exit statuses. 1 and 5 are Hadoop Streaming's.
const (
	exitFailure    = 1
	exitUnsound    = 4
	exitPaths      = 5
	exitClosedPipe = 128 + int(syscall.SIGPIPE)
)

const exitHelp = `Exit status:
  0      success
  1      bad usage, or the job or the writing of its table failed
  3      it is unknown whether a table was written: look before you run it again
  4      riffle check found that the job's answer can change
  5      an input is missing, or the output exists
  128+N  stopped by signal N: 130 for Ctrl-C, 141 if the reader of the output went away`

// fail shows an error, if there is one worth showing, and returns the exit status.
func fail(err error) int {
	code := exitStatus(err)
	if err != nil && code != exitClosedPipe {
		printFailure(err)
	}
	return code
}

func exitStatus(err error) int {
	interruption, interrupted := errors.AsType[sidecar.Interruption](err)
	write, _ := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, sidecar.ErrUnknownOutcome):
		return sidecar.ExitUnknownOutcome
	case interrupted:
		return interruption.ExitStatus()
	case write != nil && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE):
		return exitClosedPipe
	case errors.Is(err, check.ErrUnsound):
		return exitUnsound
	case errors.Is(err, status.ErrPaths):
		return exitPaths
	}
	return exitFailure
}

// An interruptedError is whatever error a signal brought about.
type interruptedError struct {
	error
	cause error
}

func (e interruptedError) Unwrap() []error { return []error{e.error, e.cause} }

// interruptible runs work under a context that a signal cancels. After grace,
// work is given up on and the process ends.
func interruptible(grace time.Duration, work func(context.Context) error) error {
	ctx, release := sidecar.Interruptible(grace)
	defer release()
	err := work(ctx)
	cause := context.Cause(ctx)
	_, advises := errors.AsType[*plan.Failure](err)
	switch {
	case err == nil || cause == nil:
		return err
	case advises:
		return interruptedError{err, cause}
	}
	return cause
}
