// Package streaming turns Go functions into Hadoop Streaming tasks: executables
// that read lines on standard input and write lines on standard output. The
// same executable runs in a shell pipe, under riffle run and on a cluster.
//
// Describe a [Job] and pass it to [Main]. The slices that its functions receive
// are borrowed, which keeps a task free of allocation: copy one before keeping
// it or appending to it.
package streaming

import (
	"bytes"
	"fmt"
	"io"
	"runtime/debug"
)

// A Job is a set of functions, of which only Map is required. An error or a
// panic in any of them fails the task.
type Job struct {
	// Map is called with each line of input, without its line end.
	Map func(t *Task, line []byte) error
	// Combine may be called on any part of a key's values, any number of times.
	Combine ReduceFunc
	// Reduce is called once for each key.
	Reduce ReduceFunc

	// Setup runs before a task's first record, and Finish after its last.
	Setup, Finish func(t *Task) error
	// Decode wraps a mapper's input in a shell pipe, to change its encoding for
	// example. It is not used under an engine, which cuts the lines itself.
	Decode func(io.Reader) io.Reader

	// Help and Version are what --help and --version print.
	Help, Version string
}

// A ReduceFunc receives a key and its values, in no particular order. The key
// is valid until it returns.
type ReduceFunc func(t *Task, key []byte, values *Values) error

// A Role is the part of a job that one process plays.
type Role string

// The roles, spelt as on the command line.
const (
	Mapper   Role = "map"
	Combiner Role = "combine"
	Reducer  Role = "reduce"
)

// A Process is the surroundings of a task. Every field is required.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
}

// A RecordError is a failure on one record of a task's input.
type RecordError struct {
	Record int64  // counted from 1 in the task's input
	Text   string // the start of the line, or of the key being reduced
	Err    error
}

func (e *RecordError) Error() string {
	return fmt.Sprintf("input record %d, %q: %v", e.Record, e.Text, e.Err)
}

func (e *RecordError) Unwrap() error { return e.Err }

// Run plays one role of the job to the end of the input. Most programs call
// [Main] instead.
func (j Job) Run(role Role, p Process) error {
	t, err := newTask(role, p)
	if err != nil {
		return err
	}
	defer t.reportCounters()

	work, err := j.work(t)
	if err != nil {
		return err
	}
	for _, step := range []func(*Task) error{j.Setup, work, j.Finish, (*Task).close} {
		if step == nil {
			continue
		}
		if err := t.attempt(step); err != nil {
			return err
		}
	}
	return nil
}

// work returns the step that takes the task through its input.
func (j Job) work(t *Task) (func(*Task) error, error) {
	switch {
	case t.role == Mapper && j.Map != nil:
		if j.Decode != nil && t.in.byHand {
			t.in.r = j.Decode(t.in.r)
		}
		return j.mapLines, nil
	case t.role == Combiner && j.Combine != nil:
		return j.Combine.reduceGroups, nil
	case t.role == Reducer && j.Reduce != nil:
		return j.Reduce.reduceGroups, nil
	}
	return nil, fmt.Errorf("this job has no %s function", t.role)
}

func (j Job) mapLines(t *Task) error {
	in := &t.in
	t.subject = in.lastLine
	for t.refill() {
		for in.pos < len(in.block) {
			rest := in.block[in.pos:]
			length := bytes.IndexByte(rest, '\n')
			in.take(length)
			if err := j.Map(t, rest[:length]); err != nil {
				return err
			}
			if rest[length] != '\n' {
				return errAppended
			}
		}
	}
	return nil
}

// attempt runs one step, and turns its error or panic into one that names the
// record. A failure of the streams comes first, being the cause of any other.
func (t *Task) attempt(step func(*Task) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
		}
		switch {
		case t.err != nil:
			err = t.err
		case err != nil && t.subject != nil:
			err = t.blame(t.subject(), err)
		}
		t.subject = nil
	}()
	return step(t)
}

func (t *Task) blame(text []byte, err error) error {
	const shown = 200
	if len(text) > shown {
		text = append(text[:shown:shown], "..."...)
	}
	return &RecordError{Record: t.in.record, Text: string(text), Err: err}
}
