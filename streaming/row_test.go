package streaming

import (
	"bytes"
	"testing"
)

func TestUnescape(t *testing.T) {
	for field, want := range map[string]string{
		``: "", `plain`: "plain", `\t\n\r\0\\`: "\t\n\r\x00\\", `\\N`: `\N`, `\\n`: `\n`, `a\qb`: `a\qb`, `end\`: `end\`,
	} {
		if got := Unescape([]byte(field)); string(got) != want {
			t.Errorf("Unescape(%q) = %q, want %q", field, got, want)
		}
	}
}

func FuzzRow(f *testing.F) {
	f.Add([]byte("a\tb\r\n\x00"), []byte(`\N`))
	f.Add([]byte{}, []byte(BrokenMark))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		row := AppendField(append(AppendField(nil, first), '\t'), second)
		if bytes.ContainsAny(row, "\n\r\x00") || IsBroken(row) {
			t.Fatalf("row %q is not safe as a line", row)
		}
		fields := SplitRow(nil, row)
		if len(fields) != 2 || IsNull(fields[0]) || IsNull(fields[1]) {
			t.Fatalf("row %q has the fields %q", row, fields)
		}
		if !bytes.Equal(AppendUnescaped(nil, fields[0]), first) || !bytes.Equal(Unescape(fields[1]), second) {
			t.Fatalf("%q and %q did not survive", first, second)
		}
	})
}
