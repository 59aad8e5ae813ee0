package linesort

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/storage"
)

// An output takes the sorted lines. A regular file changes only on commit.
type output struct {
	io.Writer
	commit  func() error
	abandon func()
}

func openOutput(name string, stdout io.Writer) (*output, error) {
	if name == "" {
		if file, ok := stdout.(*os.File); ok {
			proc.GrowPipe(file)
		}
		return &output{stdout, func() error { return nil }, func() {}}, nil
	}
	old, err := os.Stat(name)
	if err == nil && !old.Mode().IsRegular() {
		device, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return &output{device, device.Close, func() { _ = device.Close() }}, nil
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	dir, err := scratch.New(filepath.Dir(name), ".riffle-sort-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, err)
	}
	draft := filepath.Join(dir.Path, filepath.Base(name))
	file, err := storage.Local.Create(draft)
	if err == nil && old != nil {
		err = os.Chmod(draft, old.Mode().Perm())
	}
	if err != nil {
		_ = dir.Remove()
		return nil, err
	}
	commit := func() error {
		if err := file.Close(); err != nil {
			return err
		}
		if err := os.Rename(draft, name); err != nil {
			return err
		}
		return storage.Local.SyncDir(filepath.Dir(name))
	}
	return &output{file, commit, func() { _, _ = file.Close(), dir.Remove() }}, nil
}
