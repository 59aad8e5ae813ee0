package hbase

import (
	"bytes"
	"context"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/riffle-mr/riffle/hfile"
)

const (
	// replySize is what a server gathers for one reply, by its own estimate.
	replySize = 8 << 20
	// maxHeld is how much of an unfinished row is held back. A row within it
	// is delivered as it was at one moment, even if the scan must start again.
	maxHeld = 32 << 20
)

// A Column is one column, or all those of a family.
type Column struct {
	Family    []byte
	Qualifier []byte
	Whole     bool
}

// A Scan selects the latest version of cells. The zero value selects them all.
type Scan struct {
	Start, Stop  []byte // rows from Start up to, and without, Stop; empty is the table's edge
	Columns      []Column
	Since, Until int64 // timestamps from Since up to, and without, Until; 0 is no limit
}

func (s *Scan) proto(start []byte) *pb.Scan {
	scan := &pb.Scan{StartRow: start, StopRow: s.Stop, CacheBlocks: new(false), MaxResultSize: new(uint64(replySize))}
	if s.Since > 0 || s.Until > 0 {
		scan.TimeRange = &pb.TimeRange{From: new(uint64(s.Since))}
		if s.Until > 0 {
			scan.TimeRange.To = new(uint64(s.Until))
		}
	}
	// The server lets a later entry for a family override an earlier one.
	for _, column := range s.Columns {
		if !column.Whole {
			scan.Column = append(scan.Column, &pb.Column{Family: column.Family, Qualifier: [][]byte{column.Qualifier}})
		}
	}
	for _, column := range s.Columns {
		if column.Whole {
			scan.Column = append(scan.Column, &pb.Column{Family: column.Family})
		}
	}
	return scan
}

// A Scanner returns each cell of a scan once, in HBase's order, whatever happens
// to regions and servers meanwhile. It fetches the next reply while its caller
// works on the last.
type Scanner struct {
	blocks <-chan []byte
	stop   context.CancelFunc
	failed error // set before blocks is closed

	block []byte
	cell  hfile.Cell
}

// Scan starts a scan. The caller must close the scanner.
func (t *Table) Scan(ctx context.Context, scan Scan) *Scanner {
	ctx, stop := context.WithCancel(ctx)
	blocks := make(chan []byte, 2)
	s := &Scanner{blocks: blocks, stop: stop}
	go func() {
		defer close(blocks)
		f := fetcher{table: t, scan: scan, from: scan.Start, blocks: blocks}
		s.failed = f.run(ctx)
	}()
	return s
}

// Next advances to the next cell. It returns false at the end or on an error.
func (s *Scanner) Next() bool {
	for len(s.block) == 0 {
		block, open := <-s.blocks
		if !open {
			return false
		}
		s.block = block
	}
	s.block, _ = cutCell(s.block, &s.cell) // the fetcher has checked it
	return true
}

// Cell returns the current cell. Next overwrites the Cell, but never the bytes
// that it points to.
func (s *Scanner) Cell() *hfile.Cell { return &s.cell }

// Err returns what ended the scan early, once Next has returned false.
func (s *Scanner) Err() error { return s.failed }

// Close ends the scan.
func (s *Scanner) Close() {
	s.stop()
	for s.Next() {
		s.block = nil
	}
}

// A fetcher walks the regions of a scan. After a failure it opens a new scanner
// at the last row delivered, and drops what it has delivered of that row.
type fetcher struct {
	table  *Table
	scan   Scan
	blocks chan<- []byte

	scanner *regionScanner
	from    []byte // the row at which the next scanner opens

	delivered    hfile.Cell // the last cell delivered
	deliveredRow bool       // and it ended its row

	held     [][]byte // pieces of a row that may not be complete
	heldSize int
	heldCell hfile.Cell // the last of them
}

