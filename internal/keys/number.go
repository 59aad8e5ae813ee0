package keys

import (
	"encoding/binary"
	"math/bits"
)

// A number's magnitude is coded in three parts, and complemented if the number
// is negative:
//
//	| codeZero + width | integer part, big-endian | tie-break |
//	| codeZero + width | integer part, big-endian | codeFraction | digit pairs |
//
// A pair of fraction digits is doubled, plus one if more pairs follow. So 300.25
// is 82 01 2c ff 32, and an integer below 2^48 fits the sorter's first 8 bytes.
// An integer part too long for 64 bits is codeHuge, a 4-byte count and its digits.
const (
	codeZero     = 0x80
	codeHuge     = codeZero + 9
	codeFraction = 0xff

	maxBinaryDigits = 19
)

func isDigit(c byte) bool { return c-'0' <= 9 }

// appendMagnitude codes the number at the start of field: an optional minus,
// digits and a fraction. first is the key's byte where the field starts, which
// Hadoop reads even if the field is empty.
func appendMagnitude(dst, field []byte, first byte) (code []byte, negative bool) {
	i := 0
	if negative = first == '-'; negative && len(field) > 0 {
		i++
	}
	for i < len(field) && field[i] == '0' {
		i++
	}
	start, integer := i, uint64(0)
	for ; i < len(field) && isDigit(field[i]); i++ {
		integer = 10*integer + uint64(field[i]-'0')
	}
	digits := field[start:i]
	dst = appendInteger(dst, integer, digits)

	if i < len(field) && field[i] == '.' {
		start, significant := i+1, i+1
		for i++; i < len(field) && isDigit(field[i]); i++ {
			if field[i] != '0' {
				significant = i + 1
			}
		}
		if significant > start {
			return appendFraction(dst, field[start:significant]), negative
		}
		// 5.0 ties with 5, however it is padded.
		if first != '-' && len(digits) > 0 {
			first = digits[0]
		}
		if len(digits) == 0 {
			first = '0'
		}
	}
	if len(digits) == 0 && (negative || first == '.') {
		negative, first = false, '0' // -0 ties with 0
	}
	if i < len(field) {
		first = field[i]
	}
	return append(dst, tieBreak(first)), negative
}

// tieBreak orders equal integers as KeyFieldBasedComparator happens to: by the
// signed byte after the digits or, without one, the field's first byte. So 007
// comes before 7, and words that all count as 0 go by their initials. A point
// never gets here in Hadoop, which frees a value for codeFraction.
func tieBreak(c byte) byte {
	if int8(c) > '.' {
		c--
	}
	return c ^ 0x80
}

func appendInteger(dst []byte, integer uint64, digits []byte) []byte {
	if len(digits) > maxBinaryDigits {
		dst = binary.BigEndian.AppendUint32(append(dst, codeHuge), uint32(len(digits)))
		return append(dst, digits...)
	}
	width := (bits.Len64(integer) + 7) / 8
	dst = binary.BigEndian.AppendUint64(append(dst, codeZero+byte(width)), integer<<(64-8*width))
	return dst[:len(dst)-8+width]
}

func appendFraction(dst, digits []byte) []byte {
	dst = append(dst, codeFraction)
	for ; len(digits) > 2; digits = digits[2:] {
		dst = append(dst, 2*(10*(digits[0]-'0')+digits[1]-'0')+1)
	}
	last := 10 * (digits[0] - '0')
	if len(digits) == 2 {
		last += digits[1] - '0'
	}
	return append(dst, 2*last)
}
