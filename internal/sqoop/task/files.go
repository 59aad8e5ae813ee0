package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/sqoop/delimited"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/streaming"
)

const blockSize = 256 << 10

// A part is one of Sqoop's files. It is a side file of the task, because what
// goes through standard output is cut at CR and LF, and named by the engine.
type part struct {
	records *delimited.Writer
	count   int64
	block   []byte
	text    io.WriteCloser // file, or a compressor in front of it
	file    io.WriteCloser
}

func (s *Spec) createPart(t *streaming.Task) (*part, error) {
	number, err := strconv.Atoi(t.Setting("mapreduce.task.partition"))
	if err != nil {
		return nil, fmt.Errorf("the task has no number: %w", err)
	}
	name := fmt.Sprintf("part-%.1s-%05d", t.Role(), number)
	var compression *codec.Codec
	if s.Codec != "" {
		if compression, err = codec.ByName(s.Codec); err != nil {
			return nil, err
		}
		name += compression.Extension
	}
	p := new(part)
	if p.records, err = delimited.NewWriter(s.Format, s.Columns); err != nil {
		return nil, err
	}
	files, dir, err := storage.Resolve(context.Background(), t.Setting("mapreduce.task.output.dir"))
	if err != nil {
		return nil, err
	}
	if err := files.MkdirAll(dir); err != nil {
		return nil, err
	}
	if p.file, err = files.Create(path.Join(dir, name)); err != nil {
		return nil, err
	}
	if p.text = p.file; compression != nil {
		p.text = compression.NewWriter(p.file)
	}
	return p, nil
}

func (p *part) add(_ *streaming.Task, row []byte) (err error) {
	p.count++
	if p.block, err = p.records.AppendRecord(p.block, row); err != nil || len(p.block) < blockSize {
		return err
	}
	return p.flush()
}

func (p *part) flush() error {
	_, err := p.text.Write(p.block)
	p.block = p.block[:0]
	return err
}

func (p *part) close(t *streaming.Task) error {
	t.Count(counterGroup, "Records written", p.count)
	if n := p.records.LikeNull; n > 0 {
		t.Count(counterGroup, "Values spelled like NULL", n)
	}
	err := errors.Join(p.flush(), p.text.Close())
	if p.text != p.file {
		err = errors.Join(err, p.file.Close())
	}
	return err
}

func (s *Spec) writeFiles(t *streaming.Task) (streaming.Job, error) {
	p, err := s.createPart(t)
	return streaming.Job{Map: p.add, Finish: p.close}, err
}

func (s *Spec) readFiles(emit func(row []byte) error) streaming.Job {
	parser := delimited.NewParser(s.Format, s.Columns, emit)
	return streaming.Job{
		Map:    func(_ *streaming.Task, line []byte) error { return parser.Line(line) },
		Finish: func(*streaming.Task) error { return parser.End() },
	}
}

// In a merge, a row's age comes between its key and itself.
const (
	oldRow = "o"
	newRow = "n"
)

func (s *Spec) mergeFiles(t *streaming.Task) (streaming.Job, error) {
	switch {
	case t.Role() != streaming.Mapper:
		p, err := s.createPart(t)
		return streaming.Job{Reduce: preferNew(p), Finish: p.close}, err
	case strings.HasPrefix(t.Setting("mapreduce.map.input.file"), "mysql://"):
		emit := s.emitForMerge(t, []byte(newRow))
		return streaming.Job{Map: func(_ *streaming.Task, row []byte) error { return emit(row) }}, nil
	}
	return s.readFiles(s.emitForMerge(t, []byte(oldRow))), nil
}

func (s *Spec) emitForMerge(t *streaming.Task, age []byte) func(row []byte) error {
	var fields [][]byte
	var key []byte
	return func(row []byte) (err error) {
		if fields, err = s.split(fields, row); err != nil {
			return err
		}
		key = key[:0]
		for _, i := range s.MergeKey {
			if s.Columns[i].IsNull(fields[i]) {
				return fmt.Errorf("the merge key %s is NULL, so the row matches no other: choose another --merge-key", s.Columns[i].Name)
			}
			key = append(s.Columns[i].AppendEscaped(key, fields[i]), `\;`...) // which no field holds
		}
		t.Emit(key, age, row)
		return nil
	}
}

// preferNew writes the new rows of a key, or else its old ones.
func preferNew(p *part) streaming.ReduceFunc {
	var old []byte
	return func(t *streaming.Task, _ []byte, values *streaming.Values) error {
		old = old[:0]
		var replaced bool
		for aged := range values.All() {
			age, row, _ := streaming.CutField(aged)
			if string(age) == oldRow {
				old = append(append(old, row...), '\n')
			} else if err := p.add(t, row); err != nil {
				return err
			} else {
				replaced = true
			}
		}
		for row := range bytes.Lines(old) {
			if replaced {
				t.Count(counterGroup, "Rows replaced", 1)
			} else if err := p.add(t, row[:len(row)-1]); err != nil {
				return err
			}
		}
		return nil
	}
}
