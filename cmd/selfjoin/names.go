package main

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"github.com/riffle-mr/riffle/streaming"
)

// pageSize bounds the bytes of the names that a list holds in memory.
const pageSize = 4 << 20

// A page is some names laid end to end.
type page struct {
	Text []byte
	Ends []uint32
}

// A nameList is one side of a person's relatives. The sides arrive mixed, and
// either may be huge, so full pages go to a temporary file.
type nameList struct {
	last    page
	spilled int // pages in file
	file    *os.File
	encoder *gob.Encoder
}

// add reports whether the list must now spill.
func (l *nameList) add(name []byte) (full bool) {
	l.last.Text = append(l.last.Text, name...)
	l.last.Ends = append(l.last.Ends, uint32(len(l.last.Text)))
	return len(l.last.Text) >= pageSize
}

func (p *page) reset() { p.Text, p.Ends = p.Text[:0], p.Ends[:0] }

// discard empties a list that may have spilled.
func (l *nameList) discard() {
	if l.file != nil {
		_ = l.file.Close() // Nothing in it is wanted any more.
	}
	*l = nameList{last: l.last}
	l.last.reset()
}

func (l *nameList) spill() (err error) {
	if l.file == nil {
		if l.file, err = os.CreateTemp("", "selfjoin-"); err != nil {
			return spillError(err)
		}
		l.encoder = gob.NewEncoder(l.file)
		// A file without a name goes with the process, however that ends.
		if err := os.Remove(l.file.Name()); err != nil {
			return spillError(err)
		}
	}
	if err := l.encoder.Encode(&l.last); err != nil {
		return spillError(err)
	}
	l.last.reset()
	l.spilled++
	return nil
}

func spillError(err error) error {
	return fmt.Errorf("this person has too many relatives for memory: %w; set TMPDIR to a directory with room", err)
}

// eachPage calls visit with every page, in order.
func (l *nameList) eachPage(visit func(*page) error) error {
	if l.spilled > 0 {
		decoder := gob.NewDecoder(io.NewSectionReader(l.file, 0, 1<<62))
		var p page
		for range l.spilled {
			if err := decoder.Decode(&p); err != nil {
				return spillError(err)
			}
			if err := visit(&p); err != nil {
				return err
			}
		}
	}
	return visit(&l.last)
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
	for _, childEnd := range children.Ends {
		var parentStart uint32
		for _, parentEnd := range parents.Ends {
			t.Emit(children.Text[childStart:childEnd], parents.Text[parentStart:parentEnd])
			parentStart = parentEnd
		}
		childStart = childEnd
	}
}
