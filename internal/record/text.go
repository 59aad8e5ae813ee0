package record

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
)

// AppendText appends what the datum's toString gives in Java. Text is appended
// as it is, valid UTF-8 or not. Malformed TypedBytes are shown like Bytes.
func (t Type) AppendText(dst, datum []byte) []byte {
	switch t {
	case Text:
		return append(dst, datum...)
	case Bytes:
		return appendSpacedHex(dst, datum)
	case TypedBytes:
		if text, rest, ok := appendTypedText(dst, datum, 0); ok && len(rest) == 0 {
			return text
		}
		return appendSpacedHex(dst, datum)
	case Null:
		return append(dst, "(null)"...)
	case Bool:
		return strconv.AppendBool(dst, datum[0] != 0)
	case Float, Double:
		return AppendJavaFloat(dst, floatOf(datum), 8*widths[t])
	default:
		return strconv.AppendInt(dst, Integer(datum), 10)
	}
}

func appendSpacedHex(dst, b []byte) []byte {
	for i := range b {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = hex.AppendEncode(dst, b[i:i+1])
	}
	return dst
}

// AppendJavaFloat appends f as Java's Double.toString does (Float.toString if
// bitSize is 32): 3.0, 0.001, 1.0E7, -Infinity.
func AppendJavaFloat(dst []byte, f float64, bitSize int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	format := byte('e')
	if size := math.Abs(f); size == 0 || 1e-3 <= size && size < 1e7 {
		format = 'f'
	}
	var buf [32]byte
	digits, exponent, scientific := bytes.Cut(strconv.AppendFloat(buf[:0], f, format, -1, bitSize), []byte("e"))
	dst = append(dst, digits...)
	if bytes.IndexByte(digits, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	if !scientific {
		return dst
	}
	dst = append(dst, 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}
