package sqoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sqltext"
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
	name := cmp.Or(r.Get("target-dir"), cmp.Or(r.Get("warehouse-dir"), ".")+"/"+sqltext.BareName(r.Get("table")))
	target := commit.Target{Overwrite: true}
	if target.FS, target.Path, err = r.resolve(ctx, name); err != nil {
		return err
	}
	rows, uri := r.db.forJob(src.input(r.mappers)), target.FS.URI(target.Path)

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
