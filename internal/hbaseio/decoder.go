package hbaseio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/streaming"
)

// cellFields are the fields of a line under format=cells.
var cellFields = []string{"key", "column", "timestamp", "value"}

// Fields returns the names of the fields of a line.
func (u *URL) Fields() []string {
	if u.Cells {
		return cellFields
	}
	names := []string{"key"}
	for _, column := range u.Columns {
		names = append(names, ColumnName(column))
	}
	return names
}

// A Decoder turns lines into the cells that a URL makes of them.
type Decoder struct {
	url   *URL
	width int

	fields    [][]byte
	unescaped []byte // backs the fields that had escapes
	escapes   bool   // the line has a backslash
	cells     []hfile.Cell
	family    []byte // the last one found valid
}

// NewDecoder returns a decoder for a URL that has passed CheckLines.
func NewDecoder(u *URL) *Decoder { return &Decoder{url: u, width: len(u.Fields())} }

// Decode returns the cells of a line without its line end, in the order of the
// URL's columns. A NULL gives no cell, or under nulls=delete a marker of type
// DeleteColumn. The cells are valid until the line changes or Decode is called again.
func (d *Decoder) Decode(line []byte) ([]hfile.Cell, error) {
	if d.fields = streaming.SplitRow(d.fields[:0], line); len(d.fields) != d.width {
		return nil, fmt.Errorf("expected %d tab-separated fields (%s), found %d", d.width, strings.Join(d.url.Fields(), ", "), len(d.fields))
	}
	if d.escapes = bytes.IndexByte(line, '\\') >= 0; d.escapes {
		d.unescaped = slices.Grow(d.unescaped[:0], len(line))
	}
	row := d.value(d.fields[0])
	switch {
	case streaming.IsNull(d.fields[0]):
		return nil, errors.New("the row key is NULL, and HBase needs one")
	case len(row) == 0:
		return nil, errors.New("the row key is empty, and HBase needs one")
	case len(row) > hfile.MaxRowLength:
		return nil, fmt.Errorf("the row key has %d bytes, and HBase allows %d", len(row), hfile.MaxRowLength)
	}

	d.cells = d.cells[:0]
	if !d.url.Cells {
		for i := range d.url.Columns {
			d.add(row, &d.url.Columns[i], d.url.Timestamp, d.fields[i+1])
		}
		return d.cells, nil
	}
	column, err := d.column(d.value(d.fields[1]))
	if err != nil {
		return nil, err
	}
	timestamp, err := d.timestamp(d.fields[2])
	if err != nil {
		return nil, err
	}
	d.add(row, &column, timestamp, d.fields[3])
	return d.cells, nil
}

func (d *Decoder) value(field []byte) []byte {
	if !d.escapes {
		return field
	}
	start := len(d.unescaped)
	d.unescaped = streaming.AppendUnescaped(d.unescaped, field)
	return d.unescaped[start:]
}

func (d *Decoder) add(row []byte, column *hbase.Column, timestamp int64, field []byte) {
	null := streaming.IsNull(field)
	if null && !d.url.DeleteNulls {
		return
	}
	// A cell is large enough that building it elsewhere and copying it shows in a load's time.
	d.cells = slices.Grow(d.cells, 1)[:len(d.cells)+1]
	cell := &d.cells[len(d.cells)-1]
	cell.Row, cell.Family, cell.Qualifier, cell.Timestamp = row, column.Family, column.Qualifier, timestamp
	if null {
		cell.Type, cell.Value = hfile.DeleteColumn, nil
	} else {
		cell.Type, cell.Value = hfile.Put, d.value(field)
	}
}

func (d *Decoder) column(name []byte) (hbase.Column, error) {
	family, qualifier, ok := bytes.Cut(name, []byte{':'})
	column := hbase.Column{Family: family, Qualifier: qualifier}
	if !ok {
		return column, fmt.Errorf("the column %.80q is not family:qualifier", name)
	}
	if d.family == nil || !bytes.Equal(family, d.family) {
		if err := checkFamily(family); err != nil {
			return column, err
		}
		d.family = append(d.family[:0], family...)
	}
	for _, named := range d.url.Columns {
		if bytes.Equal(named.Family, family) && (named.Whole || bytes.Equal(named.Qualifier, qualifier)) {
			return column, nil
		}
	}
	if len(d.url.Columns) > 0 {
		return column, fmt.Errorf("the column %.80q is not among the URL's columns", name)
	}
	return column, nil
}

func (d *Decoder) timestamp(field []byte) (int64, error) {
	if len(field) == 0 || streaming.IsNull(field) {
		return d.url.Timestamp, nil
	}
	millis, err := strconv.ParseInt(string(field), 10, 64)
	if err != nil || millis < 0 || millis > maxTimestamp {
		return 0, fmt.Errorf(`the timestamp %.40q is not milliseconds since 1970; write \N for the time of the write`, field)
	}
	return millis, nil
}