func (f *fetcher) run(ctx context.Context) error {
	defer func() {
		if f.scanner != nil {
			f.scanner.close(ctx)
		}
	}()
	// A server would take a range from a row to itself for a request for that row.
	for before(f.from, f.scan.Stop) {
		var reply scanReply
		err := f.table.client.persist(ctx, recoveryPatience, func(ctx context.Context) (err error) {
			reply, err = f.fetch(ctx)
			return err
		})
		if err == nil {
			err = f.accept(ctx, reply)
		}
		if err != nil {
			return err
		}
		if reply.regionDone {
			if f.from, f.scanner = f.scanner.region.Stop, nil; len(f.from) == 0 {
				break
			}
		}
	}
	return nil
}

func (f *fetcher) fetch(ctx context.Context) (scanReply, error) {
	if f.scanner == nil {
		region, err := f.table.locate(ctx, f.from)
		if err != nil {
			return scanReply{}, err
		}
		f.scanner = &regionScanner{client: f.table.client, region: region, scan: f.scan.proto(f.from), rows: allRows}
	}
	reply, err := f.scanner.next(ctx)
	if err != nil {
		f.abandonScanner()
	}
	return reply, err
}

func (f *fetcher) abandonScanner() { f.scanner, f.held, f.heldSize = nil, nil, 0 }

// accept delivers the rows that a reply completes, and holds back the rest.
func (f *fetcher) accept(ctx context.Context, reply scanReply) error {
	block, err := f.dropDelivered(reply.cells)
	if err != nil {
		return err
	}
	lastRow, beforeLastRow, last, err := findLastRow(block)
	if err != nil {
		return err
	}
	if lastRow > 0 {
		f.hold(block[:lastRow], beforeLastRow)
	}
	if len(block) > 0 && !bytes.Equal(last.Row, f.heldCell.Row) {
		if err := f.deliver(ctx, true); err != nil {
			return err
		}
	}
	if len(block) > 0 {
		f.hold(block[lastRow:], last)
	}
	rowEnded := reply.regionDone || len(block) > 0 && !reply.midRow
	if rowEnded || f.heldSize > maxHeld {
		return f.deliver(ctx, rowEnded)
	}
	return nil
}

// dropDelivered cuts from a block the cells that an earlier scanner supplied.
func (f *fetcher) dropDelivered(block []byte) ([]byte, error) {
	for len(block) > 0 {
		var cell hfile.Cell
		rest, err := cutCell(block, &cell)
		if err != nil || !bytes.Equal(cell.Row, f.delivered.Row) {
			return block, err
		}
		// A column counts as delivered even if it has a newer version by now.
		cell.Timestamp = f.delivered.Timestamp
		if !f.deliveredRow && hfile.Compare(&cell, &f.delivered) > 0 {
			break
		}
		block = rest
	}
	return block, nil
}

// findLastRow checks a block, and returns the offset of its last row, the cell
// before that row and the last cell.
func findLastRow(block []byte) (offset int, previous, last hfile.Cell, err error) {
	var previousAt, lastAt int
	var row []byte
	for at := 0; at < len(block); {
		rest, err := cutCell(block[at:], &last)
		if err != nil {
			return 0, previous, last, err
		}
		if !bytes.Equal(last.Row, row) {
			row, offset, previousAt = last.Row, at, lastAt
		}
		lastAt, at = at, len(block)-len(rest)
	}
	if offset > 0 {
		_, err = cutCell(block[previousAt:], &previous)
	}
	return offset, previous, last, err
}

func (f *fetcher) hold(cells []byte, last hfile.Cell) {
	f.held, f.heldCell = append(f.held, cells), last
	f.heldSize += len(cells)
}

func (f *fetcher) deliver(ctx context.Context, rowEnded bool) error {
	if len(f.held) == 0 {
		return nil
	}
	for _, block := range f.held {
		select {
		case f.blocks <- block:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	f.delivered, f.deliveredRow, f.from = f.heldCell, rowEnded, f.heldCell.Row
	f.held, f.heldSize = slices.Delete(f.held, 0, len(f.held)), 0
	return nil
}
