package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Local is this machine's file system. Relative paths are in the working directory.
var Local FS = local{}

type local struct{}

func (local) Open(path string) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (local) Create(path string) (io.WriteCloser, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &durableFile{file: f}, nil
}

func (local) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
func (local) MkdirAll(path string) error            { return os.MkdirAll(path, 0o777) }
func (local) RemoveAll(path string) error           { return os.RemoveAll(path) }

// BlockSize is HDFS's usual one, so that files split as they would on a cluster.
func (local) BlockSize() int64 { return 128 << 20 }

func (local) ReadDir(path string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	infos := make([]fs.FileInfo, 0, len(entries))
	for _, entry := range entries {
		info, err := os.Stat(path + "/" + entry.Name())
		if err != nil {
			info, err = entry.Info()
		}
		switch {
		case err == nil:
			infos = append(infos, info)
		case !errors.Is(err, fs.ErrNotExist): // Else it was removed since the listing.
			return nil, err
		}
	}
	return infos, nil
}

func (local) Rename(from, to string) error {
	err := renameExclusive(from, to)
	if isUnsupported(err) {
		// NFS and some others have no atomic form.
		if _, err = os.Lstat(to); err != nil {
			return os.Rename(from, to)
		}
		err = syscall.EEXIST
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

func (local) SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = dir.Sync(); isUnsupported(err) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}

func isUnsupported(err error) bool {
	return errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

func (local) URI(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return "file:" + path
}
