package main

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"
	"unicode/utf8"
)

const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~"

// appendRandom appends n characters, each one of 64.
func appendRandom(dst []byte, n int, random *rand.Rand) []byte {
	for ; n > 0; n -= 10 {
		for i, word := 0, random.Uint64(); i < min(n, 10); i, word = i+1, word>>6 {
			dst = append(dst, alphabet[word&63])
		}
	}
	return dst
}

// zipf returns a number below n, with a chance that falls as 1/rank.
func zipf(n int, random *rand.Rand) int {
	return int(math.Exp(random.Float64()*math.Log(float64(n+1)))) - 1
}

// shuffled returns the place of i in a fixed permutation of the numbers below n.
func shuffled(i, n int) int {
	width := max(bits.Len(uint(n-1)), 2)
	for x := uint64(i); ; {
		// Each step is a bijection on width bits; walking on skips values past n.
		for range 3 {
			x = (x*0x9e3779b97f4a7c15 + 1) & (1<<width - 1)
			x ^= x >> (width / 2)
		}
		if x < uint64(n) {
			return int(x)
		}
	}
}

// No syllable starts another, so each number has a name of its own.
var syllables = strings.Fields(`al an ar ba be bo ca ce cla da de do el em er fa fi fre ga gi gre ha he ho
	il in is ja je jo ka ki la le li lu ma mi mo na ni no ol or pa pe ra ri ro sa se sha ta the to ul va vi wen xi ya yu za zo`)

// appendName appends a pronounceable name of at least two syllables.
func appendName(dst []byte, id int) []byte {
	start := len(dst)
	for i := 0; i < 2 || id > 0; i, id = i+1, id/len(syllables) {
		dst = append(dst, syllables[id%len(syllables)]...)
	}
	dst[start] -= 'a' - 'A'
	return dst
}

// records are lines of the given size, with a random ten-character key.
func records(size int) Generator {
	return func(dst []byte, _ int, random *rand.Rand) []byte {
		return appendRandom(append(appendRandom(dst, 10, random), '\t'), size-12, random)
	}
}

// orderedRecords are 100-byte lines whose keys go up or down by step.
func orderedRecords(first, step int) Generator {
	return func(dst []byte, i int, random *rand.Rand) []byte {
		return appendRandom(append(strconv.AppendInt(dst, int64(first+i*step), 10), '\t'), 88, random)
	}
}

// family gives half of a population two parents each, in no order, so that the
// self-join has about as many rows as the input.
func family(rows int) Generator {
	return func(dst []byte, i int, random *rand.Rand) []byte {
		return appendName(append(appendName(dst, shuffled(i, rows)&^1), '\t'), random.IntN(rows))
	}
}

// members live in 10,000 cities of very different sizes, and one in 50 in none.
func members(dst []byte, i int, random *rand.Rand) []byte {
	dst = append(strconv.AppendInt(append(dst, "member"...), int64(i), 10), '\t')
	if random.IntN(50) == 0 {
		return append(dst, `\N`...)
	}
	return appendName(dst, 5000+zipf(10_000, random))
}

func skewedCounts(dst []byte, _ int, random *rand.Rand) []byte {
	return append(appendName(dst, 5000+zipf(1_000_000, random)), "\t1"...)
}

func urls(dst []byte, i int, random *rand.Rand) []byte {
	dst = appendName(append(dst, "https://www.example.com/catalogue/products/"...), zipf(30, random))
	dst = appendName(append(dst, "/reviews/"...), random.IntN(1000))
	dst = strconv.AppendInt(append(dst, "/index.html?page="...), random.Int64N(1_000_000), 10)
	return strconv.AppendInt(append(dst, '\t'), int64(i), 10)
}

func scores(dst []byte, i int, random *rand.Rand) []byte {
	dst = strconv.AppendInt(append(appendName(dst, i), '\t'), random.Int64N(100_000_000)-1_000_000, 10)
	return appendRandom(append(dst, '\t'), 20, random)
}

func chinese(dst []byte, _ int, random *rand.Rand) []byte {
	for i := range 21 {
		if dst = utf8.AppendRune(dst, rune(0x4E00+zipf(3000, random))); i == 4 {
			dst = append(dst, '\t')
		}
	}
	return dst
}

func sentences(dst []byte, _ int, random *rand.Rand) []byte {
	for range 9 {
		dst = append(appendName(dst, zipf(100_000, random)), ' ')
	}
	return appendName(dst, zipf(100_000, random))
}
