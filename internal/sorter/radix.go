package sorter

import "math/bits"

// An entry stands for the record at buf[at] while a bucket is sorted. Once it
// is sorted, word is repeated exactly if the key equals the one before it.
type entry struct {
	word uint64
	at   int
}

const (
	repeated       = 0xFF // no key has this word
	insertionLimit = 20
	maxDigitBits   = 12
)

// A radix sorts entries stably. It keeps its buffers from one bucket to the next.
type radix struct {
	spare  []entry
	digits []uint16
	counts []int // a stack with a frame for each level of recursion
	dense  dense
}

// sort orders entries whose keys agree in their first depth bytes and whose
// words are those at depth.
func (r *radix) sort(buf []byte, entries []entry, depth int) {
	r.spare = sized(r.spare, len(entries))
	r.digits = sized(r.digits, len(entries))
	r.sortKeys(buf, entries, depth)
}

func (r *radix) sortKeys(buf []byte, entries []entry, depth int) {
	for len(entries) > 1 {
		r.sortWords(entries)
		// The longest tie is left to this loop, which keeps the recursion shallow.
		var longest []entry
		for i := 0; i < len(entries); {
			word, end := entries[i].word, i+1
			for end < len(entries) && entries[end].word == word {
				end++
			}
			tie := entries[i:end]
			i = end
			if len(tie) == 1 {
				continue
			}
			if byte(word) != continues {
				for j := 1; j < len(tie); j++ {
					tie[j].word = repeated
				}
				continue
			}
			loadWords(buf, tie, depth+wordBytes)
			if len(tie) > len(longest) {
				tie, longest = longest, tie
			}
			r.sortKeys(buf, tie, depth+wordBytes)
		}
		entries, depth = longest, depth+wordBytes
	}
}

func loadWords(buf []byte, entries []entry, depth int) {
	for i := range entries {
		key, value, _ := locate(buf, entries[i].at)
		entries[i].word = wordAt(buf, key+depth, value)
	}
}

func (r *radix) sortWords(entries []entry) {
	if len(entries) <= insertionLimit {
		insertionSort(entries)
		return
	}
	var varying, descents uint64
	previous := entries[0].word
	for i := range entries {
		word := entries[i].word
		_, below := bits.Sub64(word, previous, 0)
		varying |= word ^ previous
		descents |= below
		previous = word
	}
	switch {
	case descents == 0:
	case len(entries) >= denseLimit && len(entries) < 1<<denseIndices && bits.OnesCount64(varying) > maxDigitBits:
		r.sortDense(entries)
	default:
		r.sortByTopDigit(entries, varying)
	}
}

func (r *radix) sortByTopDigit(entries []entry, varying uint64) {
	d, width := newDigit(varying, min(bits.Len(uint(len(entries)))+1, maxDigitBits))
	frame := len(r.counts)
	r.counts = append(r.counts, make([]int, 1<<width)...)
	counts := r.counts[frame:]
	digits, spare := r.digits[:len(entries)], r.spare[:len(entries)]
	d.count(entries, digits, counts)
	sum, largest := 0, 0
	for i, n := range counts {
		counts[i] = sum
		sum += n
		largest = max(largest, n)
	}
	for i, digit := range digits {
		spare[counts[digit]] = entries[i]
		counts[digit]++
	}
	copy(entries, spare)

	// Small buckets are finished together, by one insertion sort over each stretch of them.
	stretch, start := 0, 0
	if largest > insertionLimit {
		for _, end := range counts {
			if end-start > insertionLimit {
				insertionSort(entries[stretch:start])
				r.sortWords(entries[start:end])
				stretch = end
			}
			start = end
		}
	}
	insertionSort(entries[stretch:])
	r.counts = r.counts[:frame]
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e := entries[i]
		if entries[i-1].word <= e.word {
			continue
		}
		j := i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// A digit packs together the highest bits in which words differ. Text varies in
// few bits of each byte, so one pass covers three decimal digits rather than one.
type digit [4]struct {
	shift uint8
	mask  uint16
}

// newDigit picks at most limit of the varying bits and returns how many.
func newDigit(varying uint64, limit int) (d digit, width int) {
	for i := 0; i < len(d) && varying != 0 && width < limit; i++ {
		top := bits.Len64(varying)
		floor := (top - 1) &^ 7
		bottom := max(floor+bits.TrailingZeros64(varying>>floor), top-(limit-width))
		varying &= 1<<floor - 1
		for j := range i {
			d[j].mask <<= top - bottom
		}
		d[i].mask = 1<<(top-bottom) - 1
		d[i].shift = uint8(bottom)
		width += top - bottom
	}
	for i := range d {
		d[i].shift -= uint8(bits.TrailingZeros16(d[i].mask) & 15)
	}
	return d, width
}

func (d digit) count(entries []entry, digits []uint16, counts []int) {
	s0, s1, s2, s3 := d[0].shift&63, d[1].shift&63, d[2].shift&63, d[3].shift&63
	m0, m1, m2, m3 := d[0].mask, d[1].mask, d[2].mask, d[3].mask
	for i := range digits {
		w := entries[i].word
		digit := uint16(w>>s0)&m0 | uint16(w>>s1)&m1 | uint16(w>>s2)&m2 | uint16(w>>s3)&m3
		digits[i] = digit
		counts[digit]++
	}
}
