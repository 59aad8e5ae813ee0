package sidecar

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/streaming"
)

// Rows is the input of a write: the lines of standard input, of files or of a
// wrapped command. After the last row check Err: only if that is nil did the
// producer finish and the rows all arrive.
// It is not safe for concurrent use.
type Rows struct {
	ctx     context.Context
	sources []source // not yet opened
	bare    bool
	size    int64
	meter   *status.Meter
	pulse   *pulse

	input   io.ReadCloser
	reader  *lines.Reader
	pending []byte // whole lines, read but not handed out
	current []byte
	count   int64
	starts  []start
	ended   bool
	err     error
}

// A start notes how many rows came before a source.
type start struct {
	name   string
	before int64
}

// NewRows returns the rows of r, which errors call name.
func NewRows(name string, r io.Reader) *Rows {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(r), nil }
	return &Rows{ctx: context.Background(), sources: []source{{name, open}}, pulse: new(pulse)}
}

// Next advances by one row, which Line then returns.
func (r *Rows) Next() bool {
	if len(r.pending) == 0 && !r.fill() {
		return false
	}
	end := bytes.IndexByte(r.pending, '\n')
	r.current, r.pending = r.pending[:end:end], r.pending[end+1:]
	r.count++
	return true
}

// Line returns the current row, without its newline. It is borrowed: the
// caller may overwrite it, and so may the next advance.
func (r *Rows) Line() []byte { return r.current }

// Count returns the number of rows handed out so far.
func (r *Rows) Count() int64 { return r.count }

// Err returns what ended the rows early: an I/O error, a cut-off last line, a
// producer that failed, or an interruption.
func (r *Rows) Err() error { return r.err }

// Bare reports whether the rows come through a pipe on standard input, where a
// producer that was killed looks like one that finished.
func (r *Rows) Bare() bool { return r.bare }

// Size returns the number of bytes to come in all, or 0 if it is unknown.
func (r *Rows) Size() int64 { return r.size }

// Place returns the file and line of the nth row, counting from 1.
func (r *Rows) Place(n int64) string {
	i := sort.Search(len(r.starts), func(i int) bool { return r.starts[i].before >= n })
	if i == 0 {
		return fmt.Sprintf("row %d", n)
	}
	return fmt.Sprintf("%s:%d", r.starts[i-1].name, n-r.starts[i-1].before)
}

// Errorf returns an error that starts with the place of the current row.
func (r *Rows) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.Place(r.count), fmt.Errorf(format, args...))
}

var newline = []byte{'\n'}

// fill reads the next block into pending, moving on through the sources.
func (r *Rows) fill() bool {
	for r.err == nil && len(r.pending) == 0 {
		if r.err = context.Cause(r.ctx); r.err != nil {
			break
		}
		switch {
		case r.input != nil:
			r.err = r.readBlock()
		case len(r.sources) > 0:
			r.err = r.openSource()
		default:
			r.ended = true
			return false
		}
	}
	return r.err == nil
}

func (r *Rows) openSource() error {
	if len(r.starts) == 0 {
		r.meter.Begin("write", status.Bytes, r.size)
	}
	next := r.sources[0]
	input, err := next.open(r.ctx)
	if err != nil {
		return err
	}
	r.sources, r.starts = r.sources[1:], append(r.starts, start{next.name, r.count})
	r.input, r.reader = input, lines.NewReader(input, lines.LF)
	return nil
}

var errCutOff = errors.New("the last line has no newline, so the input may have been cut off; if it is whole, end it with one")

func (r *Rows) readBlock() error {
	r.pulse.wait()
	block := r.reader.Block()
	r.pulse.resume()
	if len(block) == 0 {
		err := r.reader.Err()
		if err != nil {
			err = fmt.Errorf("%s: %w", r.Place(r.count+1), err)
		}
		return cmp.Or(context.Cause(r.ctx), r.closeSource(err))
	}
	r.meter.Add(int64(len(block)))
	if bytes.Contains(block, []byte(streaming.BrokenMark)) {
		return streaming.ErrBroken
	}
	if !r.reader.Terminated() {
		last := r.count + int64(bytes.Count(block, newline))
		return r.closeSource(fmt.Errorf("%s: %w", r.Place(last), errCutOff))
	}
	// A row spells a carriage return as \r, so a bare one here is Windows's.
	if bytes.IndexByte(block, '\r') >= 0 {
		block = bytes.ReplaceAll(block, []byte("\r\n"), newline)
	}
	r.pending = block
	return nil
}

// closeSource prefers a failed producer's error to err, which it explains.
func (r *Rows) closeSource(err error) error {
	r.pulse.wait()
	defer r.pulse.resume()
	input := r.input
	r.input = nil
	r.reader.Release()
	if closeErr := input.Close(); closeErr != nil {
		return closeErr
	}
	return err
}

// finish ends a store's use of the rows, and returns the write's outcome.
func (r *Rows) finish(err error) error {
	if r.input != nil {
		// Stopping early makes a wrapped command fail, which is not news.
		_ = r.closeSource(nil)
	}
	switch {
	case err != nil:
		return err
	case r.err == nil && !r.ended:
		return errors.New("the store stopped before the last row")
	}
	return r.err
}
