// Selfjoin finds grandparents: it joins a table of children and parents with itself.
package main

import (
	"errors"

	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

const help = `Turns lines of "child parent" into "grandchild<TAB>grandparent".

Names are separated by spaces, a tab, a comma or a semicolon, and may be quoted.
Blank lines and the header "child parent" are skipped wherever they stand.`

func main() { streaming.Main(newJob()) }

// A join brings each person's children and parents together. Between the two
// stages a line is "person<TAB>child" or "person<TAB><TAB>parent".
type join struct {
	splitter textfile.Splitter
	sides    [2]nameList // children, then parents

	escapes bool // whether a file's names go to a table, where a backslash starts an escape
	row     []byte
}

func newJob() streaming.Job {
	j := new(join)
	return streaming.Job{Setup: j.setUp, Map: j.fileUnderBoth, Reduce: j.pairUp, Decode: textfile.Decode, Help: help, Version: version.String()}
}

func (j *join) setUp(t *streaming.Task) error {
	j.escapes = t.Setting("riffle.output.table") == "true" && t.Setting("riffle.input.table") != "true"
	return nil
}

func (j *join) fileUnderBoth(t *streaming.Task, line []byte) error {
	child, parent, err := j.splitter.Pair(line)
	if child == nil {
		return err
	}
	if mayBeHeading(child) {
		if header, err := isHeader(child, parent); header {
			return err
		}
	}
	if j.escapes {
		first := streaming.AppendField(j.row[:0], child)
		j.row = streaming.AppendField(first, parent)
		child, parent = j.row[:len(first)], j.row[len(first):]
	}
	t.Emit(parent, child)
	t.Emit(child, nil, parent)
	return nil
}

func (j *join) pairUp(t *streaming.Task, _ []byte, relatives *streaming.Values) error {
	children, parents := &j.sides[0], &j.sides[1]
	children.last.reset()
	parents.last.reset()
	for name := range relatives.All() {
		if len(name) == 0 {
			return errors.New("this line is not from selfjoin-mapper, whose sorted output the reducer reads")
		}
		side := (uint(name[0]^'\t') - 1) >> 8 & 1 // 1 after a tab; a branch here would be a coin toss
		if full := j.sides[side].add(name[side:]); full {
			if err := j.sides[side].spill(); err != nil {
				return err
			}
		}
	}
	if children.file != nil || parents.file != nil {
		return emitSpilled(t, children, parents)
	}
	emitPages(t, &children.last, &parents.last)
	return nil
}
