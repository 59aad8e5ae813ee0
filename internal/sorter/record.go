package sorter

import (
	"encoding/binary"
	"math"
)

// In memory and on disk a record is a header, its key and its value. The key
// starts with the record's partition, big-endian, in 0, 1 or 2 bytes, so that
// one order serves all partitions. Long lengths are little-endian.
//
//	| key length: 1 | value length: 1 | key | value |         key under 255 bytes, value under 256
//	| FF | key length: 4 | value length: 4 | key | value |    otherwise
//
// With one partition, the pair ("ox", "7") is 02 01 6f 78 37.
const (
	shortHeader = 2
	longHeader  = 9
	longMark    = 0xFF

	maxRecord = math.MaxInt32

	// slack is the spare capacity after every buffer of records. It lets a short
	// record move, and a word load, in fixed-size steps that overrun its end.
	slack = 32
)

// locate finds the record that starts at buf[at]: its key is buf[key:value]
// and its value buf[value:end].
func locate(buf []byte, at int) (key, value, end int) {
	if n := buf[at]; n != longMark {
		key = at + shortHeader
		value = key + int(n)
		return key, value, value + int(buf[at+1])
	}
	lengths := binary.LittleEndian.Uint64(buf[at+1:])
	key = at + longHeader
	value = key + int(uint32(lengths))
	return key, value, value + int(lengths>>32)
}

// move copies src[from:from+n] to dst[to:]. It may touch slack bytes past both.
func move(dst []byte, to int, src []byte, from, n int) {
	if n <= slack {
		*(*[slack]byte)(dst[to : to+slack]) = *(*[slack]byte)(src[from : from+slack])
		return
	}
	copy(dst[to:to+n], src[from:from+n])
}

const cacheLine = 64

// fetch brings buf into the processor's cache. Its loads all wait for memory at
// once, whereas a walk from one record's length to the next waits for each in turn.
//
//go:noinline
func fetch(buf []byte) (sum byte) {
	for i := 0; i < len(buf); i += cacheLine {
		sum += buf[i]
	}
	return sum
}

// A word is a key's next wordBytes bytes, padded with zeros, and then the
// number of bytes that the key has left, at most continues. Words compare as
// their keys do, and keys with equal words are equal unless the words continue.
const (
	wordBytes = 7
	continues = wordBytes + 1
)

var wordMasks = [16]uint64{
	0, 0xFF << 56, 0xFFFF << 48, 0xFFFFFF << 40, 0xFFFFFFFF << 32,
	0xFFFFFFFFFF << 24, 0xFFFFFFFFFFFF << 16, 0xFFFFFFFFFFFFFF << 8, 0xFFFFFFFFFFFFFF << 8,
}

// wordAt returns the word of the key remainder buf[from:to].
func wordAt(buf []byte, from, to int) uint64 {
	over := to - from - continues
	left := continues + over&(over>>63) // min without a branch: lengths are unpredictable
	return binary.BigEndian.Uint64(buf[from:from+8])&wordMasks[left&15] | uint64(left)
}

func commonPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// sized returns buf with length n and slack, dropping its content if it must grow.
func sized[T any](buf []T, n int) []T {
	if cap(buf) < n+slack {
		return make([]T, n, n+n/8+slack)
	}
	return buf[:n]
}
