package sorter

import "math/bits"

const (
	// denseLimit is the number of entries from which the tables of a dense sort pay off.
	denseLimit   = 1024
	densePasses  = 3
	denseBits    = 11
	denseIndices = 64 - densePasses*denseBits
)

// A dense sort suits many words of text, which use few of the values of each
// byte. It numbers the values that occur, which makes each word a small number
// in a mixed radix, and sorts those from the lowest digit up with no branch
// that depends on the data.
type dense struct {
	weights     [8][256]uint64
	counts      [densePasses][1 << denseBits]uint32
	codes, next []uint64 // a word's number above its entry's index
}

// sortDense leaves entries in the order of their words.
func (r *radix) sortDense(entries []entry) {
	d := &r.dense
	d.codes, d.next = sized(d.codes, len(entries)), sized(d.next, len(entries))
	width := d.weigh(entries)
	dropped := max(0, width-densePasses*denseBits)
	d.encode(entries, dropped)
	for pass := 0; pass*denseBits < width-dropped; pass++ {
		d.scatter(pass)
	}
	spare := r.spare[:len(entries)]
	for i, code := range d.codes {
		spare[i] = entries[code&(1<<denseIndices-1)]
	}
	copy(entries, spare)
	if dropped == 0 {
		return
	}

	// Words that differ only in the dropped bits are not in order yet. Long runs of them are rare.
	same := func(i, j int) bool { return d.codes[i]>>denseIndices == d.codes[j]>>denseIndices }
	var runs [][]entry
	for i := 0; i+insertionLimit < len(entries); i += insertionLimit {
		if same(i, i+insertionLimit) {
			start := i
			for ; start > 0 && same(start-1, i); start-- {
			}
			for ; i < len(entries) && same(start, i); i++ {
			}
			runs = append(runs, entries[start:i])
			i -= insertionLimit
		}
	}
	for _, run := range runs {
		r.sortWords(run)
	}
	insertionSort(entries)
}

// weigh gives each value of each byte its share of a word's number, and returns the numbers' width.
func (d *dense) weigh(entries []entry) (width int) {
	var seen [8][256]bool
	for i := range entries {
		w := entries[i].word
		seen[0][byte(w)], seen[1][byte(w>>8)], seen[2][byte(w>>16)], seen[3][byte(w>>24)] = true, true, true, true
		seen[4][byte(w>>32)], seen[5][byte(w>>40)], seen[6][byte(w>>48)], seen[7][byte(w>>56)] = true, true, true, true
	}
	unit := uint64(1) // It cannot overflow: the lowest byte has only nine values.
	for place := range seen {
		var weight uint64
		for value, occurs := range &seen[place] {
			if occurs {
				d.weights[place][value] = weight
				weight += unit
			}
		}
		unit = weight
	}
	return bits.Len64(unit - 1)
}

func (d *dense) encode(entries []entry, dropped int) {
	const mask = 1<<denseBits - 1
	clear(d.counts[:])
	codes, t := d.codes[:len(entries)], &d.weights
	for i := range entries {
		w := entries[i].word
		number := t[0][byte(w)] + t[1][byte(w>>8)] + t[2][byte(w>>16)] + t[3][byte(w>>24)] +
			t[4][byte(w>>32)] + t[5][byte(w>>40)] + t[6][byte(w>>48)] + t[7][byte(w>>56)]
		number >>= dropped & 63
		codes[i] = number<<denseIndices | uint64(i)
		d.counts[0][number&mask]++
		d.counts[1][number>>denseBits&mask]++
		d.counts[2][number>>(2*denseBits)&mask]++
	}
}

func (d *dense) scatter(pass int) {
	starts, sum := &d.counts[pass], uint32(0)
	for i, n := range starts {
		starts[i] = sum
		sum += n
	}
	shift, next := (denseIndices+pass*denseBits)&63, d.next
	for _, code := range d.codes {
		start := &starts[code>>shift&(1<<denseBits-1)]
		next[*start] = code
		*start++
	}
	d.codes, d.next = d.next, d.codes
}
