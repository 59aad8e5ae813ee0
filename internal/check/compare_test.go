package check

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCompare(t *testing.T) {
	output := func(text string) string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "part-00000"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	for _, c := range []struct {
		usual, other string
		want         Difference
	}{
		{"", "", Difference{}},
		{"b\na\n\n", "\na\nb\n", Difference{}},
		{"a\t1\nb\t9\nc\t1\n", "a\t1\nb\t2\n", Difference{Lost: 2, Gained: 1, Key: "b", Usual: Line{"b\t9", 1}, Other: Line{"b\t2", 1}}},
		{"a\na\n", "a\n", Difference{Lost: 1, Key: "a", Usual: Line{"a", 2}, Other: Line{"a", 1}}},
		{"a\t0.6\n", "a\t0.6000000000000001\n", Difference{rounded: true}},
		{"a|mean=0.6%\n", "a|mean=0.6000000000000001%\n", Difference{rounded: true}},
		{"a\t1 2\n", "a\t1,2\n", Difference{Lost: 1, Gained: 1, Key: "a", Usual: Line{"a\t1 2", 1}, Other: Line{"a\t1,2", 1}}},
		{"9007199254740993\n", "9007199254740992\n", Difference{Lost: 1, Gained: 1, Key: "9007199254740992", Other: Line{"9007199254740992", 1}}},
	} {
		if got, err := compare(t.Context(), output(c.usual), output(c.other), 0); err != nil || *got != c.want {
			t.Errorf("%q and %q: got %+v, %v", c.usual, c.other, got, err)
		}
	}
}
