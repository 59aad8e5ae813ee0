package sqoop

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sqoop/task"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/commit"
	"github.com/riffle-mr/riffle/localrun/input"
)

// resolve finds a path where Sqoop would: on Hadoop's default file system, if one is configured.
func (r *run) resolve(ctx context.Context, name string) (storage.FS, string, error) {
	site, err := hadoopconf.Hadoop()
	if err != nil {
		return nil, "", err
	}
	return storage.ResolveIn(ctx, r.base.Conf.Get(jobconf.DefaultFS, site.Get(jobconf.DefaultFS)), name)
}

func (r *run) importToFiles(ctx context.Context, src *source) (err error) {
	spec := &task.Spec{Work: task.WriteFiles, Columns: src.selected}
	if spec.Format, err = r.Format(); err != nil {
		return err
	}
	r.flushWarnings()
	if spec.Codec, err = r.codec(); err != nil {
		return err
	}
	for _, name := range nameList(r.Get("merge-key")) {
		i, err := src.selected.index(name)
		if err != nil {
			return fmt.Errorf("--merge-key: %w", err)
		}
		spec.MergeKey = append(spec.MergeKey, i)
	}
	name := cmp.Or(r.Get("target-dir"), cmp.Or(r.Get("warehouse-dir"), ".")+"/"+unquoteName(r.Get("table")))
	target := commit.Target{Overwrite: true}
	if target.FS, target.Path, err = r.resolve(ctx, name); err != nil {
		return err
	}
	splits, _ := r.mappers()
	rows, uri := r.db.forJob(src.input(splits)), target.FS.URI(target.Path)

	_, err = target.FS.Stat(target.Path)
	appends := r.Has("append") || r.Get("incremental") == "append"
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && r.Has("delete-target-dir"):
		r.options.Overwrite = r.Has("delete-target-dir")
		return r.writeFiles(ctx, spec, uri, rows)
	case err != nil:
		return status.PathsError(err)
	case !appends && !r.Has("merge-key") && r.Has("incremental"):
		return status.PathsError(fmt.Errorf("%s already exists: add --merge-key to replace the rows that have changed, or --append", uri))
	case !appends && !r.Has("merge-key"):
		return status.PathsError(fmt.Errorf("%s already exists: add --delete-target-dir or --append, or choose another --target-dir", uri))
	case r.DryRun:
		return errors.New("--dry-run has no script for adding to a directory that exists")
	case r.Has("merge-key"):
		return r.merge(ctx, spec, target, rows)
	}
	return r.appendTo(ctx, spec, target, rows)
}

func (r *run) codec() (string, error) {
	name := r.Get("compression-codec")
	if name == "" && (r.Has("compress") || r.base.Conf.Bool(jobconf.CompressOutput, false)) {
		name = r.base.Conf.Get(jobconf.OutputCodec, codec.Gzip.Name)
	}
	if name == "" || name == "none" {
		return "", nil
	}
	c, err := codec.ByName(name)
	if err != nil {
		return "", fmt.Errorf("--compression-codec: %w", err)
	}
	return c.Name, nil
}

func (r *run) writeFiles(ctx context.Context, spec *task.Spec, output string, inputs ...string) error {
	job, err := r.newJob(spec, output, inputs...)
	if err != nil {
		return err
	}
	job.LazyOutput = true // The tasks make their own files.
	options := r.options
	options.Finish = func(result *status.Result) error {
		// The engine sees no record of a side file, and would report none.
		result.Counters = slices.DeleteFunc(result.Counters, func(c status.Counter) bool { return c.Group == status.FrameworkGroup })
		if r.options.Finish == nil {
			return nil
		}
		return r.options.Finish(result)
	}
	if spec.Work == task.MergeFiles {
		readWholeFiles(job)
		job.Reducer = task.Reducer
		job.Conf.Set(jobconf.Reduces, strconv.Itoa(max(1, r.base.Reducers())))
	}
	return r.Execute(ctx, []*jobconf.Job{job}, options)
}

// merge replaces a directory with its own rows and the new ones.
func (r *run) merge(ctx context.Context, spec *task.Spec, target commit.Target, rows string) (err error) {
	const attempt = "merge"
	output, err := commit.Begin(target)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, output.Close()) }()
	uri := target.FS.URI(target.Path)
	r.options.Finish = func(result *status.Result) error {
		if _, err := output.Accept(attempt, ""); err != nil {
			return err
		}
		result.Output = uri
		return output.Publish(true)
	}
	spec.Work = task.MergeFiles
	return r.writeFiles(ctx, spec, target.FS.URI(output.AttemptDir(attempt)), rows, input.Escape(uri))
}

func (r *run) appendTo(ctx context.Context, spec *task.Spec, target commit.Target, rows string) error {
	// Hadoop's readers skip this name.
	staging := path.Join(target.Path, "_riffle-"+rand.Text())
	defer func() { _ = target.FS.RemoveAll(staging) }() // A leftover must not make the import look like one to repeat.
	r.options.Finish = func(result *status.Result) error {
		result.Output = target.FS.URI(target.Path)
		return moveParts(target.FS, staging, target.Path)
	}
	return r.writeFiles(ctx, spec, target.FS.URI(staging), rows)
}

var partPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^part-(?:[mr]-)?(\d{5,9})(.*)$`)
})

// moveParts numbers the part files of one directory after those of another, and
// moves them all there or none.
func moveParts(files storage.FS, from, to string) error {
	fresh, err := files.ReadDir(from)
	if err != nil {
		return err
	}
	present, err := files.ReadDir(to)
	if err != nil {
		return err
	}
	next := 0
	for _, entry := range present {
		if match := partPattern().FindStringSubmatch(entry.Name()); match != nil {
			number, _ := strconv.Atoi(match[1])
			next = max(next, number+1)
		}
	}
	var moved []string
	for _, entry := range fresh {
		match := partPattern().FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		name := path.Join(to, fmt.Sprintf("part-m-%05d%s", next+len(moved), match[2]))
		if err := files.Rename(path.Join(from, entry.Name()), name); err != nil {
			for _, name := range moved {
				err = errors.Join(err, files.RemoveAll(name))
			}
			return fmt.Errorf("cannot append to %s: %w", files.URI(to), err)
		}
		moved = append(moved, name)
	}
	return files.SyncDir(to)
}
