// Package sqoop runs Sqoop's command lines by translating them into jobs for
// package plan. The side-cars read and write the tables, and package task
// converts the rows. docs/sqoop-migration.md lists what differs from Sqoop.
package sqoop

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqoop/cmdline"
	"github.com/riffle-mr/riffle/internal/sqoop/task"
)

// A Host is the program that a command runs in.
type Host struct {
	Path   []string // directories searched for side-cars before PATH
	Stdin  io.Reader
	Stdout io.Writer
	Warn   func(text string)
	// Execute plans and runs jobs, or under DryRun prints their plan.
	Execute func(context.Context, []*jobconf.Job, plan.Options) error
	DryRun  bool
}

// A run is one command on its way.
type run struct {
	*cmdline.Command
	Host
	base    *jobconf.Job // what Hadoop's options give every job
	db      *database
	options plan.Options
	mappers int // of an import
}

// Run carries out a command whose tool connects to a database.
func Run(ctx context.Context, command *cmdline.Command, host Host) (err error) {
	r := &run{Command: command, Host: host}
	r.options = plan.Options{Cluster: r.Has("submit"), Described: map[string]*sidecar.Description{}}
	r.flushWarnings()
	if r.base, err = jobconf.Parse(command.Generic); err != nil {
		return err
	}
	if err := r.check(); err != nil {
		return err
	}
	if r.db, err = r.connect(ctx); err != nil {
		return err
	}
	defer r.db.close()
	switch r.Tool {
	case cmdline.Import:
		err = r.importRows(ctx)
	case cmdline.Export:
		err = r.export(ctx)
	case cmdline.Eval:
		err = r.eval(ctx)
	case cmdline.ListTables:
		err = r.list(ctx, "SHOW FULL TABLES WHERE Table_type <> 'VIEW'")
	case cmdline.ListDatabases:
		err = r.list(ctx, "SHOW DATABASES")
	}
	return inSqoopsWords(err)
}

func (r *run) flushWarnings() {
	for _, warning := range r.Warnings {
		r.Warn(warning)
	}
	r.Warnings = nil
}

func (r *run) importRows(ctx context.Context) error {
	src, err := r.openSource(ctx)
	if err != nil {
		return err
	}
	if err := r.bound(ctx, src); err != nil {
		return err
	}
	step, err := r.increment(ctx, src)
	switch {
	case err != nil:
	case step.empty:
		r.Warn("there are no new rows, so nothing was imported")
	case r.Has("hbase-table"):
		err = r.importToHBase(ctx, src)
	default:
		err = r.importToFiles(ctx, src)
	}
	if err != nil || step.next == "" || r.DryRun {
		return err
	}
	_, err = fmt.Fprintf(r.Stdout, "To import the rows that follow these, give:\n  --incremental %s\n  --check-column %s\n  --last-value %s\n",
		r.Get("incremental"), r.Get("check-column"), step.next)
	return err
}

// newJob returns a map-only job whose tasks follow spec.
func (r *run) newJob(spec *task.Spec, output string, inputs ...string) (*jobconf.Job, error) {
	encoded, err := spec.Encode()
	job := r.base.Clone()
	r.base.Warnings = nil
	job.Inputs, job.Output, job.Mapper = inputs, output, task.Mapper
	job.Conf.Set(task.Property, encoded)
	job.Conf.Set(jobconf.Reduces, "0")
	job.Conf.Set(jobconf.CompressOutput, "false")
	job.Conf.Set(jobconf.CommitAlgorithm, "1") // 2 lets a failed attempt's files through
	job.Conf.Set(jobconf.MapFailurePercent, "0")
	job.Conf.Set(jobconf.ReduceFailurePercent, "0")
	if name := r.Get("mapreduce-job-name"); name != "" || job.Conf.Get(jobconf.JobName, "") == "" {
		job.Conf.Set(jobconf.JobName, cmp.Or(name, "sqoop "+r.Tool+" "+cmp.Or(r.Get("table"), "query")))
	}
	if !r.options.Cluster {
		job.Extra = nil
		// A bad value fails every attempt, each of which reads its split again.
		for _, attempts := range []string{jobconf.MapMaxAttempts, jobconf.ReduceMaxAttempts} {
			job.Conf.Set(attempts, job.Conf.Get(attempts, "2"))
		}
	}
	return job, err
}

// readWholeFiles has each file reach one mapper byte for byte, since a record
// may span lines and hold a CR.
func readWholeFiles(job *jobconf.Job) {
	job.Conf.Set(jobconf.SplitMinSize, jobconf.WholeFiles)
	job.Conf.Set(jobconf.RecordDelimiter, "\n")
}
