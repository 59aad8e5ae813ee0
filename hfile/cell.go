package hfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// HBase's limits on the parts of a key, set by the widths of their lengths.
const (
	MaxRowLength    = math.MaxInt16
	MaxFamilyLength = math.MaxInt8
)

// keyOverhead is what a key holds besides its row, family and qualifier: two
// lengths, the timestamp and the type.
const keyOverhead = 2 + 1 + 8 + 1

// ErrCorrupt marks bytes that do not follow the format, as opposed to a
// failure to read them.
var ErrCorrupt = errors.New("corrupt data")

// A Type tells whether a cell stores a value or hides others.
type Type byte

// The types of cell, with the codes of HBase's KeyValue.Type.
const (
	Put                 Type = 4
	Delete              Type = 8  // one version of a column
	DeleteFamilyVersion Type = 10 // one version of every column of a family
	DeleteColumn        Type = 12 // a column, up to the timestamp
	DeleteFamily        Type = 14 // a family, up to the timestamp
)

// String returns HBase's name for the type.
func (t Type) String() string {
	switch t {
	case Put:
		return "Put"
	case Delete:
		return "Delete"
	case DeleteFamilyVersion:
		return "DeleteFamilyVersion"
	case DeleteColumn:
		return "DeleteColumn"
	case DeleteFamily:
		return "DeleteFamily"
	}
	return fmt.Sprintf("Type(%d)", byte(t))
}

// A Cell is one version of one column of one row. It does not own its slices:
// those of a decoded cell point into the bytes that it was decoded from.
type Cell struct {
	Row       []byte
	Family    []byte
	Qualifier []byte
	Timestamp int64 // milliseconds since 1970, by convention
	Type      Type
	Value     []byte

	// Tags holds the cell's own time to live, visibility labels and the like,
	// as HBase serialises them. They exist in files only.
	Tags []byte
}

// Compare orders cells as HBase does: by row, family and qualifier, each as
// unsigned bytes, then newest first, then deletes before puts. Values play no
// part.
func Compare(a, b *Cell) int {
	if order := bytes.Compare(a.Row, b.Row); order != 0 {
		return order
	}
	if order := bytes.Compare(a.Family, b.Family); order != 0 {
		return order
	}
	return compareWithinRow(a, b)
}

// compareWithinRow orders two cells of one row and family.
func compareWithinRow(a, b *Cell) int {
	if order := bytes.Compare(a.Qualifier, b.Qualifier); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.Timestamp, a.Timestamp), cmp.Compare(b.Type, a.Type))
}

// String shows the cell's key as row/family:qualifier/timestamp/type.
func (c *Cell) String() string {
	return fmt.Sprintf("%q/%q:%q/%d/%s", c.Row, c.Family, c.Qualifier, c.Timestamp, c.Type)
}

// KeyLength returns the number of bytes that AppendKey appends.
func (c *Cell) KeyLength() int {
	return keyOverhead + len(c.Row) + len(c.Family) + len(c.Qualifier)
}

// KeyValueLength returns the number of bytes that AppendKeyValue appends.
func (c *Cell) KeyValueLength() int {
	return 4 + 4 + c.KeyLength() + len(c.Value)
}

// AppendKey appends the cell's key, as indexes hold it. The row and the family
// must be within [MaxRowLength] and [MaxFamilyLength].
func (c *Cell) AppendKey(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(c.Row)))
	dst = append(dst, c.Row...)
	dst = append(dst, byte(len(c.Family)))
	dst = append(dst, c.Family...)
	dst = append(dst, c.Qualifier...)
	dst = binary.BigEndian.AppendUint64(dst, uint64(c.Timestamp))
	return append(dst, byte(c.Type))
}

// AppendKeyValue appends the cell in HBase's KeyValue encoding, which serves
// both files and RPC: the key's length, the value's length, the key and the
// value. Tags are left out.
func (c *Cell) AppendKeyValue(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint64(dst, uint64(c.KeyLength())<<32|uint64(len(c.Value)))
	return append(c.AppendKey(dst), c.Value...)
}

// DecodeKey sets everything but Value and Tags from an encoded key. The error
// wraps [ErrCorrupt].
func (c *Cell) DecodeKey(key []byte) error {
	if len(key) < keyOverhead {
		return corruptf("a key of %d bytes is too short", len(key))
	}
	names, suffix := key[:len(key)-9], key[len(key)-9:]
	rowEnd := 2 + int(binary.BigEndian.Uint16(names))
	if rowEnd >= len(names) {
		return corruptf("a row of %d bytes overruns its key of %d", rowEnd-2, len(key))
	}
	familyEnd := rowEnd + 1 + int(names[rowEnd])
	if familyEnd > len(names) {
		return corruptf("a family of %d bytes overruns its key of %d", names[rowEnd], len(key))
	}
	c.Row, c.Family, c.Qualifier = names[2:rowEnd], names[rowEnd+1:familyEnd], names[familyEnd:]
	c.Timestamp, c.Type = int64(binary.BigEndian.Uint64(suffix)), Type(suffix[8])
	return nil
}

// DecodeKeyValue sets the cell from the KeyValue at the start of data, without
// copying, and returns what follows it. The error wraps [ErrCorrupt].
func (c *Cell) DecodeKeyValue(data []byte) (rest []byte, err error) {
	if len(data) < 8 {
		return nil, corruptf("a cell is cut off after %d bytes", len(data))
	}
	keyEnd := 8 + int64(binary.BigEndian.Uint32(data))
	end := keyEnd + int64(binary.BigEndian.Uint32(data[4:]))
	if end > int64(len(data)) {
		return nil, corruptf("a cell of %d bytes is cut off after %d", end, len(data))
	}
	c.Value, c.Tags = data[keyEnd:end], nil
	return data[end:], c.DecodeKey(data[8:keyEnd])
}

func corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}
