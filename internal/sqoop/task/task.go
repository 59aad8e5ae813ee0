// Package task holds the mappers and reducers of the jobs that Sqoop's command
// lines become. They run as the executable sqoop-task, which a [Spec] in the
// job's configuration tells what to be.
package task

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/riffle-mr/riffle/internal/sqoop/delimited"
	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

// The commands of a job, and the property that holds its encoded Spec.
const (
	Mapper   = "sqoop-task map"
	Reducer  = "sqoop-task reduce"
	Property = "riffle.sqoop.task"
)

const counterGroup = "Sqoop"

// Work is what the tasks of a job do.
type Work string

// The kinds of work.
const (
	// WriteFiles maps rows to a part file in the task's output directory.
	WriteFiles Work = "write"
	// ReadFiles maps the records of a whole file to rows.
	ReadFiles Work = "read"
	// MergeFiles maps both to keyed rows, and reduces them to a part file.
	MergeFiles Work = "merge"
	// KeyRows maps rows to HBase's rows. Its reducer finds repeated keys.
	KeyRows Work = "key"
	// SpellRows maps rows to a transformer's input.
	SpellRows Work = "spell"
	// SplitCells reduces a transformer's output to cells, and finds repeated keys.
	SplitCells Work = "cells"
)

// A Spec describes the tasks of one job.
type Spec struct {
	Work    Work
	Columns []value.Column

	Format   delimited.Format
	Codec    string // empty for none
	MergeKey []int  // indexes of Columns

	Key           Key
	Stored        []int // the indexes of the columns that become cells
	Family        string
	AllowRepeated bool
}

// Encode returns the spec in letters that Hadoop passes to a task unharmed.
func (s *Spec) Encode() (string, error) {
	text, err := json.Marshal(s)
	return base64.RawURLEncoding.EncodeToString(text), err
}

// Job returns the job that reads its spec from [Property] when it starts.
func Job() streaming.Job {
	var chosen streaming.Job
	return streaming.Job{
		Help: "The mapper and reducer of the jobs that riffle sqoop plans. It is of no use by hand.",
		Setup: func(t *streaming.Task) (err error) {
			if chosen, err = choose(t); err != nil {
				return err
			}
			if chosen.Map == nil && t.Role() == streaming.Mapper || chosen.Reduce == nil && t.Role() != streaming.Mapper {
				return fmt.Errorf("this work has no role %s", t.Role())
			}
			return nil
		},
		Map: func(t *streaming.Task, line []byte) error { return chosen.Map(t, line) },
		Reduce: func(t *streaming.Task, key []byte, values *streaming.Values) error {
			return chosen.Reduce(t, key, values)
		},
		Finish: func(t *streaming.Task) error {
			if chosen.Finish == nil {
				return nil
			}
			return chosen.Finish(t)
		},
	}
}

func choose(t *streaming.Task) (streaming.Job, error) {
	var s Spec
	text, err := base64.RawURLEncoding.DecodeString(t.Setting(Property))
	if err != nil || json.Unmarshal(text, &s) != nil {
		return streaming.Job{}, errors.New("only the jobs of riffle sqoop can run this program")
	}
	switch s.Work {
	case WriteFiles:
		return s.writeFiles(t)
	case ReadFiles:
		return s.readFiles(func(row []byte) error { t.Emit(row); return nil }), nil
	case MergeFiles:
		return s.mergeFiles(t)
	case KeyRows:
		return s.keyRows(), nil
	case SpellRows:
		return s.spellRows(), nil
	case SplitCells:
		return s.splitCells(), nil
	}
	return streaming.Job{}, fmt.Errorf("unknown work %q: riffle and sqoop-task must be of one version", s.Work)
}

// split cuts a row into the fields of the spec's columns.
func (s *Spec) split(fields [][]byte, row []byte) ([][]byte, error) {
	if fields = streaming.SplitRow(fields[:0], row); len(fields) != len(s.Columns) {
		return nil, fmt.Errorf("the row has %d fields and not %d; has the table been altered?", len(fields), len(s.Columns))
	}
	return fields, nil
}
