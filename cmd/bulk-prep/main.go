// Bulk-prep turns a delimited file into the rows of an HBase table, in the
// table's order: the part of ImportTsv that comes before the HFiles.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/riffle-mr/riffle/internal/importtsv"
	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

const help = `Turns lines of "key<TAB>value..." into rows for hbase-io, in HBase's order.
Of lines with one key the later wins. To load them:

  riffle run -input rows.tsv -output 'hbase://zk/table?columns=cf:a,cf:b&mode=bulk' \
      -mapper bulk-prep-mapper -reducer bulk-prep-reducer

Settings are given with -D, or in a pipe as variables with _ for each dot:

  importtsv.columns=LIST             the fields of a line, such as
                                     cf:a,HBASE_ROW_KEY,HBASE_TS_KEY,cf:b
  importtsv.separator=C              one byte, such as , or \x01 (default: tab)
  importtsv.skip.bad.lines=true      count malformed lines instead of failing
  importtsv.skip.empty.columns=true  store no cell for an empty field
  bulkprep.quotes=true|false         read fields as CSV (default: for , and ;)
  bulkprep.header=true|false         skip the first line of each file (default:
                                     if it names the columns)`

const (
	counterGroup = "bulk-prep"
	// shownBadLines is how many skipped lines a task shows.
	shownBadLines = 10
)

func main() { streaming.Main(newJob()) }

// Between the two stages a line is "key<TAB>place<TAB>values", where the place
// tells which of two lines came later.
type job struct {
	mapper
	reducer
}

func newJob() streaming.Job {
	j := new(job)
	return streaming.Job{
		Setup: j.setUp, Map: j.mapLine, Reduce: j.reduceKey, Finish: j.report,
		Decode: textfile.Decode, Help: help, Version: version.String(),
	}
}

func (j *job) setUp(t *streaming.Task) error {
	settings, err := importtsv.ReadSettings(t.Setting)
	if err != nil {
		return err
	}
	j.place = firstPlace(t.Setting)
	j.parser = importtsv.NewParser(settings, splitStart(t.Setting) == 0)
	j.skipBadLines = settings.SkipBadLines
	for _, column := range settings.Columns {
		j.columns = append(j.columns, streaming.AppendField(nil, []byte(column)))
	}
	return nil
}

func (j *job) report(t *streaming.Task) error {
	for name, n := range map[string]int64{
		"Lines": j.lines, "Bad lines": j.badLines, "Header lines": j.headers, "Blank lines": j.blankLines,
		"Rows": j.rows, "Duplicates": j.duplicates, "Cells": j.cells,
	} {
		t.Count(counterGroup, name, n)
	}
	return nil
}

type mapper struct {
	parser       *importtsv.Parser
	skipBadLines bool
	place        place

	lines, badLines, headers, blankLines int64
}

func (m *mapper) mapLine(t *streaming.Task, line []byte) error {
	m.lines++
	m.place.advance()
	row, err := m.parser.Parse(line)
	switch {
	case err != nil:
		return m.badLine(line, err)
	case row.Header:
		m.headers++
	case len(row.Key) == 0:
		m.blankLines++
	default:
		t.Emit(row.Key, m.place.text, row.Values)
	}
	return nil
}

func (m *mapper) badLine(line []byte, cause error) error {
	if errors.Is(cause, importtsv.ErrAmbiguous) {
		return cause
	}
	if !m.skipBadLines {
		return fmt.Errorf("%w (%s=true skips and counts such lines)", cause, importtsv.SkipBadLines)
	}
	if m.badLines++; m.badLines <= shownBadLines {
		fmt.Fprintf(os.Stderr, "bulk-prep: skipped input record %d, %.200q: %v\n", m.lines, line, cause)
	}
	return nil
}
