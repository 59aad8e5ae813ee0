package main

import (
	"bytes"
	"errors"
	"slices"

	"github.com/riffle-mr/riffle/internal/importtsv"
	"github.com/riffle-mr/riffle/streaming"
)

var (
	errNotMapped = errors.New("this line is not from bulk-prep-mapper, whose sorted output the reducer reads")
	errNoColumns = errors.New("the reducer needs the same " + importtsv.Columns + " as the mapper; in a pipe, export importtsv_columns")
)

type reducer struct {
	columns [][]byte // as fields

	first  []byte   // a key's first line, which is usually its only one
	latest []latest // for each column, once there is a second
	merged []byte
	row    []byte // as a field
	last   []byte // the row before

	rows, duplicates, cells int64
}

// latest is a column's value from the latest line that has one.
type latest struct{ place, value []byte }

func (r *reducer) reduceKey(t *streaming.Task, key []byte, lines *streaming.Values) error {
	count := 0
	for line := range lines.All() {
		if count++; count == 1 {
			r.first = append(r.first[:0], line...)
			continue
		}
		if count == 2 {
			r.latest = r.latest[:0]
			r.merge(r.first)
		}
		r.merge(line)
	}
	_, values, ok := streaming.CutField(r.first)
	if !ok {
		return errNotMapped
	}
	if count > 1 {
		r.duplicates += int64(count - 1)
		values = r.mergedValues()
	}
	if mark := bytes.IndexByte(key, importtsv.TimeMark); mark >= 0 {
		return r.emitCells(t, key[:mark], key[mark+1:], values)
	}
	r.row = importtsv.AppendKeyAsField(r.row[:0], key)
	r.rows++
	r.cells += countCells(values)
	t.Emit(r.row, values)
	return nil
}

// merge lets a line replace the values of earlier ones, as a put would: a
// column that it lacks keeps the value it had.
func (r *reducer) merge(line []byte) {
	place, rest, more := streaming.CutField(line)
	for i := 0; more; i++ {
		var value []byte
		value, rest, more = streaming.CutField(rest)
		if i == len(r.latest) {
			r.addColumn()
		}
		if l := &r.latest[i]; !streaming.IsNull(value) && (len(l.place) == 0 || comparePlaces(place, l.place) > 0) {
			l.place, l.value = append(l.place[:0], place...), append(l.value[:0], value...)
		}
	}
}

// addColumn reuses the buffers that an earlier key left.
func (r *reducer) addColumn() {
	r.latest = slices.Grow(r.latest, 1)[:len(r.latest)+1]
	l := &r.latest[len(r.latest)-1]
	l.place, l.value = l.place[:0], append(l.value[:0], streaming.Null...)
}

func (r *reducer) mergedValues() []byte {
	r.merged = r.merged[:0]
	for i, l := range r.latest {
		if i > 0 {
			r.merged = append(r.merged, '\t')
		}
		r.merged = append(r.merged, l.value...)
	}
	return r.merged
}

func countCells(values []byte) (cells int64) {
	if bytes.IndexByte(values, '\\') < 0 {
		return int64(bytes.Count(values, []byte{'\t'}) + 1)
	}
	for more := true; more; {
		var value []byte
		if value, values, more = streaming.CutField(values); !streaming.IsNull(value) {
			cells++
		}
	}
	return cells
}

// emitCells writes one version of a row as lines of format=cells, the one
// format that has timestamps.
func (r *reducer) emitCells(t *streaming.Task, key, timestamp, values []byte) error {
	if r.row = importtsv.AppendKeyAsField(r.row[:0], key); !bytes.Equal(r.row, r.last) {
		r.last = append(r.last[:0], r.row...)
		r.rows++
	}
	for i, more := 0, true; more; i++ {
		if i == len(r.columns) {
			return errNoColumns
		}
		var value []byte
		if value, values, more = streaming.CutField(values); !streaming.IsNull(value) {
			t.Emit(r.row, r.columns[i], timestamp, value)
			r.cells++
		}
	}
	return nil
}
