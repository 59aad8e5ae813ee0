package record

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const signBit = 1 << 63

// AppendInteger appends the datum for n, which is the same for every integer type.
func AppendInteger(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^signBit)
}

// Integer returns the number in a datum of any integer type.
func Integer(datum []byte) int64 { return int64(binary.BigEndian.Uint64(datum) ^ signBit) }

// appendFloat appends the datum for a Float or a Double.
func appendFloat(dst []byte, f float64) []byte {
	u := math.Float64bits(f)
	if u&signBit != 0 {
		return binary.BigEndian.AppendUint64(dst, ^u)
	}
	return binary.BigEndian.AppendUint64(dst, u|signBit)
}

func floatOf(datum []byte) float64 {
	u := binary.BigEndian.Uint64(datum)
	if u&signBit == 0 {
		return math.Float64frombits(^u)
	}
	return math.Float64frombits(u ^ signBit)
}

// floatBits returns the IEEE 754 bits of a Float or a Double, at the type's own width.
func (t Type) floatBits(datum []byte) uint64 {
	if t == Float {
		return uint64(math.Float32bits(float32(floatOf(datum))))
	}
	return math.Float64bits(floatOf(datum))
}

// AppendVInt appends n in Hadoop's variable-length encoding (WritableUtils.writeVLong).
// A number from -112 to 127 is one byte. Otherwise the first byte gives the sign and the
// count of big-endian bytes that follow, and a negative number is complemented.
func AppendVInt(dst []byte, n int64) []byte {
	if -112 <= n && n <= 127 {
		return append(dst, byte(n))
	}
	first := -112
	if n < 0 {
		n, first = ^n, -120
	}
	width := (bits.Len64(uint64(n)) + 7) / 8
	return appendBigEndian(append(dst, byte(first-width)), uint64(n), width)
}

// VIntSize returns the length of the variable-length number that starts with first.
func VIntSize(first byte) int {
	switch b := int(int8(first)); {
	case b >= -112:
		return 1
	case b >= -120:
		return -111 - b
	default:
		return -119 - b
	}
}

// ReadVInt decodes the number at the start of b and returns it with its length,
// which is 0 if b is too short.
func ReadVInt(b []byte) (n int64, size int) {
	if len(b) == 0 || len(b) < VIntSize(b[0]) {
		return 0, 0
	}
	size = VIntSize(b[0])
	if size == 1 {
		return int64(int8(b[0])), 1
	}
	n = int64(bigEndian(b[1:size]))
	if int8(b[0]) < -120 {
		n = ^n
	}
	return n, size
}

func appendBigEndian(dst []byte, u uint64, width int) []byte {
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(u>>shift))
	}
	return dst
}

func bigEndian(b []byte) (u uint64) {
	for _, c := range b {
		u = u<<8 | uint64(c)
	}
	return u
}
