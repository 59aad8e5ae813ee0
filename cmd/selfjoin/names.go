package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/riffle-mr/riffle/streaming"
)

// pageSize bounds the bytes of the names that a list holds in memory.
const pageSize = 4 << 20

// A page is some names laid end to end.
type page struct {
	text []byte
	ends []uint32
}

func (p *page) reset() { p.text, p.ends = p.text[:0], p.ends[:0] }

// A nameList is one side of a person's relatives. The sides arrive mixed, and
// either may be huge, so full pages go to a temporary file.
type nameList struct {
	last    page
	file    *os.File // each page's ends, then its text
	spilled []int    // the number of names on each page in file
}

// add reports whether the list must now spill.
func (l *nameList) add(name []byte) (full bool) {
	const short = 16 // bytes that move in one step, with no call and no branch on the length
	if text := l.last.text; len(name) <= short && cap(name) >= short && cap(text)-len(text) >= short {
		*(*[short]byte)(text[len(text) : len(text)+short]) = [short]byte(name[:short])
		l.last.text = text[:len(text)+len(name)]
	} else {
		l.last.text = append(text, name...)
	}
	l.last.ends = append(l.last.ends, uint32(len(l.last.text)))
	return len(l.last.text) >= pageSize
}

func (l *nameList) spill() (err error) {
	if l.file == nil {
		if l.file, err = os.CreateTemp("", "selfjoin-"); err != nil {
			return spillError(err)
		}
		// A file without a name goes with the process, however that ends.
		if err := os.Remove(l.file.Name()); err != nil {
			return spillError(err)
		}
	}
	if err := binary.Write(l.file, binary.LittleEndian, l.last.ends); err != nil {
		return spillError(err)
	}
	if _, err := l.file.Write(l.last.text); err != nil {
		return spillError(err)
	}
	l.spilled = append(l.spilled, len(l.last.ends))
	l.last.reset()
	return nil
}

func spillError(err error) error {
	return fmt.Errorf("this person has too many relatives for memory: %w; set TMPDIR to a directory with room", err)
}

// eachPage calls visit with every page, in order.
func (l *nameList) eachPage(visit func(*page) error) error {
	r := io.NewSectionReader(l.file, 0, 1<<62)
	var p page
	for _, names := range l.spilled {
		p.ends = slices.Grow(p.ends[:0], names)[:names]
		if err := binary.Read(r, binary.LittleEndian, p.ends); err != nil {
			return spillError(err)
		}
		size := int(p.ends[names-1])
		p.text = slices.Grow(p.text[:0], size)[:size]
		if _, err := io.ReadFull(r, p.text); err != nil {
			return spillError(err)
		}
		if err := visit(&p); err != nil {
			return err
		}
	}
	return visit(&l.last)
}

// discard drops the pages that have spilled.
func (l *nameList) discard() {
	if l.file != nil {
		_ = l.file.Close() // Nothing in it is wanted any more.
	}
	l.file, l.spilled = nil, nil
}

// emitSpilled emits every child with every parent, and discards both lists.
func emitSpilled(t *streaming.Task, children, parents *nameList) error {
	defer children.discard()
	defer parents.discard()
	return children.eachPage(func(c *page) error {
		return parents.eachPage(func(p *page) error {
			emitPages(t, c, p)
			return nil
		})
	})
}

// emitPages emits every child of one page with every parent of another.
func emitPages(t *streaming.Task, children, parents *page) {
	var childStart uint32
	for _, childEnd := range children.ends {
		var parentStart uint32
		for _, parentEnd := range parents.ends {
			t.Emit(children.text[childStart:childEnd], parents.text[parentStart:parentEnd])
			parentStart = parentEnd
		}
		childStart = childEnd
	}
}
