package main

import (
	"bytes"
	"encoding/binary"
	"errors"
)

var errReversed = errors.New(`the header says that the parent comes first; swap the columns, so that each line is "child parent"`)

// isHeader recognises a header by both of its names and never by its position.
// So a person called "child" is kept, and it does not matter where the input
// was split or how many files were joined to make it.
func isHeader(first, second []byte) (bool, error) {
	if isHeading(first, "parent") && isHeading(second, "child") {
		return true, errReversed
	}
	return isHeading(first, "child") && isHeading(second, "parent"), nil
}

// isHeading matches a column's name in any case, also as in "Children",
// "Parent name" and "child_id".
func isHeading(name []byte, word string) bool {
	if len(name) < len(word) || !bytes.EqualFold(name[:len(word)], []byte(word)) {
		return false
	}
	ending := bytes.TrimLeft(name[len(word):], " _-")
	for _, known := range []string{"", "s", "ren", "name", "id"} {
		if bytes.EqualFold(ending, []byte(known)) {
			return true
		}
	}
	return false
}

// mayBeHeading spares nearly every line the cost of isHeader.
func mayBeHeading(name []byte) bool {
	if len(name) < len("child") {
		return false
	}
	start := binary.BigEndian.Uint32(name) | 0x20202020
	return start == 'c'<<24|'h'<<16|'i'<<8|'l' || start == 'p'<<24|'a'<<16|'r'<<8|'e'
}
