package builtin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/record"
)

// longFold is LongValueSum, which wraps around, LongValueMax and LongValueMin.
type longFold struct {
	fold   func(a, b int64) int64
	result int64
	seen   bool
}

func (f *longFold) reset() { f.seen = false }

func (f *longFold) add(value []byte) error {
	n, err := parseLong(value)
	if f.seen {
		n = f.fold(f.result, n)
	}
	f.result, f.seen = n, true
	return err
}

func (f *longFold) appendResult(dst []byte) []byte { return strconv.AppendInt(dst, f.result, 10) }

func parseLong(text []byte) (int64, error) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the value %.80q is not a whole number of 64 bits", text)
	}
	return n, nil
}

type doubleSum struct{ sum float64 }

func (d *doubleSum) reset() { d.sum = 0 }

func (d *doubleSum) add(value []byte) error {
	f, ok := parseDouble(value)
	if !ok {
		return fmt.Errorf("the value %.80q is not a number", value)
	}
	d.sum += f
	return nil
}

func (d *doubleSum) appendResult(dst []byte) []byte { return record.AppendJavaFloat(dst, d.sum, 64) }

// parseDouble accepts what Double.parseDouble does: surrounding blanks and a
// type suffix, but of the words only NaN and Infinity.
func parseDouble(text []byte) (float64, bool) {
	text = bytes.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	word := bytes.TrimLeft(text, "+-")
	if string(word) == "NaN" {
		return math.NaN(), len(text) <= len("-NaN")
	}
	if string(word) != "Infinity" {
		if n := len(text); n > 0 && (text[n-1]|0x20 == 'd' || text[n-1]|0x20 == 'f') {
			text = text[:n-1]
		}
		if len(word) == 0 || word[0] > '9' || bytes.IndexByte(text, '_') >= 0 {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// stringExtreme is StringValueMax and StringValueMin.
type stringExtreme struct {
	sign       int
	best, next []byte
	seen       bool
}

func (s *stringExtreme) reset() { s.seen = false }

func (s *stringExtreme) add(value []byte) error {
	s.next = keys.AppendJavaString(s.next[:0], value)
	if !s.seen || compareUTF16(s.next, s.best) == s.sign {
		s.best, s.next, s.seen = s.next, s.best, true
	}
	return nil
}

func (s *stringExtreme) appendResult(dst []byte) []byte { return append(dst, s.best...) }

// compareUTF16 orders valid UTF-8 as Java orders strings: U+E000 to U+FFFF,
// which start with ee or ef, come after the characters that need surrogates.
func compareUTF16(a, b []byte) int {
	rank := func(c byte) int {
		if c == 0xee || c == 0xef {
			return int(c) + 0x100
		}
		return int(c)
	}
	return slices.CompareFunc(a, b, func(x, y byte) int { return cmp.Compare(rank(x), rank(y)) })
}

// A tally counts a key's distinct items. As on Hadoop, they must fit in memory.
type tally struct {
	index   map[string]int // into counts
	counts  []int64
	scratch []byte
}

func (t *tally) reset() {
	// Clearing costs as much as the largest the map has been, so a large one is dropped.
	if clear(t.index); t.index == nil || len(t.counts) > 64 {
		t.index = map[string]int{}
	}
	t.counts = t.counts[:0]
}

func (t *tally) count(item []byte, n int64) {
	t.scratch = keys.AppendJavaString(t.scratch[:0], item)
	if i, ok := t.index[string(t.scratch)]; ok {
		t.counts[i] += n
		return
	}
	t.index[string(t.scratch)] = len(t.counts)
	t.counts = append(t.counts, n)
}

func (t *tally) write(key []byte, w record.Writer, withCounts bool) error {
	for _, item := range slices.Sorted(maps.Keys(t.index)) {
		t.scratch = append(t.scratch[:0], item...)
		if withCounts {
			t.scratch = strconv.AppendInt(append(t.scratch, '\t'), t.counts[t.index[item]], 10)
		}
		if err := w.Write(key, t.scratch); err != nil {
			return err
		}
	}
	return nil
}

// distinctCount is UniqValueCount.
type distinctCount struct{ tally }

func (d *distinctCount) add(value []byte) error {
	d.count(value, 1)
	return nil
}

func (d *distinctCount) appendResult(dst []byte) []byte {
	return strconv.AppendInt(dst, int64(len(d.counts)), 10)
}

func (d *distinctCount) writeItems(key []byte, w record.Writer) error { return d.write(key, w, false) }

// histogram is ValueHistogram. A value is an item, or an item, a tab and a count.
type histogram struct{ tally }

func (h *histogram) add(value []byte) error {
	tab := bytes.LastIndexByte(value, '\t')
	if tab < 0 {
		h.count(value, 1)
		return nil
	}
	n, err := parseLong(value[tab+1:])
	h.count(value[:tab], n)
	return err
}

// appendResult gives the number of items, then the minimum, upper median,
// maximum, mean and standard deviation of their counts.
func (h *histogram) appendResult(dst []byte) []byte {
	counts := h.counts
	slices.Sort(counts)
	var total int64
	for _, count := range counts {
		total += count
	}
	mean, squares := float64(total)/float64(len(counts)), 0.0
	for _, count := range counts {
		distance := float64(count) - mean
		squares += float64(distance * distance) // the conversion forbids a fused multiply-add, as Java does
	}
	for _, n := range []int64{int64(len(counts)), counts[0], counts[len(counts)/2], counts[len(counts)-1]} {
		dst = append(strconv.AppendInt(dst, n, 10), '\t')
	}
	dst = append(record.AppendJavaFloat(dst, mean, 64), '\t')
	return record.AppendJavaFloat(dst, math.Sqrt(squares/float64(len(counts))), 64)
}

func (h *histogram) writeItems(key []byte, w record.Writer) error { return h.write(key, w, true) }
