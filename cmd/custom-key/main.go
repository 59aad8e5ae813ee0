// Custom-key is a transformer for riffle sqoop import. It appends ":custom" to
// the row key, skips and counts rows whose key is NULL, and stores no NULL.
package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

const help = `Turns a row into "KEY:custom<TAB>column<TAB>value...", for riffle sqoop import --transformer.`

type transformer struct {
	cells []string // family:column, for each field
	key   []int    // the fields that make the row key

	fields [][]byte
	line   []byte
}

func newJob() streaming.Job {
	x := new(transformer)
	return streaming.Job{Setup: x.setup, Map: x.transform, Help: help, Version: version.String()}
}

func main() { streaming.Main(newJob()) }

func (x *transformer) setup(t *streaming.Task) error {
	columns := strings.Split(t.Setting("sqoop.columns"), "\t")
	for _, name := range columns {
		x.cells = append(x.cells, t.Setting("sqoop.hbase.column.family")+":"+name)
	}
	for name := range strings.SplitSeq(t.Setting("sqoop.hbase.row.key"), "\t") {
		i := slices.Index(columns, name)
		if i < 0 {
			return fmt.Errorf("the setting sqoop.hbase.row.key names %q, which sqoop.columns lacks", name)
		}
		x.key = append(x.key, i)
	}
	return nil
}

func (x *transformer) transform(t *streaming.Task, row []byte) error {
	if x.fields = streaming.SplitRow(x.fields[:0], row); len(x.fields) != len(x.cells) {
		return fmt.Errorf("the row has %d fields, but the setting sqoop.columns names %d", len(x.fields), len(x.cells))
	}
	line := x.line[:0]
	for _, i := range x.key {
		field := x.fields[i]
		if streaming.IsNull(field) {
			t.Count("custom-key", "Rows with a NULL key", 1)
			return nil
		}
		line = append(append(line, field...), '_')
	}
	line = append(line[:len(line)-1], ":custom"...)
	for i, cell := range x.cells {
		// \N leaves the cell out, and removes the one that an earlier import stored.
		if !slices.Contains(x.key, i) {
			line = append(append(line, '\t'), cell...)
			line = append(append(line, '\t'), x.fields[i]...)
		}
	}
	t.Emit(line)
	x.line = line
	return nil
}
