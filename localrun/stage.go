package localrun

import (
	"context"
	"io"
	"os"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/localrun/builtin"
	"github.com/riffle-mr/riffle/localrun/framing"
	"github.com/riffle-mr/riffle/localrun/task"
)

// A stage is a mapper, a combiner or a reducer: a command, or a stand-in for a Java class.
type stage struct {
	command  string
	protocol *framing.Protocol
	builtin  *builtin.Stage
	out      record.Types
}

func newStage(job *Job, command string, in record.Types,
	findBuiltin func(*Job, record.Types) (*builtin.Stage, error),
	findProtocol func(*Job, record.Types) (*framing.Protocol, error),
) (*stage, error) {
	class, err := findBuiltin(job, in)
	if err != nil {
		return nil, err
	}
	if class != nil {
		return &stage{builtin: class, out: class.Out}, nil
	}
	protocol, err := findProtocol(job, in)
	if err != nil {
		return nil, err
	}
	return &stage{command: command, protocol: protocol, out: protocol.Out}, nil
}

func (s *stage) copies() bool { return s.builtin != nil && s.builtin.Identity }

// textIn reports whether the stage reads plain lines, and their separator.
func (s *stage) textIn() (separator string, ok bool) {
	if s.builtin != nil {
		return "", false
	}
	return s.protocol.TextIn()
}

// A source is the input of a stage. It counts its own records.
type source struct {
	// lines, if set, writes the input just as the stage's command reads it.
	lines   func(stdin *os.File) error
	records func() (record.ReadCloser, error)

	mayStopEarly bool
}

// A sink takes the output of a stage.
type sink interface {
	record.Writer
	// WriteLines takes whole lines, to be cut by [framing.Cut], and counts them.
	WriteLines(block []byte, separator string, keyFields int) (int64, error)
}

// run passes in through the stage to out, and returns the number of records that came out.
func (s *stage) run(ctx context.Context, a *attempt, in source, out sink) (int64, error) {
	counted := &countingWriter{out: out}
	if s.builtin != nil {
		err := in.read(func(records record.Reader) error { return s.builtin.Run(records, counted) })
		return counted.n, err
	}
	pipes := task.Pipes{Feed: in.lines, MayStopEarly: in.mayStopEarly}
	if in.lines == nil {
		pipes.Feed = func(stdin *os.File) error {
			w := s.protocol.NewWriter(livePipe{stdin, a.Attempt})
			if err := in.read(func(records record.Reader) error { return copyRecords(w, records) }); err != nil {
				return err
			}
			return w.Flush()
		}
	}
	pipes.Drain = func(stdout *os.File) error {
		if a.echo != nil {
			return s.drain(io.TeeReader(livePipe{stdout, a.Attempt}, a.echo), counted)
		}
		return s.drain(livePipe{stdout, a.Attempt}, counted)
	}
	err := a.Exec(ctx, s.command, pipes)
	return counted.n, err
}

func (s *stage) drain(stdout io.Reader, to *countingWriter) error {
	separator, keyFields, text := s.protocol.TextOut()
	if !text {
		return copyRecords(to, s.protocol.NewReader(stdout))
	}
	reader := lines.NewReader(stdout, lines.Hadoop)
	defer reader.Release()
	for block := reader.Block(); block != nil; block = reader.Block() {
		n, err := to.out.WriteLines(block, separator, keyFields)
		to.n += n
		if err != nil {
			return sinkError{err}
		}
	}
	return reader.Err()
}

func (in source) read(use func(record.Reader) error) error {
	records, err := in.records()
	if err != nil {
		return err
	}
	defer records.Close()
	return use(records)
}

func copyRecords(w record.Writer, r record.Reader) error {
	for r.Next() {
		if err := w.Write(r.Key(), r.Value()); err != nil {
			return err
		}
	}
	return r.Err()
}

// A sinkError is the engine's failure to store output, for which the command is not to blame.
type sinkError struct{ error }

func (e sinkError) Unwrap() error { return e.error }

type countingWriter struct {
	out sink
	n   int64
}

func (w *countingWriter) Write(key, value []byte) error {
	w.n++
	if err := w.out.Write(key, value); err != nil {
		return sinkError{err}
	}
	return nil
}

// A livePipe keeps its attempt's timeout quiet while data moves.
type livePipe struct {
	file    *os.File
	attempt *task.Attempt
}

// Read holds the timeout until its caller has dealt with the data and reads again.
func (p livePipe) Read(b []byte) (int, error) {
	p.attempt.Hold(false)
	n, err := p.file.Read(b)
	p.attempt.Hold(err == nil)
	return n, err
}

// Write goes in steps, so that a command that works slowly through a large block is seen to be alive.
func (p livePipe) Write(b []byte) (written int, err error) {
	const step = 128 << 10
	for written < len(b) && err == nil {
		var n int
		n, err = p.file.Write(b[written:min(len(b), written+step)])
		written += n
		p.attempt.Touch()
	}
	return written, err
}

// discard is the sink for output that does not count.
type discard struct{}

func (discard) Write(_, _ []byte) error                       { return nil }
func (discard) WriteLines([]byte, string, int) (int64, error) { return 0, nil }
