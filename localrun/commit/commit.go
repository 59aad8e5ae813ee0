// Package commit makes a job's output directory appear whole or not at all.
//
// Everything is prepared in a hidden directory beside the target, on the same
// file system, so that publishing is a rename:
//
//	.out.riffle-123/attempts/ID/   what one attempt writes
//	.out.riffle-123/new/           the files of the winning attempts
//	.out.riffle-123/old/           the output being replaced, for an instant
package commit

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/storage"
)

const successMarker = "_SUCCESS"

// A Target is where a job's output goes.
type Target struct {
	FS   storage.FS
	Path string
	// Overwrite allows the output of an earlier job to be replaced, unless it
	// holds one of the URIs in Reads.
	Overwrite bool
	Reads     []string
	// Temporary output is read and removed at once, so it need not reach the disk.
	Temporary bool
}

// An Output is a directory in the making. It is safe for concurrent use.
type Output struct {
	Target
	root    string
	local   *scratch.Dir
	created []string // the target's parents that did not exist, innermost first
	moving  sync.Mutex
}

// Begin checks the target and prepares the output. The caller must Close it.
func Begin(target Target) (*Output, error) {
	o := &Output{Target: target}
	if o.FS == storage.Local {
		o.Path = realPath(o.Path)
	}
	o.Path = path.Clean(o.Path)
	parent, prefix := path.Dir(o.Path), fmt.Sprintf(".%.200s.riffle-", path.Base(o.Path))
	if o.FS == storage.Local {
		for _, dir := range scratch.Abandoned(parent, prefix) {
			_ = (&Output{Target: o.Target, root: dir.Path, local: dir}).Close()
		}
	}
	if _, err := o.Check(); err != nil {
		return nil, err
	}
	if err := o.makeRoot(parent, prefix); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot create the output %s: %w", target.Path, err), o.Close())
	}
	return o, nil
}

func (o *Output) makeRoot(parent, prefix string) (err error) {
	for dir := parent; dir != path.Dir(dir) && !o.exists(dir); dir = path.Dir(dir) {
		o.created = append(o.created, dir)
	}
	if err := o.FS.MkdirAll(parent); err != nil {
		return err
	}
	if o.FS != storage.Local {
		o.root = path.Join(parent, prefix+rand.Text())
		err = storage.MkdirPrivate(o.FS, o.root)
	} else if o.local, err = scratch.New(parent, prefix); err == nil {
		o.root = o.local.Path
	}
	if err != nil {
		return err
	}
	return o.FS.MkdirAll(o.root + "/new")
}

// AttemptDir returns the directory for the files of one attempt. It does not create it.
func (o *Output) AttemptDir(attempt string) string { return o.root + "/attempts/" + attempt }

// Create makes a file in an attempt's directory.
func (o *Output) Create(attempt, name string) (io.WriteCloser, error) {
	dir := o.AttemptDir(attempt)
	if err := o.FS.MkdirAll(dir); err != nil {
		return nil, err
	}
	if o.local == nil || !o.Temporary {
		return o.FS.Create(path.Join(dir, name))
	}
	file, err := os.Create(path.Join(dir, name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Accept adds an attempt's files to the output. The file part is on disk
// already. It returns the names that replace those of an earlier task, as on Hadoop.
func (o *Output) Accept(attempt, part string) (replaced []string, err error) {
	dir := o.AttemptDir(attempt)
	if o.local != nil {
		if os.Remove(dir) == nil { // it was empty
			return nil, nil
		}
		if !o.Temporary {
			if err := syncTree(dir, part); err != nil {
				return nil, err
			}
		}
	}
	o.moving.Lock()
	defer o.moving.Unlock()
	return o.merge(dir, o.root+"/new")
}

// Sync makes temporary output durable, for when it is kept after all.
func Sync(dir string) error { return errors.Join(syncTree(dir, ""), storage.Local.SyncDir(dir)) }

func syncTree(dir, except string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), name == dir, name == path.Join(dir, except):
			return nil
		case err == nil && (entry.IsDir() || entry.Type().IsRegular()):
			return storage.Local.SyncDir(name)
		}
		return err
	})
}

func (o *Output) merge(from, to string) (replaced []string, err error) {
	entries, err := o.FS.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for i := 0; err == nil && i < len(entries); i++ {
		name := entries[i].Name()
		source, target := path.Join(from, name), path.Join(to, name)
		if err = o.FS.Rename(source, target); !errors.Is(err, fs.ErrExist) {
			continue
		}
		if info, statErr := o.FS.Stat(target); statErr == nil && info.IsDir() && entries[i].IsDir() {
			var inner []string
			inner, err = o.merge(source, target)
			replaced, err = append(replaced, inner...), errors.Join(err, o.FS.SyncDir(target))
		} else if err = o.FS.RemoveAll(target); err == nil {
			replaced, err = append(replaced, name), o.FS.Rename(source, target)
		}
	}
	return replaced, err
}

// Reject removes an attempt's files.
func (o *Output) Reject(attempt string) { _ = o.FS.RemoveAll(o.AttemptDir(attempt)) }

// Publish puts the accepted files in place, durably, with _SUCCESS if mark is set.
func (o *Output) Publish(mark bool) error {
	fresh := o.root + "/new"
	if mark {
		marker, err := o.FS.Create(path.Join(fresh, successMarker))
		if err == nil {
			err = marker.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := o.FS.SyncDir(fresh); err != nil {
		return err
	}
	// Somebody may have made or changed the target while the job ran.
	exists, err := o.Check()
	if exists && err == nil {
		err = o.FS.Rename(o.Path, o.root+"/old")
	}
	if err != nil {
		return err
	}
	if err := o.FS.Rename(fresh, o.Path); err != nil {
		return err
	}
	for _, dir := range append([]string{o.Path}, o.created...) {
		if err := o.FS.SyncDir(path.Dir(dir)); err != nil {
			return err
		}
	}
	o.created = nil
	return nil
}

// Close removes every trace of the work, other than what Publish put in place.
func (o *Output) Close() (err error) {
	if o.root != "" && o.exists(o.root+"/old") && o.exists(o.root+"/new") && !o.exists(o.Path) {
		// Publish got only half way.
		if err := o.FS.Rename(o.root+"/old", o.Path); err != nil {
			return fmt.Errorf("the earlier output is in %s/old: %w", o.root, err)
		}
	}
	if o.local != nil {
		err = o.local.Remove()
	} else if o.root != "" {
		err = o.FS.RemoveAll(o.root)
	}
	for _, dir := range o.created {
		if entries, err := o.FS.ReadDir(dir); err == nil && len(entries) == 0 {
			_ = o.FS.RemoveAll(dir)
		}
	}
	return err
}

func (o *Output) exists(name string) bool {
	_, err := o.FS.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}
