package importtsv

import "github.com/riffle-mr/riffle/streaming"

// A shuffle sorts lines, so a key in it can hold no tab or line end; and the
// row format's escapes would change its order. So in the shuffle each byte
// below 0x10 is written as two, and every other stands for itself:
//
//	00 -> 0F '@'    09 -> 0F 'I'    0F -> 0F 'O'
//
// Keys compare as their rows do, and printable text is unchanged.
const (
	keyEscape = 0x0F
	keyShift  = '@'

	// TimeMark stands between a key and the timestamp of one version. It sorts
	// below every byte of a key, so that a row's versions stay together.
	TimeMark = keyEscape - 1
)

// AppendKey appends a row key, or a boundary between regions, as the shuffle spells it.
func AppendKey(dst, row []byte) []byte {
	for _, b := range row {
		if b <= keyEscape {
			dst, b = append(dst, keyEscape), b+keyShift
		}
		dst = append(dst, b)
	}
	return dst
}

// AppendKeyAsField appends the row key that AppendKey spelt, as a field of a row.
func AppendKeyAsField(dst, key []byte) []byte {
	start := 0
	for i := 0; i < len(key)-1; i++ {
		if key[i] == keyEscape {
			dst = streaming.AppendField(streaming.AppendField(dst, key[start:i]), []byte{key[i+1] - keyShift})
			start = i + 2
			i++
		}
	}
	return streaming.AppendField(dst, key[start:])
}
