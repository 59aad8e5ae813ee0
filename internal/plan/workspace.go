package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/commit"
)

// The prefixes of a plan's local directory: while it runs, after it has been
// kept, and in a script. Only the first is swept away when its process has died.
const (
	runningPrefix = "riffle-plan-"
	keptPrefix    = "riffle-kept-"
	scriptPrefix  = "riffle-script-"
)

// A workspace is a plan's temporary data. A plain job never makes one.
type workspace struct {
	dir    *scratch.Dir
	files  []generated
	work   string   // the URI of the directory for jobs' outputs
	remote []string // URIs of directories outside dir that are the plan's to remove
}

// A generated file is in the local directory. A script makes it again from its
// content, or, where that is large or secret, from the output of recipe.
type generated struct {
	path    string
	content []byte
	recipe  string
}

// path returns the place of a file or a directory in the local directory.
func (w *workspace) path(name string) (string, error) {
	if w.dir == nil {
		dir, err := scratch.New("", runningPrefix)
		if err != nil {
			return "", fmt.Errorf("cannot make a temporary directory (set TMPDIR to choose its place): %w", err)
		}
		w.dir = dir
	}
	return filepath.Join(w.dir.Path, name), nil
}

// create makes a private file, and notes how a script would.
func (w *workspace) create(name string, file generated) (*os.File, error) {
	var err error
	if file.path, err = w.path(name); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(file.path), 0o700); err != nil {
		return nil, err
	}
	w.files = append(w.files, file)
	return os.OpenFile(file.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// write makes a file and returns its path. With a recipe, only the file holds the content.
func (w *workspace) write(name string, content []byte, recipe string) (string, error) {
	entry := generated{recipe: recipe}
	if recipe == "" {
		entry.content = content
	}
	file, err := w.create(name, entry)
	if err != nil {
		return "", err
	}
	if _, err := file.Write(content); err != nil {
		_ = file.Close()
		return "", err
	}
	return file.Name(), file.Close()
}

// makeWorkDir makes the directory for jobs' outputs before Hadoop would, so that it is private.
func (w *workspace) makeWorkDir(ctx context.Context) error {
	if isLocal(w.work) {
		return nil
	}
	fs, path, err := storage.Resolve(ctx, w.work)
	if err != nil {
		return err
	}
	return storage.MkdirPrivate(fs, path)
}

// holds reports whether a URI is inside the local directory.
func (w *workspace) holds(uri string) bool {
	path, ok := localPath(uri)
	return ok && w.dir != nil && strings.HasPrefix(path, w.dir.Path+"/")
}

// keep saves a job's output from Close, and returns where it now is.
func (w *workspace) keep(uri string) (string, error) {
	if path, _ := localPath(uri); w.holds(uri) {
		if err := commit.Sync(path); err != nil {
			return "", err
		}
		parent, err := os.MkdirTemp(filepath.Dir(w.dir.Path), keptPrefix)
		if err != nil {
			return "", err
		}
		kept := filepath.Join(parent, filepath.Base(path))
		return storage.Local.URI(kept), os.Rename(path, kept)
	}
	w.remote = slices.DeleteFunc(w.remote, func(dir string) bool { return dir == uri || strings.HasPrefix(uri, dir+"/") })
	return uri, nil
}

// localPath returns the path in a file: URI.
func localPath(uri string) (string, bool) {
	path, ok := strings.CutPrefix(uri, "file:")
	return filepath.Clean(path), ok
}

// cleanUpTime bounds a removal, which must go on after an interruption.
const cleanUpTime = 30 * time.Second

func removeAll(uri string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpTime)
	defer cancel()
	fs, path, err := storage.Resolve(ctx, uri)
	if err == nil {
		err = fs.RemoveAll(path)
	}
	if err != nil {
		return fmt.Errorf("cannot remove the temporary directory %s: %w", uri, err)
	}
	return nil
}
