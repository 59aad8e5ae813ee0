package task

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/streaming"
)

const (
	nothingToStore = "Rows with nothing to store"
	rowsShown      = 5
)

func (s *Spec) keyRows() streaming.Job {
	var fields [][]byte
	var line []byte
	return streaming.Job{
		Map: func(t *streaming.Task, row []byte) (err error) {
			if fields, err = s.split(fields, row); err != nil {
				return err
			}
			if line, err = s.Key.append(line[:0], s.Columns, fields); err != nil {
				return err
			}
			empty := true
			for _, i := range s.Stored {
				line = s.Columns[i].AppendEscaped(append(line, '\t'), fields[i])
				empty = empty && s.Columns[i].IsNull(fields[i])
			}
			if empty {
				t.Count(counterGroup, nothingToStore, 1)
			}
			t.Emit(line) // An empty row too: it may have had cells.
			return nil
		},
		Reduce: s.oneForEachKey(func(t *streaming.Task, key, row []byte) error {
			t.Emit(key, row)
			return nil
		}),
	}
}

func (s *Spec) spellRows() streaming.Job {
	var fields [][]byte
	var line []byte
	return streaming.Job{Map: func(t *streaming.Task, row []byte) (err error) {
		if fields, err = s.split(fields, row); err != nil {
			return err
		}
		line = line[:0]
		for i, field := range fields {
			line = append(s.Columns[i].AppendEscaped(line, field), '\t')
		}
		t.Emit(line[:len(line)-1])
		return nil
	}}
}

// splitCells turns key, column, value, column, value... into hbase-io's format=cells.
func (s *Spec) splitCells() streaming.Job {
	var fields [][]byte
	var qualified []byte
	family := append(streaming.AppendField(nil, []byte(s.Family)), ':')
	split := s.oneForEachKey(func(t *streaming.Task, key, cells []byte) error {
		if fields = fields[:0]; len(cells) > 0 {
			fields = streaming.SplitRow(fields, cells)
		}
		if len(fields)%2 != 0 {
			return fmt.Errorf("after the key, the transformer must print a column and a value for each cell, with tabs between them; it printed %.200q", cells)
		}
		empty := true
		for i := 0; i < len(fields); i += 2 {
			column := fields[i]
			if bytes.IndexByte(column, ':') < 0 {
				qualified = append(append(qualified[:0], family...), column...)
				column = qualified
			}
			t.Emit(key, column, nil, fields[i+1])
			empty = empty && streaming.IsNull(fields[i+1])
		}
		if empty {
			t.Count(counterGroup, nothingToStore, 1)
		}
		return nil
	})
	return streaming.Job{Reduce: func(t *streaming.Task, key []byte, values *streaming.Values) error {
		if len(key) > 0 && !streaming.IsNull(key) {
			return split(t, key, values)
		}
		for cells := range values.All() {
			if len(key)+len(cells) > 0 { // A blank line is as good as none.
				return fmt.Errorf("the transformer printed a NULL or empty row key, for the cells %.200q; to skip a row, print nothing", cells)
			}
		}
		return nil
	}}
}

// oneForEachKey passes on the last row of each key, and fails if there is another that may not be lost.
func (s *Spec) oneForEachKey(emit func(t *streaming.Task, key, row []byte) error) streaming.ReduceFunc {
	var last []byte
	return func(t *streaming.Task, key []byte, values *streaming.Values) error {
		var count int64
		var shown []string
		for row := range values.All() {
			if count++; count > 1 && count <= rowsShown && !s.AllowRepeated {
				shown = append(shown, s.show(last))
			}
			last = append(last[:0], row...)
		}
		if count > 1 && !s.AllowRepeated {
			return fmt.Errorf("%d rows have this row key, and all but one would be lost:\n%s\n"+
				"Name more columns in --hbase-row-key, or add --hbase-overwrite-duplicates to keep one row of each key",
				count, strings.Join(append(shown, s.show(last)), "\n"))
		}
		if count > 1 {
			t.Count(counterGroup, "Rows overwritten", count-1)
		}
		return emit(t, key, last)
	}
}

// show words what follows a row's key.
func (s *Spec) show(row []byte) string {
	var text strings.Builder
	for n, field := range streaming.SplitRow(nil, row) {
		if text.WriteString("  "); n < len(s.Stored) {
			text.WriteString(s.Columns[s.Stored[n]].Name + "=")
		}
		fmt.Fprintf(&text, "%.60s", field)
	}
	return fmt.Sprintf("%.400s", text.String())
}
