package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
)

// A File is one of a job's input files.
type File struct {
	FS        storage.FS
	Path, URI string
	Size      int64
}

// Name returns what to call the file in a message.
func (f *File) Name() string {
	if f.FS == storage.Local {
		return f.Path
	}
	return f.URI
}

// explain names the file in an error from reading it.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := err.(*fs.PathError); ok { //nolint:errorlint // Only an outermost name is redundant.
		err = named.Err
	}
	if errors.Is(err, syscall.EPIPE) {
		// A broken connection to HDFS must not pass for a mapper that stopped reading.
		err = errors.New(err.Error())
	}
	return fmt.Errorf("input %s: %w", f.Name(), err)
}

// List returns the files that the job's inputs name, as FileInputFormat finds
// them. Input that is missing or cannot be used is a [status.ErrPaths].
func List(ctx context.Context, job *jobconf.Job) ([]File, error) {
	l := lister{
		recursive:     job.Conf.Bool(jobconf.InputRecursive, false),
		ignoreSubdirs: job.Conf.Bool(jobconf.IgnoreSubdirs, false),
	}
	for _, word := range job.Inputs {
		for _, name := range SplitList(word) {
			if name == "" {
				return nil, status.PathsError(fmt.Errorf("-input %q has an empty path in it", word))
			}
			fsys, pattern, err := storage.ResolveIn(ctx, job.Conf.Get(jobconf.DefaultFS, ""), name)
			if err != nil {
				return nil, err
			}
			if err := l.addPattern(ctx, fsys, name, pattern); err != nil {
				return nil, err
			}
		}
	}
	return l.files, nil
}

type lister struct {
	recursive, ignoreSubdirs bool
	files                    []File
}

func (l *lister) addPattern(ctx context.Context, fsys storage.FS, name, pattern string) error {
	matches, err := glob(fsys, pattern)
	if err != nil {
		return unusable(name, err)
	}
	visible := 0
	for _, m := range matches {
		if storage.IsHidden(path.Base(m.path)) {
			continue
		}
		visible++
		file := File{FS: fsys, Path: m.path, URI: fsys.URI(m.path)}
		if m.info.IsDir() {
			err = l.addDir(ctx, file)
		} else {
			err = l.addFile(file, m.info)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case visible > 0:
		return nil
	case len(matches) > 0:
		return refuse("input %s is skipped, as on Hadoop, because its name starts with _ or a dot; rename it", name)
	case hasMeta(pattern):
		return refuse("input %s matches no file", name)
	default:
		return refuse("input %s does not exist (looked for %s)", name, fsys.URI(pattern))
	}
}

func (l *lister) addDir(ctx context.Context, dir File) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	entries, err := dir.FS.ReadDir(dir.Path)
	if err != nil {
		return unusable(dir.Name(), err)
	}
	for _, info := range entries {
		file := File{FS: dir.FS, Path: join(dir.Path, info.Name()), URI: join(dir.URI, info.Name())}
		switch {
		case storage.IsHidden(info.Name()):
		case !info.IsDir():
			err = l.addFile(file, info)
		case l.recursive:
			err = l.addDir(ctx, file)
		case !l.ignoreSubdirs:
			err = refuse("input %s is a subdirectory; to read it, give -D %s=true; to skip it, -D %s=true",
				file.Name(), jobconf.InputRecursive, jobconf.IgnoreSubdirs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) addFile(file File, info fs.FileInfo) error {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return refuse("input %s is a link that leads to no file; repair or remove it", file.Name())
	case !info.Mode().IsRegular() && file.Path != os.DevNull:
		return refuse("input %s is a pipe or a device, which cannot be split or read again by a retry; save its data to a file first", file.Name())
	}
	file.Size = info.Size()
	l.files = append(l.files, file)
	return nil
}

func refuse(format string, args ...any) error { return status.PathsError(fmt.Errorf(format, args...)) }

// unusable tells the faults of a path from those of the file system that it is on.
func unusable(name string, err error) error {
	err = fmt.Errorf("input %s: %w", name, err)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, path.ErrBadPattern) {
		return status.PathsError(err)
	}
	return err
}
