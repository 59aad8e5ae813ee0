package sqoop

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqoop/task"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun/input"
)

func (r *run) export(ctx context.Context) (err error) {
	spec := &task.Spec{Work: task.ReadFiles}
	if spec.Format, err = r.Format(); err != nil {
		return err
	}
	r.flushWarnings()
	table, err := r.exportTable()
	if err != nil {
		return err
	}
	description, err := r.describe(ctx, r.db.forCall(table), sidecar.Writing)
	if err != nil {
		return err
	}
	spec.Columns = r.columnsOf(description)
	files, path, err := r.resolve(ctx, r.Get("export-dir"))
	if err != nil {
		return err
	}
	dir := files.URI(path)
	if _, err := files.Stat(path); err == nil {
		dir = input.Escape(dir) // Otherwise it may be a glob.
	}
	job, err := r.newJob(spec, r.db.forJob(table), dir)
	if err != nil {
		return err
	}
	readWholeFiles(job)
	r.options.Finish = func(result *status.Result) error {
		if n := result.Counter("MySQL", "Rows unmatched"); n > 0 {
			r.Warn(fmt.Sprintf("records that match no row by --update-key were left out: %d; --update-mode allowinsert would insert them", n))
		}
		return nil
	}
	if err = r.Execute(ctx, []*jobconf.Job{job}, r.options); err != nil && !r.options.Cluster {
		return nameRecord(ctx, job, err)
	}
	return err
}

func (r *run) exportTable() (*sidecar.URL, error) {
	u, err := r.db.table(r.Get("table"))
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.db.writeOptions)) {
		u = u.With(name, r.db.writeOptions[name])
	}
	if r.Has("columns") {
		u = u.With("columns", quoteNames(nameList(r.Get("columns"))...))
	}
	if !r.Has("update-key") {
		if r.Has("update-mode") {
			r.Warn("without --update-key, --update-mode has no effect, as in Sqoop: every record is inserted")
		}
		return u, nil
	}
	u = u.With("key", quoteNames(nameList(r.Get("update-key"))...))
	if r.Get("update-mode") == "allowinsert" {
		return u.With("mode", "upsert"), nil
	}
	return u.With("mode", "update").With("unmatched", "skip"), nil
}

var placePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\S*/part-(\d{5,}):(\d+):`)
})

// nameRecord makes mysql-io's refusal of a row point into the user's files. On
// this machine the nth part holds the records of the nth file, in order.
func nameRecord(ctx context.Context, job *jobconf.Job, err error) error {
	match := placePattern().FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	files, _ := input.List(ctx, job)
	if number, _ := strconv.Atoi(match[1]); number < len(files) {
		return reword(err, match[0], fmt.Sprintf("%s, record %s:", files[number].Name(), match[2]))
	}
	return err
}
