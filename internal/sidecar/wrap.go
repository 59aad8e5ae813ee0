package sidecar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/streaming"
)

// feed runs a command on what read writes, and fails if either fails.
func feed(ctx context.Context, argv []string, out *pulseWriter, read func(io.Writer) error) error {
	return commandError(argv, proc.Run(ctx, proc.Command{
		Argv:   argv,
		Stdout: os.Stdout,
		Stderr: os.Stderr,
		Feed: func(pipe *os.File) error {
			defer out.pulse.wait()
			out.w = pipe
			err := read(out)
			if out.err != nil {
				return out.err
			}
			if err != nil && ctx.Err() == nil {
				// The command is killed next, but children of its own may read on.
				streaming.MarkBroken(pipe)
			}
			return err
		},
	}))
}

// commandError names the command in the errors that are about it.
func commandError(argv []string, err error) error {
	if _, exited := errors.AsType[*proc.ExitError](err); exited || errors.Is(err, proc.ErrUnreadInput) {
		return fmt.Errorf("%s: %w", argv[0], err)
	}
	return err
}

// addCommand reads the output of a command, which inherits standard input.
func (r *Rows) addCommand(argv []string) {
	r.sources = append(r.sources, source{"output of " + argv[0], func(ctx context.Context) (io.ReadCloser, error) {
		return startProducer(ctx, argv)
	}})
}

// A producer is the output of a running command.
type producer struct {
	pipe  *os.File
	atEOF bool
	// stop ends the command, by force unless its output has ended, and tells how it did.
	stop func() error
}

var errAbandoned = errors.New("its output was abandoned")

func startProducer(ctx context.Context, argv []string) (*producer, error) {
	p := new(producer)
	started, released, exited := make(chan struct{}), make(chan error, 1), make(chan error, 1)
	go func() {
		exited <- commandError(argv, proc.Run(ctx, proc.Command{
			Argv:   argv,
			Stdin:  os.Stdin,
			Stderr: os.Stderr,
			Drain: func(pipe *os.File) error {
				p.pipe = pipe
				close(started)
				return <-released
			},
		}))
	}()
	p.stop = sync.OnceValue(func() error {
		if p.atEOF {
			released <- nil
		} else {
			released <- errAbandoned
		}
		if err := <-exited; !errors.Is(err, errAbandoned) {
			return err
		}
		return nil
	})
	select {
	case <-started:
		return p, nil
	case err := <-exited:
		return nil, err
	}
}

func (p *producer) Read(b []byte) (int, error) {
	n, err := p.pipe.Read(b)
	p.atEOF = errors.Is(err, io.EOF)
	return n, err
}

func (p *producer) Close() error { return p.stop() }
