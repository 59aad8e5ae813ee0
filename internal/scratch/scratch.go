// Package scratch makes private temporary directories that outlive a killed
// process only until the next one starts.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A Dir is a directory that only its user can enter. Its process holds a lock
// on it, which is how others tell that it is in use.
type Dir struct {
	Path string
	lock *os.File
}

// New removes the abandoned directories in parent whose names start with
// prefix, and makes a new one. An empty parent is the system's temporary directory.
func New(parent, prefix string) (*Dir, error) {
	if parent == "" {
		parent = os.TempDir()
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	for _, dir := range Abandoned(parent, prefix) {
		_ = dir.Remove()
	}
	for {
		path, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return nil, err
		}
		dir, err := claim(path)
		switch {
		case err == nil:
			return dir, nil
		case !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist):
			return &Dir{Path: path}, nil // Without locks nobody can sweep it either.
		}
		// Another process swept the directory before we had locked it.
	}
}

// Abandoned claims the directories that [New] made for processes of this user
// that have since died. The caller removes them.
func Abandoned(parent, prefix string) []*Dir {
	entries, _ := os.ReadDir(parent)
	var dirs []*Dir
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), prefix)
		if !ok || !entry.IsDir() || suffix == "" || strings.Trim(suffix, "0123456789") != "" {
			continue
		}
		if info, err := entry.Info(); err != nil || !private(info) {
			continue
		}
		if dir, err := claim(filepath.Join(parent, entry.Name())); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Remove deletes the directory and all that it holds.
func (d *Dir) Remove() error {
	err := os.RemoveAll(d.Path)
	_ = d.lock.Close()
	return err
}

func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm() == 0o700
}

func claim(path string) (*Dir, error) {
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	return &Dir{Path: path, lock: lock}, nil
}
