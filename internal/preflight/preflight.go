// Package preflight names the usual mistakes in a job before anything runs.
// Only what is bound to fail is an error. What Hadoop would run is a warning.
package preflight

import (
	"errors"
	"fmt"
	"slices"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

// Options say where a job will run.
type Options struct {
	// Cluster is for riffle submit, which ships programs by itself, to nodes
	// that may have what this machine lacks.
	Cluster bool
	// Path lists directories that are searched for programs before PATH.
	Path []string
}

// Check returns a job's warnings, its parser's included, and its errors.
func Check(job *jobconf.Job, options Options) (warnings []string, err error) {
	c := &checker{job: job, Options: options, warnings: slices.Clone(job.Warnings)}
	c.properties()
	c.stage("-mapper", job.Mapper)
	if job.Reducers() > 0 {
		c.stage("-combiner", job.Combiner)
		c.stage("-reducer", job.Reducer)
	}
	return c.warnings, errors.Join(c.errs...)
}

type checker struct {
	Options
	job      *jobconf.Job
	subject  string // the option or property in hand
	warnings []string
	errs     []error
}

func (c *checker) warn(format string, args ...any) {
	c.warnings = append(c.warnings, c.subject+": "+fmt.Sprintf(format, args...))
}

// refuse reports what will fail a task.
func (c *checker) refuse(format string, args ...any) {
	conf := c.job.Conf
	if !conf.Bool(jobconf.NonZeroExitIsFailure, true) || conf.Int(jobconf.MapFailurePercent, 0)+conf.Int(jobconf.ReduceFailurePercent, 0) > 0 {
		c.warn(format, args...) // The job can outlive its tasks.
		return
	}
	c.errs = append(c.errs, errors.New(c.subject+": "+fmt.Sprintf(format, args...)))
}
