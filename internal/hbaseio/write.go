package hbaseio

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
)

// Write implements sidecar.Store by puts. HBase has no transaction, so the rows
// are all read and checked before the first is sent: a bad line or a failed
// producer leaves the table as it was.
func (s *Store) Write(ctx context.Context, raw *sidecar.URL, rows *sidecar.Rows) error {
	u, err := s.parseURL(raw, sidecar.Writing)
	if err != nil {
		return err
	}
	// This also refuses a table that cannot be written, before any row is read.
	regions, err := u.regions(ctx)
	missing := u.Create && errors.Is(err, hbase.ErrNoTable)
	if missing {
		regions, err = []hbase.Region{{}}, nil
	}
	if err != nil {
		return err
	}
	lines := newIntake(u, regions)
	defer lines.close()
	for rows.Next() {
		if err := lines.add(rows.Line()); err != nil {
			return rows.Errorf("%w", err)
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if missing && lines.count == 0 && len(u.Columns) == 0 {
		// Failing would fail a job of which only this part is empty.
		s.monitor.Meter.Note(fmt.Sprintf("there are no cells to take families from, so table %s was not created", u.Table))
		return nil
	}

	table, err := u.Prepare(ctx, lines.families, lines.keys.Splits(u.Regions))
	if err != nil {
		return err
	}
	defer table.Close()
	if err := s.put(ctx, table, lines); err != nil {
		return fmt.Errorf("%w; table %s may hold some of the rows, and writing them all again with timestamp=%d is harmless", err, u.Table, u.Timestamp)
	}
	return nil
}

func (s *Store) put(ctx context.Context, table *hbase.Table, lines *intake) error {
	s.monitor.Meter.Begin("put", status.Rows, lines.count)
	lanes, ctx := errgroup.WithContext(ctx)
	for _, lane := range lines.lanes {
		lanes.Go(func() error { return s.putLane(ctx, table, lane) })
	}
	s.Count("Rows with nothing to store", lines.empty)
	return lanes.Wait()
}

func (s *Store) putLane(ctx context.Context, table *hbase.Table, lane *spool) error {
	var tally tally
	writer, decoder := table.NewWriter(ctx), NewDecoder(lane.url)
	err := lane.drain(func(line []byte, merged int64) error {
		cells, err := decoder.Decode(line)
		if err != nil {
			return err
		}
		if tally.add(cells, merged); tally.unreported >= meterStep {
			s.monitor.Meter.Add(tally.unreported)
			tally.unreported = 0
		}
		return addByType(writer, cells)
	})
	if err := cmp.Or(writer.Close(), err); err != nil {
		return err
	}
	s.monitor.Meter.Add(tally.unreported)
	s.monitor.Counters.Add(CounterGroup, "Rows written", tally.rows)
	s.Count("Cells written", tally.puts)
	s.Count("Cells deleted", tally.deletes)
	s.Count("Repeated keys", tally.repeats)
	return nil
}

// Count adds to a counter that is not worth showing at zero.
func (s *Store) Count(name string, n int64) {
	if n > 0 {
		s.monitor.Counters.Add(CounterGroup, name, n)
	}
}

// addByType adds a row's puts and then its deletes, which makes one mutation of each.
func addByType(writer *hbase.Writer, cells []hfile.Cell) error {
	for _, kind := range [...]hfile.Type{hfile.Put, hfile.DeleteColumn} {
		for i := range cells {
			if cells[i].Type != kind {
				continue
			}
			if err := writer.Add(&cells[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// meterStep is how many lines are reported at once.
const meterStep = 1024

// A tally counts what is sent.
type tally struct {
	rows, puts, deletes, repeats int64
	unreported                   int64 // lines
	row                          []byte
}

// add counts the cells that came of some lines with one key.
func (t *tally) add(cells []hfile.Cell, lines int64) {
	t.unreported += lines
	t.repeats += lines - 1
	if row := cells[0].Row; !bytes.Equal(row, t.row) {
		t.row = append(t.row[:0], row...)
		t.rows++
	}
	for i := range cells {
		if cells[i].Type == hfile.Put {
			t.puts++
		} else {
			t.deletes++
		}
	}
}
