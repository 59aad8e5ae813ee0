package codec

import (
	"encoding/binary"
	"math/bits"

	"github.com/anchore/go-lzo"
)

// An LZO1X block alternates runs of literals with matches. These are the forms
// that we write, where L is a length, D a distance, and SS the length of a
// following run of at most three literals:
//
//	0000LLLL                       a run of 4 or more literals
//	LLLDDDSS DDDDDDDD              a match of up to 8 bytes, within 2 KiB
//	001LLLLL DDDDDDSS DDDDDDDD     a match within 16 KiB
//	0001DLLL DDDDDDSS DDDDDDDD     a match within 48 KiB; 11 00 00 ends the block
//
// A length too large for its bits is written as zero and continued in further bytes.
const (
	lzoNear   = 2 << 10
	lzoMiddle = 16 << 10
	lzoFar    = 48<<10 - 1

	lzoMinMatch = 4
	lzoHashBits = 13
)

func decodeLZO(src, dst []byte) (int, error) { return lzo.Decompress(src, dst) }

// appendLZO compresses greedily, with one candidate for each hash of four bytes.
func appendLZO(dst, src []byte) []byte {
	var seen [1 << lzoHashBits]int32
	pending := 0 // the first byte that is not yet written
	for at := 1; at+lzoMinMatch <= len(src); {
		word := binary.LittleEndian.Uint32(src[at:])
		slot := &seen[word*0x9e3779b1>>(32-lzoHashBits)]
		from := int(*slot)
		*slot = int32(at)
		if at-from > lzoFar || binary.LittleEndian.Uint32(src[from:]) != word {
			at += 1 + (at-pending)>>5 // Hurry through data that does not compress.
			continue
		}
		length := lzoMinMatch + commonPrefix(src[at+lzoMinMatch:], src[from+lzoMinMatch:])
		dst = appendLZOLiterals(dst, src[pending:at], pending == 0)
		dst = appendLZOMatch(dst, length, at-from)
		at += length
		pending = at
	}
	return append(appendLZOLiterals(dst, src[pending:], pending == 0), 0x11, 0, 0)
}

// commonPrefix requires b to be no shorter than a.
func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func appendLZOLiterals(dst, literals []byte, first bool) []byte {
	switch n := len(literals); {
	case n == 0:
	case first && n <= 238: // A block's first byte has a form of its own.
		dst = append(dst, byte(17+n))
	case n <= 3:
		dst[len(dst)-2] |= byte(n)
	default:
		dst = appendLZOLength(dst, 0, n-3, 15)
	}
	return append(dst, literals...)
}

func appendLZOMatch(dst []byte, length, distance int) []byte {
	switch {
	case length <= 8 && distance <= lzoNear:
		distance--
		return append(dst, byte((length-1)<<5|distance&7<<2), byte(distance>>3))
	case distance <= lzoMiddle:
		distance--
		dst = appendLZOLength(dst, 0x20, length-2, 31)
	default:
		distance -= lzoMiddle
		dst = appendLZOLength(dst, 0x10|byte(distance>>11&8), length-2, 7)
	}
	return append(dst, byte(distance<<2), byte(distance>>6))
}

func appendLZOLength(dst []byte, code byte, n, limit int) []byte {
	if n <= limit {
		return append(dst, code|byte(n))
	}
	dst = append(dst, code)
	for n -= limit; n > 255; n -= 255 {
		dst = append(dst, 0)
	}
	return append(dst, byte(n))
}
