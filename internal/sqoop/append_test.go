package sqoop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/storage"
)

// A hookedFS calls a function before each rename, which fails if that does.
type hookedFS struct {
	storage.FS
	before func(count int) error
	count  int
}

func (h *hookedFS) Rename(from, to string) error {
	h.count++
	if err := h.before(h.count); err != nil {
		return err
	}
	return h.FS.Rename(from, to)
}

// appendLetters appends a part for each letter.
func appendLetters(t *testing.T, dir, letters string, before func(count int) error) error {
	a := appender{&hookedFS{FS: storage.Local, before: before}, dir, func(string) {}}
	staging := a.newName()
	for n, letter := range letters {
		name := fmt.Sprintf("%s/part-m-%05d.gz", staging, n)
		if err := errors.Join(os.MkdirAll(staging, 0o700), os.WriteFile(name, []byte{byte(letter)}, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return a.add(staging)
}

func mustAppend(t *testing.T, dir, letters string) {
	if err := appendLetters(t, dir, letters, func(int) error { return nil }); err != nil {
		t.Fatal(err)
	}
}

func letters(dir string) (all string) {
	names, _ := filepath.Glob(dir + "/part-m-*.gz")
	for _, name := range names {
		content, _ := os.ReadFile(name)
		all += string(content)
	}
	return all
}

// mostRenames is more than an append of three parts makes, with another to undo.
const mostRenames = 12

func TestAppendCanBeRepeatedAfterAnyDeath(t *testing.T) {
	for first := range mostRenames {
		for second := range mostRenames {
			dir := t.TempDir()
			mustAppend(t, dir, "ab")
			for _, allowed := range []int{first, second, mostRenames} {
				if appendLetters(t, dir, "xyz", func(count int) error {
					if count > allowed {
						return os.ErrClosed
					}
					return nil
				}) == nil {
					break
				}
			}
			mustAppend(t, dir, "c")
			if got := letters(dir); got != "abxyzc" {
				t.Errorf("after deaths at rename %d and %d: %q", first, second, got)
			}
		}
	}
}

func TestOverlappingAppendIsWholeOrAbsent(t *testing.T) {
	for at := 1; at <= 6; at++ {
		dir := t.TempDir()
		mustAppend(t, dir, "ab")
		err := appendLetters(t, dir, "xyz", func(count int) error {
			if count == at {
				mustAppend(t, dir, "cd")
			}
			return nil
		})
		want := "abxyzcd"
		if err != nil {
			want = strings.Replace(want, "xyz", "", 1)
		}
		if got := letters(dir); got != want {
			t.Errorf("overtaken at rename %d: %q, %v", at, got, err)
		}
	}
}
