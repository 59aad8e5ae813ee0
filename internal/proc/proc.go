// Package proc runs a child process with code feeding and draining its pipes,
// so that a failure on any side stops the others and is reported once.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// ErrUnreadInput reports a program that exited with status 0 before it had
// read its input.
var ErrUnreadInput = errors.New("exited without reading all of its input")

// lingering is how long a descendant that keeps standard error open may hold us up.
const lingering = 5 * time.Second

// A Command describes a child process.
type Command struct {
	Argv []string
	Path string   // the program; by default [Find] looks for Argv[0]
	Dir  string   // by default the current directory
	Env  []string // nil inherits the environment

	// Feed writes the child's input to a blocking pipe, which Run closes. If it
	// fails, the child is killed and never sees the end of its input.
	Feed func(stdin *os.File) error
	// Drain reads the child's output to its end. If it fails, the child is killed.
	Drain func(stdout *os.File) error
	// Log reads the child's standard error to its end.
	Log func(stderr *os.File)

	// These serve where Feed, Drain and Log are nil. Nil is the null device.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Slack is how many of Feed's bytes the child may leave unread.
	Slack int64
	// IgnoreStatus treats every exit as status 0.
	IgnoreStatus bool
	// Group gives the child a process group, all of which is killed at the end.
	Group bool
	// Started, if set, is called once the child runs.
	Started func(*os.Process)
}

// An ExitError reports a child that did not exit with status 0.
type ExitError struct {
	Code   int            // the exit status, or 128 plus the signal
	Signal syscall.Signal // 0 if the child exited by itself
}

func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return fmt.Sprintf("killed by signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exit status %d", e.Code)
}

// Run runs c to its end. It returns the first thing that went wrong: an error
// of Feed or Drain, the cause of ctx's end, an [*ExitError] or [ErrUnreadInput].
func Run(ctx context.Context, c Command) error {
	err := c.run(ctx)
	if start, ok := errors.AsType[*os.PathError](err); ok && errors.Is(start, syscall.ENOEXEC) {
		// Like Java and the shells, hand a script without #! to sh.
		c.Argv, c.Path = append([]string{"sh", start.Path}, c.Argv[1:]...), "/bin/sh"
		err = c.run(ctx)
	}
	return err
}

func (c *Command) run(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	cmd, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	var in, out, log pipe
	defer in.close()
	defer out.close()
	defer log.close()
	if c.Feed != nil {
		if err := in.open(); err != nil {
			return err
		}
		in.w.Fd() // makes it blocking, as splice(2) wants it
		cmd.Stdin = in.r
	}
	if c.Drain != nil {
		if err := out.open(); err != nil {
			return err
		}
		cmd.Stdout = out.w
	}
	if c.Log != nil {
		if log.r, log.w, err = os.Pipe(); err != nil {
			return err
		}
		cmd.Stderr = log.w
	}
	if err := cmd.Start(); err != nil {
		return cause(ctx, err)
	}
	if c.Started != nil {
		c.Started(cmd.Process)
	}

	exited := make(chan struct{})
	var feeding, draining, logging sync.WaitGroup
	var feedErr error
	if c.Feed != nil {
		feeding.Go(func() {
			feedErr = c.Feed(in.w)
			// We hold the pipe's other end, so it breaks only once the child's fate is known.
			if feedErr != nil && !errors.Is(feedErr, syscall.EPIPE) {
				fail(feedErr)
				<-exited
			}
			_ = in.w.Close()
		})
	}
	if c.Drain != nil {
		_ = out.w.Close()
		defer context.AfterFunc(ctx, func() { <-exited; _ = out.r.Close() })()
		draining.Go(func() {
			if err := c.Drain(out.r); err != nil {
				fail(err)
			}
		})
	}
	if c.Log != nil {
		_ = log.w.Close()
		logging.Go(func() { c.Log(log.r) })
	}

	err = c.exitError(cmd.Wait())
	close(exited)
	if err != nil {
		c.killGroup(cmd)
	}
	draining.Wait()
	c.killGroup(cmd)
	_ = log.r.SetReadDeadline(time.Now().Add(lingering))
	logging.Wait()
	if err = cause(ctx, err); err == nil && c.Feed != nil {
		if unread, _ := io.CopyN(io.Discard, in.r, c.Slack+1); unread > c.Slack {
			err = ErrUnreadInput
		}
	}
	_ = in.r.Close()
	feeding.Wait()
	if err != nil {
		return err
	}
	return cause(ctx, feedErr)
}

func (c *Command) prepare(ctx context.Context) (*exec.Cmd, error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	path := c.Path
	if path == "" {
		var err error
		if path, err = Find(c.Argv[0], c.Dir); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Dir, cmd.Env = c.Argv, c.Dir, c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.SysProcAttr = attributes(c.Group)
	cmd.WaitDelay = lingering
	cmd.Cancel = func() error {
		c.killGroup(cmd)
		return cmd.Process.Kill()
	}
	return cmd, nil
}

func (c *Command) killGroup(cmd *exec.Cmd) {
	if c.Group {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
}

func (c *Command) exitError(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrWaitDelay), ok && c.IgnoreStatus:
		return nil
	case !ok:
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &ExitError{Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return &ExitError{Code: exit.ExitCode()}
}

// cause prefers the reason why the child was stopped to the effect of stopping it.
func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type pipe struct{ r, w *os.File }

func (p *pipe) open() (err error) {
	if p.r, p.w, err = os.Pipe(); err == nil {
		GrowPipe(p.w)
	}
	return err
}

func (p *pipe) close() {
	_ = p.r.Close()
	_ = p.w.Close()
}
