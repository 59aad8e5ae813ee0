package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/importtsv"
)

// A place says where a line stands in the input, since a shuffle keeps no order
// among a key's values. It travels with every line, so it is short: usually
// just a number, in base 64 with the digits '0' to 'o'. Where there are several
// files, the number follows something that orders them, and a space.
type place struct {
	text   []byte
	number int // where that starts in text
}

const lowestDigit, highestDigit = '0', '0' + 63

func splitStart(setting func(string) string) uint64 {
	start, _ := strconv.ParseUint(setting("mapreduce.map.input.start"), 10, 64)
	return start
}

// firstPlace returns the place before a task's first line. A line takes at least
// a byte, so counting lines from the split's offset never reaches the next split's.
func firstPlace(setting func(string) string) place {
	file, start := setting("mapreduce.map.input.file"), splitStart(setting)
	prefix := fileOrder(file, setting("mapreduce.input.fileinputformat.inputdir"))
	if strings.HasSuffix(strings.ToLower(file), ".bz2") {
		// This alone is both compressed and split, so it has more lines than bytes.
		prefix, start = fmt.Sprintf("%s%016x", prefix, start), 0
	}
	var p place
	if prefix != "" {
		p.text = append(importtsv.AppendKey(nil, []byte(prefix)), ' ')
	}
	p.number = len(p.text)
	for n := start + min(start, 1); n > 0; n /= 64 {
		p.text = slices.Insert(p.text, p.number, byte(lowestDigit+n%64))
	}
	return p
}

// fileOrder returns text that sorts a file by the -input that names it, then by
// its name. It leaves out what the files of one input share.
func fileOrder(file, inputList string) string {
	// Hadoop writes a comma within a name as \, .
	inputs := strings.Split(strings.ReplaceAll(inputList, `\,`, "\x00"), ",")
	best, shared := 0, 0
	for i, input := range inputs {
		if wildcard := strings.IndexAny(input, "*?[{\\\x00"); wildcard >= 0 {
			input = input[:wildcard]
		}
		if len(input) > shared && strings.HasPrefix(file, input) {
			best, shared = i, len(input)
		}
	}
	if len(inputs) == 1 {
		return file[shared:]
	}
	return fmt.Sprintf("%0*d%s", len(strconv.Itoa(len(inputs)-1)), best, file[shared:])
}

func (p *place) advance() {
	for i := len(p.text) - 1; i >= p.number; i-- {
		if p.text[i] < highestDigit {
			p.text[i]++
			return
		}
		p.text[i] = lowestDigit
	}
	p.text = slices.Insert(p.text, p.number, lowestDigit+1)
}

func comparePlaces(a, b []byte) int {
	i, j := bytes.LastIndexByte(a, ' ')+1, bytes.LastIndexByte(b, ' ')+1
	return cmp.Or(bytes.Compare(a[:i], b[:j]), cmp.Compare(len(a), len(b)), bytes.Compare(a, b))
}
