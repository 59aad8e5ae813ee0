package check

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/sorter"
)

// A Difference tells how one answer departs from the usual one.
type Difference struct {
	Lost, Gained int64 // lines
	// Key is the first that differs, and Usual and Other are a line of it from each answer.
	Key          string
	Usual, Other Line

	rounded     bool // some lines differ in rounding only, and are not counted
	fewerMapped bool // the mappers printed fewer records
}

// A Line is one that an answer has so many times, which may be none.
type Line struct {
	Text  string
	Times int64
}

// A tally is how often each of two answers has a line.
type tally struct {
	line  []byte
	times [2]int64
}

func (t *tally) surplus() int64 { return t.times[1] - t.times[0] }

// compare sorts the lines of two outputs together, and so needs no more than memory.
func compare(ctx context.Context, usualDir, otherDir string, memory int64) (*Difference, error) {
	s := sorter.New(sorter.Options{Memory: memory})
	defer s.Close()
	for side, dir := range []string{usualDir, otherDir} {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if err == nil && strings.HasPrefix(entry.Name(), "part-") {
				err = errors.Join(context.Cause(ctx), addLines(s, filepath.Join(dir, entry.Name()), []byte{byte(side)}))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	sorted, err := s.Sort()
	if err != nil {
		return nil, err
	}
	var d differ
	var t tally
	for sorted.Next() {
		if !bytes.Equal(sorted.Key(), t.line) {
			d.add(&t)
			t = tally{line: append(t.line[:0], sorted.Key()...)}
		}
		t.times[sorted.Value()[0]]++
	}
	d.add(&t)
	d.count()
	return &d.Difference, sorted.Err()
}

func addLines(s *sorter.Sorter, name string, side []byte) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := lines.NewReader(file, lines.LF)
	defer reader.Release()
	for reader.Next() {
		if err := s.Add(reader.Line(), side); err != nil {
			return err
		}
	}
	return reader.Err()
}

// A differ takes tallies in order. It holds one back, since the next may be the
// same line with other rounding.
type differ struct {
	Difference
	held tally
}

func (d *differ) add(t *tally) {
	switch {
	case t.surplus() == 0:
	case t.surplus() == -d.held.surplus() && sameButRounding(string(t.line), string(d.held.line)):
		d.rounded, d.held.times = true, [2]int64{}
	default:
		d.count()
		d.held = tally{append(d.held.line[:0], t.line...), t.times}
	}
}

// count takes the held tally into the difference.
func (d *differ) count() {
	t := d.held
	if t.surplus() == 0 {
		return
	}
	key, _, _ := bytes.Cut(t.line, []byte{'\t'})
	if d.Lost+d.Gained == 0 {
		d.Key = string(key)
	}
	d.Lost, d.Gained = d.Lost+max(-t.surplus(), 0), d.Gained+max(t.surplus(), 0)
	for side, line := range []*Line{&d.Usual, &d.Other} {
		if line.Times == 0 && t.times[side] > 0 && string(key) == d.Key {
			*line = Line{string(t.line), t.times[side]}
		}
	}
}

// tolerance is well above what adding floating-point numbers in another order changes.
const tolerance = 1e-12

// sameButRounding reports whether two lines differ only in the last digits of fractions.
func sameButRounding(a, b string) bool {
	fields := func(line string) []string {
		return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\t\x01 ,;:=|/%'\"()[]{}", r) })
	}
	first, second := fields(a), fields(b)
	return !slices.Equal(first, second) && slices.EqualFunc(first, second, func(a, b string) bool {
		if a == b || !strings.Contains(a+b, ".") {
			return a == b
		}
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		// Numbers of few digits, such as times to the millisecond, are not the work of rounding.
		return errX == nil && errY == nil && max(len(a), len(b)) > 15 && math.Abs(x-y) <= tolerance*math.Abs(x)
	})
}
