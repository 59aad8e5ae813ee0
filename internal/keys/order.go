package keys

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

// An Order is a key comparator in a form that a byte sorter can use. The nil
// Order stands for plain byte order. It is safe for concurrent use.
type Order []selector

// NewOrder returns the order in which the job sorts its keys.
func NewOrder(job *jobconf.Job) (Order, error) {
	switch class := strings.TrimSpace(job.Conf.Get(jobconf.Comparator, "")); class {
	case "", "org.apache.hadoop.io.Text$Comparator":
		return nil, nil
	case jobconf.KeyFieldComparator, jobconf.NewKeyFieldComparator:
		fields := hadoopSplitter(job.Conf.Get(jobconf.KeyFieldSeparator, "\t"))
		order, err := newOrder(job.Conf.Get(jobconf.ComparatorOptions, ""), fields)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", jobconf.ComparatorOptions, err)
		}
		return order, nil
	default:
		return nil, jobconf.UnknownClass(jobconf.Comparator, class, jobconf.KeyFieldComparator)
	}
}

// NewFieldOrder returns the order for options such as "-k1,1 -k2,2nr". The
// separator is a tab if empty. Unlike in a job, it may be of any length
// without shifting the fields, and spaces before a number are skipped.
func NewFieldOrder(options, separator string) (Order, error) {
	separator = cmp.Or(separator, "\t")
	order, err := newOrder(options, splitter{[]byte(separator), len(separator)})
	for i := range order {
		order[i].padded = true
	}
	return order, err
}

func newOrder(options string, fields splitter) (Order, error) {
	selectors, err := parseSelectors(options, fields)
	if len(selectors) == 0 {
		return nil, err
	}
	if s := selectors[0]; s.from == (position{1, 1}) && s.to.field == 0 && !s.numeric && !s.reverse {
		return nil, nil // keys that tie on all their bytes tie on any later selector
	}
	return selectors, nil
}

// Append appends the sort key for key: bytes whose byte order is the order of
// the keys, and which are equal where the keys tie.
//
// It is one code for each selector. No code is a prefix of another, so a
// reversed selector only has to complement its bytes.
func (o Order) Append(dst, key []byte) []byte {
	if o == nil {
		return append(dst, key...)
	}
	for i := range o {
		s := &o[i]
		mark, invert := len(dst), s.reverse
		switch start, end, ok := s.locate(key); {
		case !ok:
			dst = append(dst, codeAbsent, 0)
		case s.numeric:
			for s.padded && start+1 < end && key[start] == ' ' {
				start++
			}
			var negative bool
			dst, negative = appendMagnitude(dst, key[start:max(start, end)], key[start])
			invert = invert != negative
		case end < start:
			// Hadoop compares such stretches by their negative lengths.
			dst = binary.BigEndian.AppendUint32(append(dst, codeAbsent, 1), uint32(end-start))
		default:
			dst = appendText(dst, key[start:end])
		}
		if invert {
			complement(dst[mark:])
		}
	}
	return dst
}

// Text is coded as itself and codeEnd, with codeEscape before each byte that
// would be taken for a code. "ox" is 6f 78 01.
const (
	codeAbsent = iota
	codeEnd
	codeEscape
)

func appendText(dst, text []byte) []byte {
	if len(text) >= 8 && !needsEscapes(text) {
		return append(append(dst, text...), codeEnd)
	}
	for _, c := range text {
		if c <= codeEscape {
			dst = append(dst, codeEscape)
		}
		dst = append(dst, c)
	}
	return append(dst, codeEnd)
}

// needsEscapes looks through 8 or more bytes, a word at a time, for one that is at most codeEscape.
func needsEscapes(text []byte) bool {
	const everyByte = 0x0101010101010101
	var borrows uint64
	for i := 0; i < len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[min(i, len(text)-8):])
		borrows |= (word - everyByte*(codeEscape+1)) &^ word
	}
	return borrows&(everyByte*0x80) != 0
}

func complement(b []byte) {
	for ; len(b) >= 8; b = b[8:] {
		binary.LittleEndian.PutUint64(b, ^binary.LittleEndian.Uint64(b))
	}
	for i := range b {
		b[i] = ^b[i]
	}
}
