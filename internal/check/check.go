// Package check runs a job in the several ways that a cluster is free to choose,
// and tells which of them change its answer.
//
// The reference run is the one most like a shell pipe: one map for each file, no
// combiner and one reducer. Each trial compares runs that differ in one choice
// only, so that a difference points to its cause. Answers are equal if they have
// the same lines, in any order and any part files.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun"
	"github.com/riffle-mr/riffle/localrun/input"
)

// ErrUnsound marks a check that found a fault, or had nothing to compare.
var ErrUnsound = errors.New("the job did not pass the check")

// Options say how to check a job.
type Options struct {
	Seed   uint64 // decides the sample, the split points and the orders
	Sample int64  // bytes of input beyond which a sample is taken

	Memory   int64
	Parallel int
	Path     []string
	Meter    *status.Meter
	Log      io.Writer
}

// A Verdict is the outcome of one trial.
type Verdict int

// The verdicts. Only Changed counts against a job.
const (
	Same Verdict = iota
	Changed
	Limited // the answer changes, but the job has ruled that choice out
	Skipped
)

// A Finding is what one trial showed.
type Finding struct {
	Trial      string
	Verdict    Verdict
	How        string      // the runs that were made, or why none was
	Difference *Difference // nil unless two answers differ
	Failure    error       // of a run that gave no answer
	Cause      string      // the likely one, with its cure
}

// A Report holds the findings on one step.
type Report struct {
	Records, Lines int64 // read and written by the reference run
	Notes          []string
	Findings       []Finding
}

// Sound reports whether there was an answer, and nothing changed it.
func (r *Report) Sound() bool {
	return r.Lines > 0 && !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Verdict == Changed })
}

// Run checks each step of a chain, and writes to none of their outputs. With an
// error, it returns the reports of the steps before.
func Run(ctx context.Context, jobs []*jobconf.Job, options Options) (reports []*Report, err error) {
	dir, err := scratch.New("", "riffle-check-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary directory (set TMPDIR): %w", err)
	}
	defer func() { _ = dir.Remove() }()
	w := &workshop{Options: options, dir: dir.Path, random: rand.New(rand.NewPCG(options.Seed, 0)), standIns: map[string]string{}}
	var previous string
	for i, job := range jobs {
		job = job.Clone()
		if i > 0 && (len(job.Inputs) == 0 || jobs[i-1].Output == "" || i == 1 && jobs[len(jobs)-1].Output == "") {
			job.Inputs = append(job.Inputs, previous)
		}
		report, output, err := w.step(ctx, job, i < len(jobs)-1)
		if err != nil {
			return reports, fmt.Errorf("%s%w", plan.StepPrefix(i, len(jobs)), err)
		}
		reports, previous = append(reports, report), output
		w.standIns[job.Output] = output
	}
	return reports, nil
}

// A workshop is what the steps of one check share.
type workshop struct {
	Options
	dir      string
	paths    int
	random   *rand.Rand
	standIns map[string]string // by a step's -output, the -input that holds what it would have written
}

// newPath returns the URI of a temporary directory that does not exist yet.
func (w *workshop) newPath() string {
	w.paths++
	return "file:" + filepath.Join(w.dir, strconv.Itoa(w.paths))
}

// step checks one job. If it feeds another, its output is returned as an -input.
func (w *workshop) step(ctx context.Context, job *jobconf.Job, feeds bool) (_ *Report, output string, err error) {
	if job, err = plan.WithoutOutput(job); err != nil {
		return nil, "", err
	}
	report := new(Report)
	if err := w.copyTables(ctx, job); err != nil {
		return nil, "", err
	}
	job.Output = w.newPath()
	planned, err := plan.Build(ctx, []*jobconf.Job{job}, w.planOptions())
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = planned.Close() }()
	job = planned.Steps[0].Jobs[0]
	files, err := w.sample(ctx, job, report)
	if err != nil {
		return nil, "", err
	}
	s := &subject{workshop: w, job: job, files: files, report: report, answers: map[way]*answer{}}
	if err := s.tryAll(ctx); err != nil || !feeds {
		return report, "", err
	}
	_, err = localrun.Run(ctx, job, w.runOptions())
	return report, input.Escape(job.Output), err
}

func (w *workshop) planOptions() plan.Options {
	return plan.Options{Memory: w.Memory, Parallel: w.Parallel, Path: w.Path, Meter: w.Meter, Log: w.Log}
}

func (w *workshop) runOptions() localrun.Options {
	return localrun.Options{Memory: w.Memory, Parallel: w.Parallel, Path: w.Path, Log: w.Log}
}

// copyTables reads each table once, so that every run sees the same rows.
func (w *workshop) copyTables(ctx context.Context, job *jobconf.Job) error {
	for i, name := range job.Inputs {
		if standIn, ok := w.standIns[name]; ok {
			job.Inputs[i] = standIn
			continue
		}
		if !plan.IsTable(name) {
			continue
		}
		// Mappers tell their inputs apart by name, so the path ends as the table's does.
		table, err := sidecar.ParseURL(name)
		if err != nil {
			return err
		}
		dump := &jobconf.Job{Inputs: []string{name}, Output: w.newPath() + filepath.Clean("/"+table.Table()), Conf: jobconf.Conf{}}
		planned, err := plan.Build(ctx, []*jobconf.Job{dump}, w.planOptions())
		if err != nil {
			return err
		}
		_, err = planned.Run(ctx)
		if err = errors.Join(err, planned.Close()); err != nil {
			return err
		}
		job.Inputs[i], job.Mapper = input.Escape(dump.Output), cmp.Or(job.Mapper, "cat")
	}
	return nil
}
