package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/riffle-mr/riffle/internal/retry"
)

func init() { mounts["hdfs"] = mountHDFS }

// hdfsPatience outlasts a namenode's failover.
const hdfsPatience = time.Minute

// hdfsFS is HDFS for one caller. Once ctx has ended each operation is still
// tried once, so that an interrupted job can clean up.
type hdfsFS struct {
	*namenode
	ctx context.Context
}

func mountHDFS(ctx context.Context, authority, name string) (FS, string, error) {
	node, err := connectHDFS(ctx, authority)
	if err != nil {
		return nil, "", err
	}
	if !path.IsAbs(name) {
		name = path.Join(node.home, name)
	}
	return hdfsFS{node, ctx}, name, nil
}

func (h hdfsFS) URI(name string) string { return "hdfs://" + h.authority + path.Clean(name) }
func (h hdfsFS) BlockSize() int64       { return h.blockSize }

// SyncDir does nothing, since the namenode logs each change before it answers.
func (hdfsFS) SyncDir(string) error { return nil }

func (h hdfsFS) Stat(name string) (info fs.FileInfo, err error) {
	err = h.do("stat", name, func(name string) error {
		info, err = h.client.Stat(name)
		return err
	})
	return info, err
}

func (h hdfsFS) ReadDir(name string) (infos []fs.FileInfo, err error) {
	err = h.do("list", name, func(name string) error {
		dir, err := h.client.Open(name)
		if err != nil {
			return err
		}
		if !dir.Stat().IsDir() {
			return refusal("not a directory")
		}
		infos, err = dir.Readdir(0)
		return err
	})
	return infos, err
}

func (h hdfsFS) MkdirAll(name string) error {
	return h.do("mkdir", name, func(name string) error { return h.client.MkdirAll(name, 0o777&^h.umask) })
}

// MkdirPrivate is like MkdirAll, but only the user may enter what it makes.
func MkdirPrivate(fsys FS, name string) error {
	if h, ok := fsys.(hdfsFS); ok {
		return h.do("mkdir", name, func(name string) error { return h.client.MkdirAll(name, 0o700) })
	}
	return os.MkdirAll(name, 0o700)
}

func (h hdfsFS) RemoveAll(name string) error { return h.do("remove", name, h.client.RemoveAll) }

// Rename looks before it leaps, because the library can only ask the namenode
// to overwrite. The namenode itself never overwrites a directory that holds
// anything, so of two jobs that race for one output, one fails.
func (h hdfsFS) Rename(from, to string) error {
	source, err := h.Stat(from)
	if err != nil {
		return err
	}
	sent := false
	return h.do("rename "+path.Clean(from)+" to", to, func(to string) error {
		switch target, err := h.client.Stat(to); {
		case err == nil && sent && inode(target) == inode(source):
			return nil // Only the reply was lost.
		case err == nil:
			return fs.ErrExist
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		sent = true
		return h.client.Rename(path.Clean(from), to)
	})
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*hdfs.FileStatus).GetFileId() }

// A refusal is a failure that trying again cannot cure.
type refusal string

func (r refusal) Error() string { return string(r) }

// checkReplicated refuses an erasure-coded file, which the library would garble.
func checkReplicated(info fs.FileInfo) error {
	if policy := info.Sys().(*hdfs.FileStatus).GetEcPolicy(); policy != nil {
		return refusal("erasure coding is not supported; use a replicated directory, or run the job with `riffle submit`")
	}
	return nil
}

// do repeats an operation for as long as its failure may pass.
func (h hdfsFS) do(op, name string, try func(name string) error) error {
	name = path.Clean(name)
	return h.explain(op, name, persist(h.ctx, hdfsPatience, func() error { return try(name) }))
}

func persist(ctx context.Context, patience time.Duration, try func() error) error {
	return retry.Do(ctx, patience, func() error {
		err := try()
		if err != nil && !transient(err) {
			return retry.Permanent(err)
		}
		return err
	})
}

// transient tells a failure of the network, or of a namenode that is taking
// over, from an answer.
func transient(err error) bool {
	if remote, ok := errors.AsType[remoteError](err); ok {
		return remote.Exception() == "org.apache.hadoop.ipc.RetriableException"
	}
	if _, ok := errors.AsType[refusal](err); ok {
		return false
	}
	for _, answer := range []error{fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid} {
		if errors.Is(err, answer) {
			return false
		}
	}
	return true
}

// A remoteError is a Java exception from a server.
type remoteError interface {
	error
	hdfs.Error
}

// explain names the file by its URI, and adds what the library's message omits.
func (h hdfsFS) explain(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w to the HDFS user %s", err, h.client.User())
	}
	return &fs.PathError{Op: op, Path: h.URI(name), Err: withoutStackTrace(err)}
}

func withoutStackTrace(err error) error {
	if remote, ok := errors.AsType[remoteError](err); ok {
		line, _, _ := strings.Cut(remote.Message(), "\n")
		return errors.New(cmp.Or(line, remote.Exception()))
	}
	return err
}
