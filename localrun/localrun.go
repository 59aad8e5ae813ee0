// Package localrun runs a Hadoop Streaming job on this machine, with the same
// command line, task environment and part files as a cluster.
//
//	job, err := localrun.Parse([]string{"-input", "in", "-output", "out", "-mapper", "cat"})
//	…
//	result, err := localrun.Run(ctx, job, localrun.Options{})
//
// The output directory appears whole or not at all, and no process or temporary
// file outlives the call.
package localrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"
	"time"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/commit"
	"github.com/riffle-mr/riffle/localrun/shuffle"
	"github.com/riffle-mr/riffle/localrun/task"
)

type (
	// A Job is one Hadoop Streaming job.
	Job = jobconf.Job
	// A Result describes a finished job.
	Result = status.Result
	// A TaskError tells why a task ran out of attempts.
	TaskError = status.TaskError
	// A Meter shows a running job's progress to another goroutine.
	Meter = status.Meter
)

// Parse reads the arguments of hadoop-streaming.jar.
func Parse(args []string) (*Job, error) { return jobconf.Parse(args) }

// Options say how to run a job. The zero value works.
type Options struct {
	// Memory bounds the shuffle, in bytes. By default it is two fifths of what
	// the machine or its cgroup allows.
	Memory int64
	// Parallel is the number of tasks at once; by default one for each core.
	Parallel int
	// Overwrite replaces an earlier job's output once this job has succeeded.
	Overwrite bool
	// Temporary says that the output will be read and removed at once, so that
	// the job need not wait for it to reach the disk.
	Temporary bool
	// Path lists directories that are searched for programs before PATH.
	Path []string

	Meter *Meter
	// Log gets the lines that tasks write to standard error, as they come.
	Log io.Writer
	// HotKeys asks for [Result.HotKeys], which costs a pass over the sorted keys.
	HotKeys bool

	// Replay names a task, such as "map 3", to run alone and once, with its
	// standard output going to ReplayOutput. Nothing is written to the job's
	// output. To replay a reducer, the maps run first.
	Replay       string
	ReplayOutput io.Writer

	// The rest make choices that a cluster is free to make, to test a job.

	// ExtraCombines runs the combiner that many more times on its own output.
	ExtraCombines int
	// ValueRank orders each key's values, given their split and their number in it.
	ValueRank func(split int, record uint64) uint64
}

// Run runs a job to its end. If a task fails for good, the error is a [*TaskError].
func Run(ctx context.Context, job *Job, options Options) (*Result, error) {
	start := time.Now()
	if err := job.Validate(); err != nil {
		return nil, err
	}
	if err := job.CheckLocal(); err != nil {
		return nil, err
	}
	if job.Reducers() > sorter.MaxPartitions {
		return nil, fmt.Errorf("%d reducers are over the local limit of %d", job.Reducers(), sorter.MaxPartitions)
	}
	if options.Memory == 0 {
		options.Memory = sorter.MachineShare()
	}
	options.Parallel = min(cmp.Or(options.Parallel, proc.Cores), tasksWithinFileLimit())

	r := &run{job: job.Clone(), options: options, id: fmt.Sprintf("%d_0001", start.UnixMicro())}
	r.result = Result{Name: job.Conf.Get(jobconf.JobName, ""), Output: job.Output, Start: start, Reducers: job.Reducers()}
	if err := r.plan(ctx); err != nil {
		return nil, err
	}
	if err := r.execute(ctx); err != nil {
		return nil, err
	}
	r.result.Counters, r.result.End = r.counters.List(), time.Now()
	return &r.result, nil
}

// tasksWithinFileLimit returns how many tasks can have their pipes and files open.
func tasksWithinFileLimit() int {
	const reserved, perTask = 32, 14
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return max(1, (int(min(limit.Cur, 1<<20))-reserved)/perTask)
}

func (r *run) execute(ctx context.Context) (err error) {
	if r.site, err = task.NewSite(ctx, r.job, task.Options{Path: r.options.Path, Log: r.options.Log}); err != nil {
		return err
	}
	defer r.site.Close()
	if err := r.beginOutput(ctx); err != nil {
		return err
	}
	defer func() {
		if closeErr := r.output.Close(); err != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	if r.job.Reducers() > 0 {
		r.shuffle = shuffle.New(r.shuffleOptions)
		defer r.shuffle.Close()
	}
	if r.options.Replay != "" {
		return r.replay(ctx)
	}
	if err := r.mapPhase(ctx); err != nil {
		return err
	}
	if err := r.reducePhase(ctx); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return r.output.Publish(r.job.Conf.Bool(jobconf.MarkSuccess, true))
}

func (r *run) beginOutput(ctx context.Context) error {
	files, path, err := storage.ResolveIn(ctx, r.job.Conf.Get(jobconf.DefaultFS, ""), r.job.Output)
	if err != nil {
		return err
	}
	r.job.Conf.Set(jobconf.OutputDir, files.URI(path))
	target := commit.Target{FS: files, Path: path, Overwrite: r.options.Overwrite, Temporary: r.options.Temporary}
	if r.options.Replay != "" {
		target = commit.Target{FS: storage.Local, Path: r.site.Dir() + "/output"}
	}
	for _, file := range r.source.Files {
		target.Reads = append(target.Reads, file.URI)
	}
	for _, shipped := range slices.Concat(r.job.Files, r.job.Archives) {
		if files, path, err := storage.Resolve(ctx, shipped.Path); err == nil {
			target.Reads = append(target.Reads, files.URI(path))
		}
	}
	r.output, err = commit.Begin(target)
	return err
}
