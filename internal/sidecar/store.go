// Package sidecar is the protocol between Riffle and the programs that reach
// databases for it. The scheme x:// is served by the executable x-io.
//
// A side-car written in Go implements [Store] and hands it to [Main], which
// supplies the verbs, the wrapping of commands, progress and exit statuses.
// The planner calls any side-car through a [Client]. docs/sidecars.md is the
// specification.
package sidecar

import (
	"context"
	"errors"
	"io"

	"github.com/riffle-mr/riffle/internal/status"
)

// A Store reads and writes the tables of one scheme. Each method refuses
// options that it does not know, with [URL.Allow].
type Store interface {
	// Describe connects and checks all that can be checked before a job runs.
	// It changes nothing.
	Describe(ctx context.Context, table *URL, access Access) (*Description, error)

	// Splits returns URLs that Read accepts and that cover every row once.
	Splits(ctx context.Context, table *URL) ([]*URL, error)

	// Read writes the rows of a table or a split to w, which is not buffered:
	// write blocks of whole lines.
	Read(ctx context.Context, table *URL, w io.Writer) error

	// Write stores the rows. It must find rows.Err() nil, after the last row,
	// before it commits.
	Write(ctx context.Context, table *URL, rows *Rows) error
}

// A Stager is a Store whose writes can be prepared inside tasks.
type Stager interface {
	// Stage turns rows into files under dir, a path or URI that may not exist yet.
	Stage(ctx context.Context, table *URL, rows *Rows, dir string) error

	// Commit publishes the files that a finished job left in dir.
	Commit(ctx context.Context, table *URL, dir string) error
}

// An Estimator is a Store that can tell how far a read has come. It is asked
// only once a read has proved slow, and while that goes on.
type Estimator interface {
	// Estimate returns the gauge for a read that began with the given row, of
	// which a long one is cut short. The gauge is nil if there is no telling.
	Estimate(ctx context.Context, table *URL, first []byte) (Gauge, error)
}

// A Gauge returns the share of a read, from 0 to 1, that comes before a row.
// It is given the number of earlier rows, and text that starts with this one.
type Gauge func(earlier int64, row []byte) float64

// A Monitor is where a Store tells of its work. Main passes it on to the
// engine, the plan or the user. Either field is safe for concurrent use.
type Monitor struct {
	Meter    *status.Meter
	Counters *status.Counters
}

// Access is what a job means to do with a table.
type Access string

// The kinds of access.
const (
	Reading Access = "read"
	Writing Access = "write"
)

// A Description is what describe prints, as JSON. Every field is optional.
type Description struct {
	// Columns are the fields of a row, in order.
	Columns []Column `json:"columns,omitempty"`
	// Key names the columns that identify a row.
	Key []string `json:"key,omitempty"`
	// Options are added to the URL for the whole job, such as one timestamp
	// for all tasks and for a retry.
	Options map[string]string `json:"options,omitempty"`
	// WriteOptions names the options that a read would refuse. They are left
	// out when a later step reads what was written.
	WriteOptions []string `json:"writeOptions,omitempty"`

	// Parallel says that several writes may share the rows among them.
	Parallel bool `json:"parallel,omitempty"`
	// Repeatable says that a failed publish may leave some rows behind, and
	// that repeating it is harmless.
	Repeatable bool `json:"repeatable,omitempty"`
	// Partial says that a failed publish may leave rows that repeating it would double.
	Partial bool `json:"partial,omitempty"`
	// HDFS says that write takes an hdfs:// directory as FILE. Main sets it.
	HDFS bool `json:"hdfs,omitempty"`

	// Staged says that rows go through stage and commit instead of write.
	Staged bool `json:"staged,omitempty"`
	// StagingDir is the URI of a directory, not yet existing, that must be the
	// staging job's output. By default the plan chooses.
	StagingDir string `json:"stagingDir,omitempty"`
	// KeepStaged says that StagingDir outlives a successful commit.
	KeepStaged bool `json:"keepStaged,omitempty"`
	// Boundaries are the keys, unescaped and rising, at which the second and
	// later ranges of the table start.
	Boundaries [][]byte `json:"boundaries,omitempty"`
	// Missing says that the table does not exist yet, and writing will create it.
	Missing bool `json:"missing,omitempty"`
	// Ranges is how many ranges a missing table is to have; 0 leaves it open.
	Ranges int `json:"ranges,omitempty"`
}

// A Column is one field of a row.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type,omitempty"` // in the store's words, such as "decimal(10,2)"
	Nullable bool   `json:"nullable,omitempty"`
	Binary   bool   `json:"binary,omitempty"` // the values are bytes, not text
}

// ErrUnknownOutcome marks a write that may or may not have been committed.
// A Store wraps it, and the side-car then exits with ExitUnknownOutcome.
var ErrUnknownOutcome = errors.New("the outcome is unknown")

// The exit statuses of a side-car.
const (
	ExitFailure        = 1
	ExitUsage          = 2
	ExitUnknownOutcome = 3
)
