package record

import (
	"encoding/binary"
	"fmt"
	"math"
)

// widths gives the serialised length of the types that have a fixed one.
var widths = [len(classes)]int{Bool: 1, Byte: 1, Short: 2, Int: 4, Long: 8, Float: 4, Double: 8}

// AppendWritable appends the datum as its Java class serialises it.
func (t Type) AppendWritable(dst, datum []byte) []byte {
	switch t {
	case Text:
		return append(AppendVInt(dst, int64(len(datum))), datum...)
	case Bytes, TypedBytes:
		return append(binary.BigEndian.AppendUint32(dst, uint32(len(datum))), datum...)
	case Null, Bool:
		return append(dst, datum...)
	case VInt, VLong:
		return AppendVInt(dst, Integer(datum))
	case Float, Double:
		return appendBigEndian(dst, t.floatBits(datum), widths[t])
	default:
		return appendBigEndian(dst, uint64(Integer(datum)), widths[t])
	}
}

// A Scratch holds a decoded number.
type Scratch [8]byte

// FromWritable is the reverse of AppendWritable; b must be exactly one serialised
// value. The datum is part of b or, for a number, of scratch.
func (t Type) FromWritable(scratch *Scratch, b []byte) ([]byte, error) {
	switch t {
	case Text:
		if n, size := ReadVInt(b); size > 0 && n == int64(len(b)-size) {
			return b[size:], nil
		}
	case Bytes, TypedBytes:
		if len(b) >= 4 && int64(binary.BigEndian.Uint32(b)) == int64(len(b)-4) {
			return b[4:], nil
		}
	case VInt, VLong:
		if n, size := ReadVInt(b); size > 0 && size == len(b) {
			return AppendInteger(scratch[:0], n), nil
		}
	default:
		if len(b) == widths[t] {
			return t.fromFixed(scratch[:0], b), nil
		}
	}
	return nil, fmt.Errorf("%d bytes are not a serialised %s", len(b), t)
}

func (t Type) fromFixed(dst, b []byte) []byte {
	u := bigEndian(b)
	switch t {
	case Null:
		return dst
	case Bool:
		return append(dst, min(b[0], 1))
	case Float:
		return appendFloat(dst, float64(math.Float32frombits(uint32(u))))
	case Double:
		return appendFloat(dst, math.Float64frombits(u))
	default:
		unused := 64 - 8*len(b)
		return AppendInteger(dst, int64(u<<unused)>>unused)
	}
}
