package keys

import (
	"bytes"
	"cmp"
	"math/big"
	"regexp"
)

// This file models KeyFieldBasedComparator the way it works: it takes two keys
// at a time and walks along both. It shares only the option parser with Order.

// modelStretch returns the offsets of a selector's first and last byte; the first is -1 if there is none.
func modelStretch(key, separator []byte, s selector) (first, last int) {
	var lengths []int
	rest := key
	for at := bytes.Index(rest, separator); at >= 0; at = bytes.Index(rest, separator) {
		lengths, rest = append(lengths, at), rest[at+1:]
	}
	lengths = append(lengths, len(rest))
	offsetOf := func(field int) (offset int) {
		for _, length := range lengths[:field-1] {
			offset += length + len(separator)
		}
		return offset
	}

	first, last = -1, len(key)-1
	if s.from.field <= len(lengths) && offsetOf(s.from.field)+s.from.char <= len(key) {
		first = offsetOf(s.from.field) + s.from.char - 1
	}
	if 0 < s.to.field && s.to.field <= len(lengths) {
		last = min(last, offsetOf(s.to.field)+cmp.Or(s.to.char, lengths[s.to.field-1])-1)
	}
	return first, last
}

// modelCompare also tells whether Hadoop's answer is one that a sort can rely on.
func modelCompare(a, b, separator []byte, selectors []selector) (order int, defined bool) {
	for _, s := range selectors {
		firstA, lastA := modelStretch(a, separator, s)
		firstB, lastB := modelStretch(b, separator, s)
		switch {
		case firstA < 0 && firstB < 0:
			return 0, false // each claims to be less than the other
		case firstA < 0 || firstB < 0:
			order = cmp.Compare(firstA, firstB)
		case s.numeric:
			x, y := modelNumber{a[firstA:max(firstA, lastA+1)], a[firstA]}, modelNumber{b[firstB:max(firstB, lastB+1)], b[firstB]}
			if order, defined = x.compare(y); !defined {
				return 0, false
			}
		case lastA < firstA || lastB < firstB:
			order = cmp.Compare(lastA-firstA, lastB-firstB)
		default:
			order = bytes.Compare(a[firstA:lastA+1], b[firstB:lastB+1])
		}
		if s.reverse {
			order = -order
		}
		if order != 0 {
			return order, true
		}
	}
	return 0, true
}

// A modelNumber is a field, and the byte at its start even if it is empty.
type modelNumber struct {
	field []byte
	first byte
}

var (
	leadingNumber = regexp.MustCompile(`^(-?)(\d*)(?:\.(\d*))?`)
	plainNumber   = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*)?$`)
)

// parse returns the exact value, and the byte that Hadoop has in hand when it runs out of digits.
func (n modelNumber) parse() (value *big.Rat, last int8, plainInteger bool) {
	match := leadingNumber.FindSubmatch(n.field)
	value, _ = new(big.Rat).SetString(string(match[1]) + "0" + string(match[2]) + "." + string(match[3]) + "0")
	last = int8(n.first)
	if len(match[0]) < len(n.field) {
		last = int8(n.field[len(match[0])])
	}
	return value, last, match[3] == nil && n.first != '.' && (n.first != '-' || value.Sign() != 0)
}

func (n modelNumber) compare(other modelNumber) (order int, defined bool) {
	x, lastX, integerX := n.parse()
	y, lastY, integerY := other.parse()
	switch {
	case x.Cmp(y) != 0:
		return x.Cmp(y), true
	case !integerX || !integerY:
		// Not transitive in general: 5.0 ties with both 05 and 5, which differ.
		return 0, plainNumber.Match(n.field) && plainNumber.Match(other.field)
	case x.Sign() < 0:
		return cmp.Compare(lastY, lastX), true
	default:
		return cmp.Compare(lastX, lastY), true
	}
}
