package delimited

// maxShort is the length up to which one pass over a row's bytes is quicker
// than several searches of it.
const maxShort = 48

// A shortcut writes the common row that is its own record, but for its tabs.
type shortcut struct {
	stops             [256]bool // the tab, and the bytes that need the long way
	nulls             []string  // by column
	fieldEnd, lineEnd byte
}

func (w *Writer) newShortcut() *shortcut {
	if w.EncloseAll || len(w.Field) != 1 || len(w.Line) != 1 {
		return nil
	}
	s := &shortcut{fieldEnd: w.Field[0], lineEnd: w.Line[0]}
	for _, c := range w.columns {
		if !c.Kind.Verbatim() || c.ZeroIsNull {
			return nil
		}
		s.nulls = append(s.nulls, w.null(c.Kind))
	}
	for _, b := range append([]byte{'\t', '\\'}, w.suspects...) {
		s.stops[b] = true
	}
	return s
}

// appendRecord is [Writer.AppendRecord], if it reports true.
func (s *shortcut) appendRecord(dst, row []byte) ([]byte, bool) {
	out := append(append(dst, row...), s.lineEnd)
	record := out[len(dst):][:len(row)]
	column, start, last := 0, 0, len(s.nulls)-1
	for i, b := range row {
		if !s.stops[b] {
			continue
		}
		if b != '\t' || column == last || string(row[start:i]) == s.nulls[column] {
			return nil, false
		}
		record[i] = s.fieldEnd
		column, start = column+1, i+1
	}
	return out, column == last && string(row[start:]) != s.nulls[last] && !startsWith(row, byteOrderMark)
}
