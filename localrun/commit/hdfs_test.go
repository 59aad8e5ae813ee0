//go:build services

package commit

import (
	"cmp"
	"testing"

	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestAnOutputOnHDFSIsPrivateUntilPublished(t *testing.T) {
	files, dir, err := storage.Resolve(t.Context(), testenv.HDFS(t)+"/tmp/"+testenv.Unique("commit"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.RemoveAll(dir) })
	o, err := Begin(Target{FS: files, Path: dir + "/out"})
	if err != nil {
		t.Fatal(err)
	}
	hidden, hiddenErr := files.Stat(o.root)
	if err := cmp.Or(hiddenErr, o.Publish(true), o.Close()); err != nil {
		t.Fatal(err)
	}
	published, err := files.Stat(o.Path)
	if err != nil {
		t.Fatal(err)
	}
	if hidden.Mode().Perm() != 0o700 || published.Mode().Perm() != 0o755 {
		t.Errorf("the modes are %v in the making and %v when published", hidden.Mode(), published.Mode())
	}
}
