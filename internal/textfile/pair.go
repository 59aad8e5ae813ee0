package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Pair returns the two names on a line, or two nil slices if [Splitter.Split]
// finds no data there. A name is not empty and has no tab, and spellings that
// look alike (padded, or with accents as separate characters) are made equal.
func (s *Splitter) Pair(line []byte) (first, second []byte, err error) {
	if at, ascii := soleSeparator(line); at > 0 && s.Separator == 0 {
		first, second = line[:at], line[at+1:]
		if ascii || isTidy(first) && isTidy(second) {
			return first, second, nil
		}
	}
	return s.pair(line)
}

// soleSeparator finds the separator of the usual line, which has exactly one
// between two names and no other punctuation that could matter. It returns 0
// for any other line. It reads whole words, so it looks past the line's end.
func soleSeparator(line []byte) (at int, ascii bool) {
	if len(line) > 64 || cap(line) < 64 {
		return 0, false
	}
	window := (*[64]byte)(line[:64])
	var marks, all uint64
	for i := uint(0); i < uint(len(line)); i += 16 {
		lo, hi := binary.LittleEndian.Uint64(window[i&48:]), binary.LittleEndian.Uint64(window[i&48+8:])
		marks |= (punctuation(lo) | punctuation(hi)<<8) << (i & 48)
		all |= lo | hi
	}
	marks &= ^uint64(0) >> (uint(64-len(line)) & 63)
	at = bits.TrailingZeros64(marks)
	if marks&(marks-1) != 0 || at >= len(line)-1 || !isSeparator(window[at&63]) {
		return 0, false
	}
	return at, all&highBits == 0
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x80 * lowBits
)

// punctuation has a bit for each byte of word that is a semicolon or below '-'.
// That takes in every separator, quote and control character.
func punctuation(word uint64) uint64 {
	low := word &^ highBits
	ordinary := (low+(0x80-'-')*lowBits)&((low^';'*lowBits)+0x7F*lowBits) | word
	return (highBits &^ ordinary) * 0x0002040810204081 >> 56
}

func (s *Splitter) pair(line []byte) (first, second []byte, err error) {
	names, separator, err := s.split(line)
	for i, name := range names {
		if bytes.IndexByte(name, '\t') >= 0 {
			return nil, nil, errors.New("a quoted name has a tab in it; replace the tab with a space")
		}
		name = tidy(trimSpaces(name))
		if len(name) > 0 && (isSeparator(name[0]) || isSeparator(name[len(name)-1]) || hasWideSeparatorAtEdge(name)) {
			return nil, nil, fmt.Errorf("the name %.40q starts or ends with a separator; use one kind of separator on a line", name)
		}
		names[i] = name
	}
	// Spreadsheets leave empty columns at the end, and people align with tabs.
	for len(names) > 0 && len(names[len(names)-1]) == 0 {
		names = names[:len(names)-1]
	}
	if len(names) > 2 && (separator == '\t' || separator == ' ') {
		names = slices.DeleteFunc(names, func(name []byte) bool { return len(name) == 0 })
	}
	switch {
	case len(names) == 0:
		return nil, nil, err
	case len(names) == 2 && len(names[0]) > 0:
		return names[0], names[1], nil
	}
	return nil, nil, notAPair(line, len(names), separator)
}

func notAPair(line []byte, fields int, separator byte) error {
	between := map[byte]string{' ': "spaces", '\t': "tabs", ',': "commas", ';': "semicolons"}[separator]
	switch {
	case fields > 2 && separator == ' ':
		return fmt.Errorf("expected two names but found %d words: delete the line if it is a title or a note; "+
			"if a name has spaces, quote it or put a comma or tab between the names", fields)
	case fields > 2:
		return fmt.Errorf("expected two names but found %d fields separated by %s: delete the line if it is a title or a note, "+
			"remove any other column, or quote a name that has %[2]s in it", fields, between)
	case separator != ' ':
		return fmt.Errorf("expected two names separated by %s but one is missing: "+
			"fill it in, or delete the line if it is a title or a note", between)
	case bytes.ContainsAny(line, "|"+wideSeparators+wideSpaces):
		return errors.New("expected two names but found no separator: " +
			"replace the bar, or the full-width or no-break character, with a plain space, tab, comma or semicolon")
	}
	return errors.New("expected two names but found one: add the other after a space, tab, comma or semicolon, " +
		"or delete the line if it is a title or a note")
}

// wideSpaces are the no-break and the ideographic space, which come with text
// that is pasted from the web or typed in Chinese.
const wideSpaces = "\u00A0\u3000"

// wideSeparators are the commas and the semicolon of a Chinese keyboard.
const wideSeparators = "，；、"

// hasWideSeparatorAtEdge finds what is left of "张三， 李四" once it is cut at the space.
func hasWideSeparatorAtEdge(name []byte) bool {
	return !isTidy(name) && utf8.Valid(name) && len(bytes.Trim(name, wideSeparators)) < len(name)
}

// isTidy is a quick test that a name has nothing for tidy to change, no wide
// separator at either end, and no byte-order mark.
func isTidy(name []byte) bool {
	first, last := name[0], name[len(name)-1]
	return first != 0xC2 && first != 0xE3 && first != bom[0] && !untidyEnds[last] && !hasLooseAccent(name)
}

// untidyEnds holds the last bytes of the wide spaces and separators.
var untidyEnds = [256]bool{0xA0: true, 0x80: true, 0x8C: true, 0x9B: true, 0x81: true}

// hasLooseAccent looks for a combining accent after an ASCII letter. Asking for
// the letter keeps out names in GBK that happen to be valid UTF-8.
func hasLooseAccent(name []byte) bool {
	i := bytes.IndexByte(name, 0xCC)
	return i > 0 && name[i-1] < utf8.RuneSelf
}

func tidy(name []byte) []byte {
	if len(name) == 0 || isTidy(name) || !utf8.Valid(name) {
		return name
	}
	if hasLooseAccent(name) {
		name = norm.NFC.Bytes(name)
	}
	return bytes.Trim(name, " "+wideSpaces)
}
