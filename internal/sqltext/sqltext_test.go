package sqltext

import (
	"slices"
	"testing"
)

func FuzzNames(f *testing.F) {
	f.Add("id", " a,`b")
	f.Add("`", ",")
	f.Fuzz(func(t *testing.T, first, second string) {
		SplitNames(first)
		if got := SplitNames(Name(first) + ", " + Name(second)); !slices.Equal(got, []string{first, second}) {
			t.Errorf("got %q", got)
		}
	})
}
