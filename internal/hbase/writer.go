package hbase

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/proc"
)

const (
	// A batch ends with the row that reaches either limit. Servers warn of
	// batches above 5000 rows.
	batchBytes     = 2 << 20
	batchMutations = 4000
	// maxBatchBytes ends a batch even within a row, well below the 256 MiB that
	// a server accepts.
	maxBatchBytes = 32 << 20

	// maxInFlight lets a server apply one batch while it logs another and
	// receives a third.
	maxInFlight = 3
)

// A Writer stores cells and delete markers in batches, several at a time, and
// sends a batch again until it is acknowledged. Neither can change the result
// as long as every cell has a timestamp and no two have the same key. Rows in
// key order make the fewest calls.
type Writer struct {
	table   *Table
	ctx     context.Context
	senders *errgroup.Group
	spare   sync.Pool

	inFlight int
	landed   chan struct{} // one for each batch that has been acknowledged or has failed

	batch *batch
	row   []byte // of the last cell
}

// NewWriter returns a writer, which the caller must close once.
func (t *Table) NewWriter(ctx context.Context) *Writer {
	w := &Writer{table: t, batch: new(batch), landed: make(chan struct{}, maxInFlight)}
	w.senders, w.ctx = errgroup.WithContext(ctx)
	t.writers.Add(1)
	return w
}

// inFlightLimit shares two batches for each core among a table's open writers.
// One at a time is cheapest for a server: sorted cells then go to the very end of
// the memstore's skip list, which takes fewer comparisons than any other place.
// So a writer overlaps its batches only if there are too few others.
func inFlightLimit(cores, writers int) int { return min(max(2*cores/writers, 1), maxInFlight) }

// Add queues a copy of a cell. Consecutive puts of one row are stored
// atomically, up to 32 MiB. The error may be that of an earlier cell.
func (w *Writer) Add(cell *hfile.Cell) error {
	b := w.batch
	newRow := !bytes.Equal(cell.Row, w.row)
	if len(b.cells) >= maxBatchBytes || newRow && (len(b.cells) >= batchBytes || len(b.mutations) >= batchMutations) {
		if w.flush(); w.ctx.Err() != nil {
			return context.Cause(w.ctx)
		}
		b = w.batch
	}
	deletes := cell.Type != hfile.Put
	if last := len(b.mutations) - 1; newRow || last < 0 || b.mutations[last].deletes != deletes {
		b.mutations = append(b.mutations, mutation{start: len(b.cells), deletes: deletes})
		w.row = append(w.row[:0], cell.Row...)
	}
	b.cells = binary.BigEndian.AppendUint32(b.cells, uint32(cell.KeyValueLength()))
	b.cells = cell.AppendKeyValue(b.cells)
	m := &b.mutations[len(b.mutations)-1]
	m.end = len(b.cells)
	m.count++
	return nil
}

func (w *Writer) flush() {
	for ; w.inFlight >= inFlightLimit(proc.Cores, int(w.table.writers.Load())); w.inFlight-- {
		<-w.landed
	}
	w.inFlight++
	full := w.batch
	if spare, ok := w.spare.Get().(*batch); ok {
		w.batch = spare
	} else {
		w.batch = new(batch)
	}
	w.senders.Go(func() error {
		defer func() { w.landed <- struct{}{} }()
		if err := w.send(full); err != nil {
			return err
		}
		full.cells, full.mutations = full.cells[:0], full.mutations[:0]
		w.spare.Put(full)
		return nil
	})
}

// Close sends what is queued and waits until every cell is acknowledged.
func (w *Writer) Close() error {
	defer w.table.writers.Add(-1)
	w.flush()
	return w.senders.Wait()
}

// send stores a batch, one call for each run of rows that share a region.
func (w *Writer) send(b *batch) error {
	for pending := b.mutations; len(pending) > 0; {
		err := w.table.client.persist(w.ctx, recoveryPatience, func(ctx context.Context) error {
			region, err := w.table.cachedRegion(ctx, b.row(pending[0]))
			if err != nil {
				return err
			}
			n := slices.IndexFunc(pending, func(m mutation) bool { return !region.Contains(b.row(m)) })
			if n < 0 {
				n = len(pending)
			}
			if err := w.table.client.multi(ctx, region, b, pending[:n]); err != nil {
				w.table.forgetRegions()
				return err
			}
			pending = pending[n:]
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
