package hbaseio

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/streaming"
)

// blockSize is how much text is gathered for one write.
const blockSize = 256 << 10

// Read implements sidecar.Store.
func (s *Store) Read(ctx context.Context, raw *sidecar.URL, w io.Writer) error {
	u, err := s.parseURL(raw, sidecar.Reading)
	if err != nil {
		return err
	}
	table, err := u.Open(ctx)
	if err != nil {
		return err
	}
	defer table.Close()
	scanner := table.Scan(ctx, hbase.Scan{Start: u.Start, Stop: u.Stop, Columns: u.Columns, Since: u.Since, Until: u.Until})
	defer scanner.Close()

	lines := newEncoder(u)
	for scanner.Next() {
		if lines.add(scanner.Cell()); len(lines.text) >= blockSize {
			if err := s.print(w, lines); err != nil {
				return err
			}
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("scanning HBase table %s: %w", u.Table, err)
	}
	lines.endRow()
	return s.print(w, lines)
}

func (s *Store) print(w io.Writer, lines *encoder) error {
	s.monitor.Counters.Add(CounterGroup, "Rows read", lines.rows)
	_, err := w.Write(lines.text)
	lines.text, lines.rows = lines.text[:0], 0
	return err
}

// An encoder turns cells, in HBase's order, into lines.
type encoder struct {
	text []byte // whole lines
	rows int64  // begun since the count was last taken

	url    *URL
	sorted []int // the indexes of the URL's columns, in HBase's order

	row    []byte
	next   int      // in sorted, the first column that the row may still have
	values [][]byte // nil where the row has no cell
}

func newEncoder(u *URL) *encoder {
	e := &encoder{url: u, values: make([][]byte, len(u.Columns))}
	for i := range u.Columns {
		e.sorted = append(e.sorted, i)
	}
	slices.SortFunc(e.sorted, func(i, j int) int {
		a, b := u.Columns[i], u.Columns[j]
		return cmp.Or(bytes.Compare(a.Family, b.Family), bytes.Compare(a.Qualifier, b.Qualifier))
	})
	return e
}

// add keeps slices of the cell until its row has ended.
func (e *encoder) add(cell *hfile.Cell) {
	if !bytes.Equal(cell.Row, e.row) {
		e.endRow()
		e.row = cell.Row
		e.rows++
	}
	if e.url.Cells {
		e.text = append(AppendCell(e.text, cell), '\n')
		return
	}
	for ; e.next < len(e.sorted); e.next++ {
		i := e.sorted[e.next]
		if column := &e.url.Columns[i]; bytes.Equal(column.Qualifier, cell.Qualifier) && bytes.Equal(column.Family, cell.Family) {
			e.values[i] = cell.Value
			if cell.Value == nil {
				e.values[i] = []byte{}
			}
			e.next++
			return
		}
	}
}

func (e *encoder) endRow() {
	if e.url.Cells || e.row == nil {
		return
	}
	text := streaming.AppendField(e.text, e.row)
	for _, value := range e.values {
		if text = append(text, '\t'); value == nil {
			text = append(text, streaming.Null...)
		} else {
			text = streaming.AppendField(text, value)
		}
	}
	e.text, e.row, e.next = append(text, '\n'), nil, 0
	clear(e.values)
}

// AppendCell appends a cell as a line of format=cells, without its newline.
func AppendCell(text []byte, cell *hfile.Cell) []byte {
	text = append(streaming.AppendField(text, cell.Row), '\t')
	text = append(streaming.AppendField(text, cell.Family), ':')
	text = append(streaming.AppendField(text, cell.Qualifier), '\t')
	text = append(strconv.AppendInt(text, cell.Timestamp, 10), '\t')
	return streaming.AppendField(text, cell.Value)
}
