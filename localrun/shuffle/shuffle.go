// Package shuffle carries map output to the reducers: partitioned, sorted and
// grouped. It stores each record in the form in which its reader wants it, so
// that text is cut once and then only copied.
//
//	              sorter's key   sorter's value
//	lines         key            separator, value, LF
//	  with Order  sort key       key, separator, value, LF
//	records       key            value
//	  with Order  sort key       uvarint length of key, key, value
package shuffle

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/sorter"
)

// Options describe a shuffle.
type Options struct {
	sorter.Options
	Partition func(key []byte) int // needed with several partitions
	Order     keys.Order

	// Lines makes the shuffle one for [Shuffle.WriteLines], with Separator
	// between key and value. Otherwise it is one for [Shuffle.Reader].
	Lines     bool
	Separator string

	// ValueRank, if set, orders each key's values, given their writer's order
	// and their number there. By default they keep the order of the input.
	ValueRank func(writer int, record uint64) uint64
}

// A Shuffle is filled through writers, finished, and then read.
type Shuffle struct {
	*sorter.Sorter
	options Options
	ordered bool // whether the sorter's keys are not the records' own
}

// New returns an empty Shuffle, which must be closed.
func New(options Options) *Shuffle {
	return &Shuffle{
		Sorter: sorter.New(options.Options), options: options,
		ordered: options.Order != nil || options.ValueRank != nil,
	}
}

// A Tally counts what has been read from a partition.
type Tally struct {
	Records, Groups, Bytes int64
}

// Add counts a block.
func (t *Tally) Add(b *sorter.Block) {
	t.Records += int64(b.Records)
	t.Groups += int64(b.Keys)
	t.Bytes += int64(len(b.Data))
}

// WriteLines writes a partition to w, and shows observe each block first.
func (s *Shuffle) WriteLines(ctx context.Context, partition int, w io.Writer, observe func(*sorter.Block)) error {
	layout := sorter.KeyAndValue
	if s.ordered {
		layout = sorter.ValueOnly
	}
	return s.Read(ctx, partition, layout, func(b *sorter.Block) error {
		observe(b)
		_, err := w.Write(b.Data)
		return err
	})
}

// HoldsLines reports whether the shuffle is one for [Shuffle.WriteLines].
func (s *Shuffle) HoldsLines() bool { return s.options.Lines }

// Reader returns the records of a partition, and shows observe each block of them.
func (s *Shuffle) Reader(ctx context.Context, partition int, observe func(*sorter.Block)) *Reader {
	return &Reader{sorted: s.Iterate(ctx, partition, observe), ordered: s.ordered}
}

// A Reader is a cursor over one partition.
type Reader struct {
	sorted     *sorter.Iterator
	ordered    bool
	key, value []byte
}

// Next advances to the next record, and reports false at the end or on an error.
func (r *Reader) Next() bool {
	if !r.sorted.Next() {
		return false
	}
	r.key, r.value = r.sorted.Key(), r.sorted.Value()
	if r.ordered {
		length, width := binary.Uvarint(r.value)
		r.key, r.value = r.value[width:][:length], r.value[width:][length:]
	}
	return true
}

// Key returns the current key. It is borrowed: Next overwrites it.
func (r *Reader) Key() []byte { return r.key }

// Value returns the current value, borrowed like the key.
func (r *Reader) Value() []byte { return r.value }

// Err returns what stopped Next, or nil if that was the end.
func (r *Reader) Err() error { return r.sorted.Err() }

// Close ends the reading.
func (r *Reader) Close() error {
	r.sorted.Close()
	return nil
}
