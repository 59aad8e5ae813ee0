package writer

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/streaming"
)

const (
	sortMemory = 32 << 20
	// Rows are shuffled if their rising runs are shorter than this on average,
	// after the first few. Longer runs, as from ordered files, cost the server little.
	tolerableRun = 4096
	freeRuns     = 4
)

// An orderer passes batches on while their keys rise. Once they prove
// shuffled it keeps all rows, to pass them on sorted at the end: a B-tree fills
// several times faster in order. Rows with equal keys keep their order.
type orderer struct {
	parts  []keyPart // none if the order must stay
	send   func(*batch) (empty *batch, err error)
	sorter *sorter.Sorter

	surveyed, descents int
	key, last, value   []byte
}

type keyPart struct {
	field   int
	integer bool
	signBit uint64
}

func newOrderer(l *Layout, send func(*batch) (*batch, error)) *orderer {
	o := &orderer{send: send}
	if !l.mayReorder() {
		return o
	}
	for _, c := range l.Key {
		part := keyPart{field: l.stored.Index(c.Name), integer: c.Kind == schema.Integer}
		if !strings.Contains(c.Type, "unsigned") {
			part.signBit = 1 << 63
		}
		o.parts = append(o.parts, part)
	}
	return o
}

// add takes a batch and returns an empty one.
func (o *orderer) add(b *batch) (*batch, error) {
	if o.sorter == nil {
		if len(o.parts) > 0 {
			o.survey(b)
		}
		if o.descents <= freeRuns+o.surveyed/tolerableRun {
			return o.send(b)
		}
		o.sorter = sorter.New(sorter.Options{Memory: min(sortMemory, sidecar.Memory(sortMemory))})
	}
	for _, r := range b.rows {
		o.value = append(binary.AppendUvarint(o.value[:0], uint64(r.number)), r.text...)
		if err := o.sorter.Add(o.sortKey(r), o.value); err != nil {
			return nil, err
		}
	}
	b.reset()
	return b, nil
}

// survey counts the rows whose key is below the one before, and sets b.distinct.
func (o *orderer) survey(b *batch) {
	b.distinct = true
	o.surveyed += len(b.rows)
	for i, r := range b.rows {
		order := bytes.Compare(o.sortKey(r), o.last)
		if order < 0 {
			o.descents++
		}
		b.distinct = b.distinct && (order > 0 || i == 0)
		o.key, o.last = o.last, o.key
	}
}

// flush passes on the rows that add has kept. It takes an empty batch.
func (o *orderer) flush(b *batch) error {
	if o.sorter == nil {
		return nil
	}
	sorted, err := o.sorter.Sort()
	if err != nil {
		return err
	}
	for sorted.Next() {
		number, n := binary.Uvarint(sorted.Value())
		b.extend(append(append(b.text, sorted.Value()[n:]...), '\n'), int64(number))
		if b.full() {
			o.survey(b)
			if b, err = o.send(b); err != nil {
				return err
			}
		}
	}
	if err := sorted.Err(); err != nil {
		return err
	}
	o.survey(b)
	_, err = o.send(b)
	return err
}

func (o *orderer) close() {
	if o.sorter != nil {
		_ = o.sorter.Close()
	}
}

// sortKey returns bytes that sort as the row's key does: exactly for integers,
// and closely enough for text.
func (o *orderer) sortKey(r row) []byte {
	o.key = o.key[:0]
	for _, part := range o.parts {
		field, rest, _ := streaming.CutField(r.text)
		for range part.field {
			field, rest, _ = streaming.CutField(rest)
		}
		switch {
		case !part.integer:
			o.key = append(append(o.key, field...), 0)
		case streaming.IsNull(field): // last, so that a generated id cannot take one that comes later
			o.key = binary.BigEndian.AppendUint64(o.key, math.MaxUint64)
		default:
			o.key = binary.BigEndian.AppendUint64(o.key, twosComplement(field)^part.signBit)
		}
	}
	return o.key
}

// twosComplement parses an encoded integer. It wraps around where the server will refuse the value.
func twosComplement(field []byte) uint64 {
	if field[0] == '-' {
		return -twosComplement(field[1:])
	}
	var n uint64
	for _, digit := range field {
		n = n*10 + uint64(digit-'0')
	}
	return n
}
