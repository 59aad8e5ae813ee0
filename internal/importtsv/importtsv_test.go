package importtsv

import (
	"bytes"
	"testing"

	"github.com/riffle-mr/riffle/streaming"
)

func FuzzKey(f *testing.F) {
	for _, pair := range [][2]string{{"a", "a\x00"}, {"\t", "\n"}, {"\x0f", "\x10"}, {"a\x0e", "a\\"}, {"\x0f@", "\x00"}, {"\xff", "\x7f"}} {
		f.Add([]byte(pair[0]), []byte(pair[1]))
	}
	f.Fuzz(func(t *testing.T, a, b []byte) {
		keyA, keyB := AppendKey(nil, a), AppendKey(nil, b)
		if bytes.Compare(keyA, keyB) != bytes.Compare(a, b) {
			t.Errorf("%q and %q compare otherwise than %q and %q", keyA, keyB, a, b)
		}
		if version := append(bytes.Clone(keyA), TimeMark, '9'); bytes.Compare(a, b) < 0 && bytes.Compare(version, keyB) >= 0 {
			t.Errorf("the version %q is not below the next row, %q", version, keyB)
		}
		if bytes.ContainsAny(keyA, "\t\n\r\x00\x0e") {
			t.Errorf("%q cannot stand in a line", keyA)
		}
		if got := streaming.Unescape(AppendKeyAsField(nil, keyA)); !bytes.Equal(got, a) {
			t.Errorf("%q came back as %q", a, got)
		}
	})
}

// FuzzParser holds the quick path to the result of the full one.
func FuzzParser(f *testing.F) {
	for _, line := range []string{"a\tb", "a\tb\tc", "a\t", "a \tb", " \t ", "\uFEFFa\tb", "\"a\"\tb", "a\\\tb", "a\x01\tb", "a", "a\tb\t\t", "1,k,5"} {
		f.Add([]byte(line), "", "")
		f.Add([]byte(line), "HBASE_ROW_KEY,f:a", "")
		f.Add([]byte(line), "f,HBASE_ROW_KEY,HBASE_TS_KEY", ",")
	}
	f.Fuzz(func(t *testing.T, line []byte, columns, separator string) {
		s, err := ReadSettings(func(property string) string {
			return map[string]string{Columns: columns, Separator: separator}[property]
		})
		if err != nil {
			return
		}
		_, _ = NewParser(s, true).Parse(line)
		got, err := NewParser(s, false).Parse(line)
		want, wantErr := NewParser(s, false).parseFields(line)
		if (err == nil) != (wantErr == nil) || !bytes.Equal(got.Key, want.Key) || !bytes.Equal(got.Values, want.Values) {
			t.Fatalf("got %q %q, %v; want %q %q, %v", got.Key, got.Values, err, want.Key, want.Values, wantErr)
		}
		if fields := len(streaming.SplitRow(nil, got.Values)); len(got.Key) > 0 && len(s.Columns) > 0 && fields != len(s.Columns) {
			t.Errorf("%q has %d values for the columns %q", got.Values, fields, s.Columns)
		}
	})
}
