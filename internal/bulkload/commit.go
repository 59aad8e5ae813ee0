package bulkload

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
)

// Commit implements sidecar.Stager. It checks every file in dir before it
// loads the first, and leaves them all as they are.
func (s *Store) Commit(ctx context.Context, raw *sidecar.URL, dir string) error {
	u, err := s.parseURL(raw)
	if err != nil {
		return err
	}
	if u.NoLoad {
		s.monitor.Meter.Note("nothing was loaded; to load the HFiles: " + commitCommand(raw, dir))
		return nil
	}
	files, err := listFiles(ctx, dir)
	if err != nil {
		return err
	}
	s.monitor.Meter.Begin("check", status.Files, int64(len(files)))
	err = forEachFile(ctx, files, func(_ context.Context, f *file) error {
		defer s.monitor.Meter.Add(1)
		// The loader finds damage as it uploads, which is too late to spare a new table.
		if err := f.examine(); err != nil || !u.Create {
			return err
		}
		return f.verify()
	})
	if err != nil {
		return fmt.Errorf("%w; nothing was loaded", err)
	}
	// HBase refuses a file without cells.
	if files = slices.DeleteFunc(files, func(f *file) bool { return f.cells == 0 }); len(files) == 0 {
		s.monitor.Meter.Note(dir + " holds no cells to load")
	}
	table, err := prepareTable(ctx, u, files)
	if err != nil {
		return err
	}
	defer table.Close()

	l := loader{table: table, staging: u.Staging, meter: s.monitor.Meter, pending: files}
	defer l.release()
	cells := totalCells(files)
	if err := l.run(ctx); err != nil {
		return fmt.Errorf("%w; %s", err, l.outcome())
	}
	s.Count("Cells loaded", cells)
	s.Count("HFiles loaded", l.loaded)
	s.Count("HFiles rewritten", l.rewritten)
	return nil
}

// prepareTable opens the table, which create=true makes to fit the files.
func prepareTable(ctx context.Context, u *hbaseio.URL, files []*file) (*hbase.Table, error) {
	var boundaries [][]byte
	if u.Create {
		table, err := u.Open(ctx)
		if err == nil {
			table.Close()
		} else if errors.Is(err, hbase.ErrNoTable) {
			boundaries, err = chooseBoundaries(ctx, files, u.Regions)
		}
		if err != nil {
			return nil, err
		}
	}
	families := familiesOf(files)
	table, err := u.Prepare(ctx, families, boundaries)
	if err != nil {
		return nil, err
	}
	for _, family := range families {
		if _, err := (layout{table: table}).fileOptions(family); err != nil {
			table.Close()
			return nil, err
		}
	}
	return table, nil
}
