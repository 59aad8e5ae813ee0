package bulkload

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
)

const (
	// maxRowSize is the default of hbase.table.max.rowsize, beyond which a
	// server refuses to return a row.
	maxRowSize = 1 << 30
	// compactionSize is where a row first sheds its repeated cells, so that a
	// key on any number of lines takes little memory.
	compactionSize = 256 << 10
)

// A rowBuffer gathers the cells of one row, and puts them in order. It holds
// them packed, without the row key, which is also how they go through the sorter:
//
//	| type | timestamp XOR base | family | qualifier | value | tags |
//
// The timestamp is a uvarint, and so is the length before each of the rest.
type rowBuffer struct {
	// base is the usual timestamp, which then takes one byte.
	base int64
	// keepMarkers keeps a put and a delete marker of one column and time.
	// Otherwise the later replaces the earlier, as among puts.
	keepMarkers bool

	key       []byte
	packed    []byte
	compacted int // the size after the last compaction
	repeats   int64
	// lent is the row's latest cells, which are not packed yet.
	lent []hfile.Cell

	cells, unpacked []hfile.Cell // the first is lent or the second
	// order lists cells in HBase's order. It is tried on the next row too,
	// which usually has the same columns.
	order   []int32
	thinned bool // order leaves some of cells out
}

func (r *rowBuffer) reset(key []byte) {
	r.key, r.packed, r.compacted = append(r.key[:0], key...), r.packed[:0], 0
	r.lent = nil
}

// keep packs the cells that were lent.
func (r *rowBuffer) keep() error {
	for i := range r.lent {
		r.packed = r.pack(r.packed, &r.lent[i])
	}
	r.lent = nil
	return r.limit()
}

func (r *rowBuffer) pack(dst []byte, c *hfile.Cell) []byte {
	dst = binary.AppendUvarint(append(dst, byte(c.Type)), uint64(c.Timestamp^r.base))
	return packField(packField(packField(packField(dst, c.Family), c.Qualifier), c.Value), c.Tags)
}

func packField(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func unpackNumber(data []byte) (n uint64, rest []byte) {
	if data[0] < 0x80 {
		return uint64(data[0]), data[1:]
	}
	n, size := binary.Uvarint(data)
	return n, data[size:]
}

func unpackField(data []byte) (field, rest []byte) {
	length, rest := unpackNumber(data)
	return rest[:length], rest[length:]
}

func (r *rowBuffer) unpack() {
	r.unpacked = r.unpacked[:0]
	for data := r.packed; len(data) > 0; {
		r.unpacked = slices.Grow(r.unpacked, 1)[:len(r.unpacked)+1]
		c := &r.unpacked[len(r.unpacked)-1]
		c.Row, c.Type = r.key, hfile.Type(data[0])
		var timestamp uint64
		timestamp, data = unpackNumber(data[1:])
		c.Timestamp = int64(timestamp) ^ r.base
		c.Family, data = unpackField(data)
		c.Qualifier, data = unpackField(data)
		c.Value, data = unpackField(data)
		c.Tags, data = unpackField(data)
	}
}

// arrange sets cells and order, for a row that is all lent or all packed. Of
// cells with one key it keeps the last.
func (r *rowBuffer) arrange() {
	if r.cells = r.lent; r.lent == nil {
		r.unpack()
		r.cells = r.unpacked
	}
	if r.orderFits() {
		return
	}
	r.order = r.order[:0]
	for i := len(r.cells) - 1; i >= 0; i-- {
		r.order = append(r.order, int32(i))
	}
	slices.SortStableFunc(r.order, r.compare)
	r.order = slices.CompactFunc(r.order, func(a, b int32) bool { return r.compare(a, b) == 0 })
	r.repeats += int64(len(r.cells) - len(r.order))
	r.thinned = len(r.order) < len(r.cells)
}

func (r *rowBuffer) orderFits() bool {
	if len(r.order) != len(r.cells) || r.thinned {
		return false
	}
	for i := 1; i < len(r.order); i++ {
		if r.compare(r.order[i-1], r.order[i]) >= 0 {
			return false
		}
	}
	return true
}

// compare is hfile.Compare within a row.
func (r *rowBuffer) compare(i, j int32) int {
	a, b := &r.cells[i], &r.cells[j]
	if !bytes.Equal(a.Family, b.Family) {
		return bytes.Compare(a.Family, b.Family)
	}
	if order := bytes.Compare(a.Qualifier, b.Qualifier); order != 0 {
		return order
	}
	if a.Timestamp == b.Timestamp && !r.keepMarkers {
		return 0
	}
	return hfile.Compare(a, b)
}

// limit is called as the row grows.
func (r *rowBuffer) limit() error {
	if len(r.packed) < max(compactionSize, 2*r.compacted) {
		return nil
	}
	r.arrange()
	var packed []byte
	for _, i := range r.order {
		packed = r.pack(packed, &r.cells[i])
	}
	if r.packed, r.compacted = packed, len(packed); len(packed) > maxRowSize {
		return fmt.Errorf("row %.100s holds more than %d GiB, which is more than HBase will return: spread it over several rows", hbase.Printable(r.key), maxRowSize>>30)
	}
	return nil
}
