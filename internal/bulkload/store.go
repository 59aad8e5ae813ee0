// Package bulkload writes rows to HBase by mode=bulk: as HFiles, which the
// region servers adopt without a single put.
//
// Staging turns rows into a directory with one subdirectory of HFiles for each
// family, the layout that HBase's own tools write and read. Committing loads
// such a directory and never changes it, so it can always be run again.
package bulkload

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/storage"
)

const scratchPrefix = "riffle-hfiles-"

// A Store is HBase's side-car: hbaseio's scans and puts, and bulk loads.
type Store struct {
	*hbaseio.Store
	monitor sidecar.Monitor
}

// NewStore returns a store that reports to monitor.
func NewStore(monitor sidecar.Monitor) *Store {
	return &Store{Store: hbaseio.NewStore(monitor), monitor: monitor}
}

func isBulk(raw *sidecar.URL) bool { return raw.Get("mode") == "bulk" }

func (s *Store) parseURL(raw *sidecar.URL) (*hbaseio.URL, error) {
	if _, ok := raw.Lookup("mode"); !ok {
		raw = raw.With("mode", "bulk")
	}
	u, err := hbaseio.ParseURL(raw, sidecar.Writing)
	if err != nil {
		return nil, err
	}
	if !u.Bulk {
		return nil, errors.New("stage and commit are the two halves of mode=bulk; for puts, use write")
	}
	u.Cluster.Notify = s.monitor.Meter.Note
	return u, nil
}

// Describe implements sidecar.Store.
func (s *Store) Describe(ctx context.Context, raw *sidecar.URL, access sidecar.Access) (*sidecar.Description, error) {
	description, err := s.Store.Describe(ctx, raw, access)
	if err != nil || !isBulk(raw) {
		return description, err
	}
	u, err := s.parseURL(raw)
	if err != nil {
		return nil, err
	}
	description.Staged, description.StagingDir, description.KeepStaged = true, u.HFiles, u.HFiles != ""
	_, err = readLayout(ctx, u)
	return description, err
}

// Write implements sidecar.Store. Under mode=bulk it stages and commits.
func (s *Store) Write(ctx context.Context, raw *sidecar.URL, rows *sidecar.Rows) error {
	if !isBulk(raw) {
		return s.Store.Write(ctx, raw, rows)
	}
	if dir := raw.Get("hfiles"); dir != "" {
		return s.writeThrough(ctx, raw, rows, dir)
	}
	temporary, err := scratch.New("", scratchPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = temporary.Remove() }()
	dir := filepath.Join(temporary.Path, "staged")
	if err := s.stageIn(ctx, raw, rows, dir, true); err != nil {
		return err
	}
	if err = s.Commit(ctx, raw, dir); err == nil {
		return nil
	}
	// The rows may have come through a pipe, which makes these the only copy.
	home, keepErr := os.MkdirTemp("", "riffle-unloaded-")
	if keepErr == nil {
		keepErr = os.Rename(dir, filepath.Join(home, "hfiles"))
	}
	if keepErr != nil {
		return errors.Join(err, keepErr)
	}
	return rowsKept(err, raw, filepath.Join(home, "hfiles"))
}

// writeThrough writes by way of a directory that the user named and keeps.
func (s *Store) writeThrough(ctx context.Context, raw *sidecar.URL, rows *sidecar.Rows, dir string) error {
	files, path, err := storage.Resolve(ctx, dir)
	if err != nil {
		return err
	}
	entries, err := files.ReadDir(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if len(entries) > 0 {
		return fmt.Errorf("option hfiles names %s, which is not empty: remove it, or name a new directory", dir)
	} else if err != nil && !isNew {
		return err
	}
	if err := s.Stage(ctx, raw, rows, dir); err != nil {
		if isNew {
			err = errors.Join(err, files.RemoveAll(path))
		}
		return err
	}
	if err := s.Commit(ctx, raw, dir); err != nil {
		return rowsKept(err, raw, dir)
	}
	return nil
}

func rowsKept(cause error, raw *sidecar.URL, dir string) error {
	return fmt.Errorf("%w\nThe rows are kept. To load them: %s", cause, commitCommand(raw, dir))
}

// commitCommand returns the shell command that loads a directory.
func commitCommand(raw *sidecar.URL, dir string) string {
	table := raw.Without("hfiles", "load", "timestamp", "format", "nulls")
	return shell.Quote(sidecar.Executable(raw.Scheme), "commit", table.String(), dir)
}
