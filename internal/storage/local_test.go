package storage

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestResolveLocalNames(t *testing.T) {
	for name, want := range map[string]string{
		"a/b": "a/b", "12:30.log": "12:30.log", "a:b": "a:b",
		"file:/a b#c%20": "/a b#c%20", "FILE:///a?": "/a?", "file://localhost/a": "/a",
	} {
		if fsys, path, err := ResolveIn(t.Context(), "file:///", name); err != nil || fsys != Local || path != want {
			t.Errorf("%s: got %q, %v", name, path, err)
		}
	}
	for _, c := range []struct{ defaultFS, name, want string }{
		{"", "file://a/b", "file:///a/b"},
		{"", "s3a://id:secret@bucket/a", "s3a://"},
		{"s3a://bucket", "a", "s3a://"},
	} {
		if _, _, err := ResolveIn(t.Context(), c.defaultFS, c.name); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestLocalNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	content := bytes.Repeat([]byte("x"), cachedSize+1)
	w, err := Local.Create("file")
	if err != nil {
		t.Fatal(err)
	}
	_, err = w.Write(content)
	if err := errors.Join(err, w.Close(), Local.MkdirAll("dir/sub"), Local.MkdirAll("empty"), Local.SyncDir(".")); err != nil {
		t.Fatal(err)
	}
	_, err = Local.Create("file")
	for _, err := range []error{err, Local.Rename("dir", "empty"), Local.Rename("file", "dir")} {
		if !errors.Is(err, fs.ErrExist) {
			t.Errorf("got %v, want an ErrExist", err)
		}
	}
	if err := Local.Rename("file", "dir/file"); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("dir/file"); err != nil || !bytes.Equal(got, content) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestLocalReadDirFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Symlink(".", dir+"/b"), os.Symlink("gone", dir+"/a")); err != nil {
		t.Fatal(err)
	}
	infos, err := Local.ReadDir(dir)
	if err != nil || len(infos) != 2 || infos[0].Mode().Type() != fs.ModeSymlink || infos[1].Name() != "b" || !infos[1].IsDir() {
		t.Errorf("got %v, %v", infos, err)
	}
}
