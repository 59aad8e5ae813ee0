package localrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/task"
)

// A phase is all the maps or all the reducers.
type phase struct {
	name              string // "map" or "reduce"
	tasks             []int  // in the order in which they start
	attempts, percent string // the properties that limit failures

	// properties returns what a task's environment has beyond its identity.
	properties func(number int) jobconf.Conf
	// work does one attempt, and blame adds what is known of its input to a failure.
	work  func(ctx context.Context, a *attempt) error
	blame func(ctx context.Context, a *attempt, failure *TaskError, record int64)
}

// An attempt is one try at one task, as the engine sees it.
type attempt struct {
	*task.Attempt
	number int    // of the task
	id     string // Hadoop's attempt id
	part   string // the name of the part file, once there is one
	echo   io.Writer

	framework status.Counters
	fed       int64 // records given to the mapper
	progress  int64
	meter     *Meter
	// keep, if set, makes what the attempt wrote to the shuffle count; drop undoes it otherwise.
	keep func() error
	drop func()
}

func (a *attempt) count(name string, n int64) { a.framework.Add(status.FrameworkGroup, name, n) }

func (a *attempt) advance(bytes int64) {
	a.Touch()
	a.progress += bytes
	a.meter.Add(bytes)
}

// runPhase runs each task until it succeeds or has no attempts left.
func (r *run) runPhase(ctx context.Context, p *phase) error {
	tolerated := int64(r.job.Conf.Int(p.percent, 0) * len(p.tasks) / 100)
	var failed atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.options.Parallel)
	for _, number := range p.tasks {
		group.Go(func() error {
			err := r.runTask(ctx, p, number)
			if _, ok := errors.AsType[*TaskError](err); ok && failed.Add(1) <= tolerated {
				r.options.Meter.Note(fmt.Sprintf("%v; its records are left out, as %s allows", err, p.percent))
				r.counters.Add(jobGroup, "Abandoned "+p.name+" tasks", 1)
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

const jobGroup = "Job Counters"

func (r *run) runTask(ctx context.Context, p *phase, number int) error {
	name := fmt.Sprint(p.name, " ", number)
	var earlier error
	for try := 0; ctx.Err() == nil; try++ {
		a := r.newAttempt(p, name, number, try)
		start := time.Now()
		err := r.try(ctx, p, a)
		r.mu.Lock()
		r.result.Attempts = append(r.result.Attempts, status.Attempt{Task: name, Number: try, Start: start, End: time.Now(), Failed: err != nil})
		r.mu.Unlock()
		if err == nil {
			if earlier != nil {
				r.options.Meter.Note(fmt.Sprintf("%s succeeded on attempt %d, after: %v", name, try+1, earlier))
				r.counters.Add(jobGroup, "Failed "+p.name+" tasks", int64(try))
			}
			return r.accept(a)
		}
		earlier = err
		if ctx.Err() == nil && (try+1 >= r.job.Conf.Int(p.attempts, 4) || a.echo != nil || hopeless(err)) {
			return r.explain(ctx, p, a, &TaskError{Task: name, Attempts: try + 1}, err)
		}
	}
	return context.Cause(ctx)
}

// hopeless reports whether another attempt is bound to fail in the same way.
func hopeless(err error) bool {
	_, spill := errors.AsType[*sorter.SpillError](err)
	return spill || errors.Is(err, syscall.ENOSPC) || errors.Is(err, exec.ErrNotFound) || errors.Is(err, lines.ErrTooLong)
}

func (r *run) newAttempt(p *phase, name string, number, try int) *attempt {
	taskID := fmt.Sprintf("%s_%c_%06d", r.id, p.name[0], number)
	a := &attempt{number: number, id: fmt.Sprintf("attempt_%s_%d", taskID, try), meter: r.options.Meter}
	if name == r.options.Replay {
		a.echo = r.options.ReplayOutput
	}
	properties := p.properties(number)
	properties.Set(jobconf.TaskID, "task_"+taskID)
	properties.Set(jobconf.TaskAttemptID, a.id)
	properties.Set(jobconf.TaskPartition, strconv.Itoa(number))
	properties.Set(jobconf.TaskOutputDir, r.output.FS.URI(r.output.AttemptDir(a.id)))
	a.Attempt = r.site.NewAttempt(name, properties)
	return a
}

// try runs an attempt, and leaves nothing of it behind if it fails.
func (r *run) try(ctx context.Context, p *phase, a *attempt) (err error) {
	defer a.Close()
	if r.output.FS == storage.Local { // so that a script can simply write into it
		err = r.output.FS.MkdirAll(r.output.AttemptDir(a.id))
	}
	if err == nil {
		err = p.work(ctx, a)
	}
	if err == nil && a.keep != nil {
		err = a.keep()
	}
	if err != nil {
		if a.drop != nil {
			a.drop()
		}
		r.output.Reject(a.id)
		a.meter.Add(-a.progress)
	}
	return err
}

func (r *run) accept(a *attempt) error {
	replaced, err := r.output.Accept(a.id, a.part)
	if err != nil {
		return fmt.Errorf("cannot commit the files of %s: %w", a.id, err)
	}
	for _, name := range replaced {
		r.options.Meter.Note(fmt.Sprintf("several tasks wrote the side file %s and only the last is kept; put the task's number in its name", name))
	}
	r.counters.Merge(a.framework.List())
	r.counters.Merge(a.Counters.List())
	return task.CheckCounters(r.job, r.counters.Len())
}

func (r *run) explain(ctx context.Context, p *phase, a *attempt, report *TaskError, err error) error {
	if stored, ok := errors.AsType[sinkError](err); ok {
		return fmt.Errorf("%s: %w", report.Task, stored)
	}
	failure, ok := errors.AsType[*task.Failure](err)
	if !ok {
		return fmt.Errorf("%s: %w", report.Task, err)
	}
	report.Command, report.Cause, report.Stderr = failure.Command, failure.Cause, failure.Stderr
	if p.blame != nil {
		p.blame(ctx, a, report, failure.Record)
	}
	return report
}

// replay runs only the task that the options name, and what it depends on.
func (r *run) replay(ctx context.Context) error {
	var kind string
	var number int
	_, _ = fmt.Sscan(r.options.Replay, &kind, &number)
	switch {
	case r.options.Replay != fmt.Sprint(kind, " ", number) || number < 0:
	case kind == "map" && number < r.result.Maps:
		return r.runTask(ctx, r.maps(), number)
	case kind == "reduce" && number < r.result.Reducers:
		if err := r.mapPhase(ctx); err != nil {
			return err
		}
		return r.runTask(ctx, r.reducers(), number)
	}
	return fmt.Errorf("cannot replay %q: the job has %d maps and %d reducers, numbered from 0", r.options.Replay, r.result.Maps, r.result.Reducers)
}
