package submit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/input"
)

// mirror is the part of the staging directory that holds local inputs under
// their absolute paths. There the user's patterns match what they match here,
// and a mapper sees names that end and sort as the originals do.
const mirror = "/input"

// redirectInputs points the job's file: inputs at the mirror.
func (s *submission) redirectInputs(ctx context.Context) error {
	var inputs []string
	for _, word := range s.job.Inputs {
		for _, name := range input.SplitList(word) {
			pattern, local := localPath(name)
			switch {
			case local && s.site.sharesDisk():
				name = "file:" + pattern
			case local:
				var err error
				if name, err = s.staged(ctx, mirror+pattern); err != nil {
					return err
				}
				s.uploads = append(s.uploads, pattern)
			}
			inputs = append(inputs, name)
		}
	}
	s.job.Inputs = inputs
	return nil
}

// unmirror spells the uploaded files in text by their local names.
func (s *submission) unmirror(text string) string {
	if s.staging == "" {
		return text
	}
	return strings.ReplaceAll(text, s.staging+mirror, "")
}

// localFiles returns the files that Hadoop would find for a local pattern.
func (s *submission) localFiles(ctx context.Context, pattern string) ([]input.File, error) {
	return input.List(ctx, &jobconf.Job{Inputs: []string{"file:" + pattern}, Conf: s.job.Conf})
}

// upload makes the staging directory, and fills its mirror.
func (s *submission) upload(ctx context.Context) error {
	if s.staging == "" {
		return nil
	}
	var files []input.File
	var dirs []string
	for _, pattern := range s.uploads {
		found, err := s.localFiles(ctx, pattern)
		if err != nil {
			return err
		}
		if files = append(files, found...); len(found) == 0 {
			dirs = append(dirs, pattern) // Hadoop must find an empty directory too.
		}
	}
	fsys, staging, err := storage.Resolve(ctx, s.staging)
	if err != nil {
		return err
	}
	for _, file := range files {
		dirs = append(dirs, filepath.Dir(file.Path))
	}
	if err := storage.MkdirPrivate(fsys, staging); err != nil {
		return err
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		if err := fsys.MkdirAll(staging + mirror + dir); err != nil {
			return err
		}
	}
	return s.transfer(ctx, "upload", files, fsys, func(name string) string { return staging + mirror + name })
}

// parallelCopies hides the round trips that each small file costs.
const parallelCopies = 8

// transfer copies each of the files, once, to its place on fsys.
func (s *submission) transfer(ctx context.Context, phase string, files []input.File, fsys storage.FS, place func(string) string) error {
	slices.SortFunc(files, func(a, b input.File) int { return strings.Compare(a.Path, b.Path) })
	files = slices.CompactFunc(files, func(a, b input.File) bool { return a.Path == b.Path })
	var size int64
	for _, file := range files {
		size += file.Size
	}
	s.options.Meter.Begin(phase, status.Bytes, size)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCopies)
	for _, file := range files {
		group.Go(func() error {
			if err := s.copyFile(ctx, file, fsys, place(file.Path)); err != nil {
				return fmt.Errorf("cannot %s %s: %w", phase, file.Name(), err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *submission) copyFile(ctx context.Context, file input.File, fsys storage.FS, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	from, err := file.FS.Open(file.Path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := fsys.Create(name)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(to, meteredReader{ctx, from, s.options.Meter}, make([]byte, min(file.Size+1, 1<<20)))
	return cmp.Or(err, to.Close())
}

// A meteredReader shows its progress, and stops when ctx ends.
type meteredReader struct {
	ctx   context.Context
	r     io.Reader
	meter *status.Meter
}

func (m meteredReader) Read(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.r.Read(p)
	m.meter.Add(int64(n))
	return n, err
}
