package submit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/commit"
	"github.com/riffle-mr/riffle/localrun/input"
)

const (
	successMarker = "_SUCCESS"
	wholeJob      = "job" // the one attempt that package commit is told of
)

// target returns the job's output and whether it exists. It has no FS if only
// Hadoop can reach it, which is no error unless it is to be overwritten.
func (s *site) target(ctx context.Context, overwrite bool) (target commit.Target, exists bool, err error) {
	uri, err := s.qualify(ctx, s.job.Output)
	if err == nil {
		target.FS, target.Path, err = storage.Resolve(ctx, uri)
	}
	switch {
	case overwrite && !s.reaches(s.job.Output):
		return target, false, errors.New("-overwrite works on HDFS and local files; remove the old output with `hadoop fs -rm -r`")
	case err != nil && !overwrite:
		return commit.Target{}, false, ctx.Err()
	case err != nil:
		return target, false, err
	}
	if target.Overwrite = overwrite; overwrite {
		target.Reads = s.reads(ctx)
	}
	exists, err = target.Check()
	return target, exists, err
}

// reads returns the URIs of the job's inputs. What cannot be listed is left
// for Hadoop to report.
func (s *site) reads(ctx context.Context) (uris []string) {
	for _, word := range s.job.Inputs {
		for _, name := range input.SplitList(word) {
			if uri, err := s.qualify(ctx, name); err == nil {
				files, _ := input.List(ctx, &jobconf.Job{Inputs: []string{uri}, Conf: s.job.Conf})
				uris = append(uris, uri)
				for _, file := range files {
					uris = append(uris, file.URI)
				}
			}
		}
	}
	return uris
}

// downloads reports whether the output belongs on this machine's disk, where
// tasks cannot put it.
func (s *submission) downloads() bool {
	_, local := localPath(s.original.Output)
	return local && !s.site.sharesDisk()
}

// placeOutput decides where Hadoop writes. That is the output itself, unless
// it has to be downloaded or is to replace another.
func (s *submission) placeOutput(ctx context.Context) error {
	target, exists, err := s.site.target(ctx, s.options.Overwrite)
	if s.output = s.job.Output; err != nil || target.FS == nil {
		return err
	}
	s.output = target.FS.URI(target.Path)
	if s.job.Output = s.output; !exists && !s.downloads() {
		return nil
	}
	if s.pending, err = commit.Begin(target); err != nil {
		return err
	}
	if s.job.Output = target.FS.URI(s.pending.AttemptDir(wholeJob)); s.downloads() {
		s.job.Output, err = s.staged(ctx, "/output")
	}
	return err
}

// publish moves the output of a job that has succeeded into place.
func (s *submission) publish(ctx context.Context) (err error) {
	if s.pending == nil {
		return nil
	}
	mark := false
	if s.downloads() {
		if mark, err = s.download(ctx); err != nil {
			s.keepStaging = true
			return fmt.Errorf("%w; the job's output is kept in %s", err, s.job.Output)
		}
	}
	if _, err := s.pending.Accept(wholeJob, ""); err != nil {
		return status.PathsError(err)
	}
	return s.pending.Publish(mark)
}

// download fetches all but the marker, which must be made last, and reports
// whether there was one.
func (s *submission) download(ctx context.Context) (marked bool, err error) {
	remote, root, err := storage.Resolve(ctx, s.job.Output)
	if err != nil {
		return false, err
	}
	place := func(name string) string { return s.pending.AttemptDir(wholeJob) + strings.TrimPrefix(name, root) }
	var files []input.File
	for dirs := []string{root}; len(dirs) > 0; dirs = dirs[1:] {
		entries, err := remote.ReadDir(dirs[0])
		if err = errors.Join(err, storage.Local.MkdirAll(place(dirs[0]))); err != nil {
			return false, err
		}
		for _, entry := range entries {
			switch name := path.Join(dirs[0], entry.Name()); {
			case entry.IsDir():
				dirs = append(dirs, name)
			case name == path.Join(root, successMarker):
				marked = true
			default:
				files = append(files, input.File{FS: remote, Path: name, URI: remote.URI(name), Size: entry.Size()})
			}
		}
	}
	return marked, s.transfer(ctx, "download", files, storage.Local, place)
}

// abandon removes what a failed or killed job has left, so that it can be run
// again. Hadoop has seen to it that the output did not exist before.
func (s *submission) abandon(ctx context.Context, log *clientLog) {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	if log.jobDir != "" {
		s.remove(ctx, log.jobDir)
	}
	if log.job == "" || s.pending != nil {
		return
	}
	// A job that got to its end just as it was interrupted keeps its output.
	if fsys, dir, err := storage.Resolve(ctx, s.output); err == nil && hasScheme().MatchString(s.output) {
		if _, err := fsys.Stat(path.Join(dir, successMarker)); errors.Is(err, fs.ErrNotExist) {
			s.remove(ctx, s.output)
		}
	}
}

// remove deletes temporary data, or tells the user that it could not.
func (s *submission) remove(ctx context.Context, name string) {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	if !s.site.reaches(name) {
		return
	}
	fsys, dir, err := storage.ResolveIn(ctx, s.site.get(jobconf.DefaultFS), name)
	if err == nil {
		err = fsys.RemoveAll(dir)
	}
	if err != nil {
		s.options.Meter.Note(fmt.Sprintf("cannot remove %s: %v", name, err))
	}
}
