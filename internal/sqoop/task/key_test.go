package task

import (
	"errors"
	"slices"
	"testing"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
)

var keyColumns = []value.Column{{Name: "n", Kind: value.Integer}, {Name: "s"}}

func findColumn(name string) (int, error) {
	if i := slices.IndexFunc(keyColumns, func(c value.Column) bool { return c.Name == name }); i >= 0 {
		return i, nil
	}
	return 0, errors.New("no such column")
}

func TestKeyFormat(t *testing.T) {
	for _, c := range []struct {
		format, want string
		separable    bool
	}{
		{"{n}:custom", "7:custom", true}, {"{{{n}}}\t键{s}", `{7}\t键张三`, true},
		{"{s}_{n}", "张三_7", false}, {"{n}{n}", "77", false}, {"{n}0{n}", "707", false},
	} {
		key, err := ParseKey(c.format, findColumn)
		if err != nil {
			t.Fatal(err)
		}
		got, err := key.append(nil, keyColumns, [][]byte{[]byte("7"), []byte("张三")})
		if string(got) != c.want || err != nil || key.Separable(keyColumns) != c.separable {
			t.Errorf("%s: got %q, %v; separable: %v", c.format, got, err, !c.separable)
		}
	}
	for _, bad := range []string{"", "n", "{n", "{n}}", "{x}"} {
		if _, err := ParseKey(bad, findColumn); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func FuzzKeyFormat(f *testing.F) {
	f.Add("{{{n}}}_{s}")
	f.Fuzz(func(t *testing.T, format string) {
		if key, err := ParseKey(format, findColumn); err == nil && len(key.Texts) != len(key.Columns)+1 {
			t.Fatalf("got %+v", key)
		}
	})
}
