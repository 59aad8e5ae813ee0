// Package plan turns jobs whose inputs and outputs may be tables into plain
// Hadoop Streaming jobs and publish steps, which either engine can run.
//
//	p, err := plan.Build(ctx, jobs, options)
//	if err != nil { ... }
//	defer p.Close()
//	results, err := p.Run(ctx) // or p.Script(ctx)
//
// A table is read by one map for each of its splits: an empty marker file
// stands for the split, and a generated script has the side-car feed the mapper.
// A table is written only once the job has succeeded, from the job's output.
package plan

import (
	"errors"
	"io"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
)

// Options say how jobs are planned and run. The zero value is the local engine.
type Options struct {
	Cluster   bool  // run on Hadoop
	Memory    int64 // for the local engine; 0 is its default
	Parallel  int   // likewise
	Overwrite bool  // replace output directories that exist

	Path  []string // directories searched for programs before PATH
	Meter *status.Meter

	// These are passed to the local engine. With Replay, the plan has one step,
	// and nothing is published.
	Log          io.Writer
	HotKeys      bool
	Replay       string
	ReplayOutput io.Writer

	// Described holds, by [sidecar.URL.Table], the descriptions that the caller
	// has just asked for. They are not asked for again.
	Described map[string]*sidecar.Description
	// Finish, if set, ends a run that has succeeded. It may amend the last result.
	Finish func(last *status.Result) error

	// Command starts the command line that a failure offers for going on, such
	// as riffle run -memory 1G. If it is nil, none is offered.
	Command []string
}

// A Plan is what must happen, in order. Building one changes no output and no table.
type Plan struct {
	Steps []*Step

	options Options
	engine  engine
	space   workspace
}

// A Step is what one of the user's jobs became.
type Step struct {
	// Original is the job as given, with the inputs and the output that a chain
	// of steps implies. It may hold passwords.
	Original *jobconf.Job
	// Jobs are plain Streaming jobs. There is a second only if the first cannot
	// be made to stage its own rows.
	Jobs []*jobconf.Job
	// Publish is nil if the output is a directory.
	Publish *Publish

	intermediate bool              // the output is only there for the next step
	standIns     map[string]string // inputs, by the end of the generated file's name that stands for each
}

// A Publish moves the output of a finished job into a table.
type Publish struct {
	// Table has the options that its side-car pinned, and names a password file if it needs one.
	Table       *sidecar.URL
	Description *sidecar.Description
	// Dir is the URI of the job's output.
	Dir string
	// Trim is how many bytes start each line only to keep its row exact.
	Trim int
	// Job, if not nil, writes the rows from many tasks, in place of one side-car.
	Job *jobconf.Job

	typed *sidecar.URL // Table, with the password options that the user gave
}

// Close removes the plan's temporary files, except those that a failure said it kept.
func (p *Plan) Close() error {
	var errs []error
	for _, dir := range p.space.remote {
		errs = append(errs, removeAll(dir))
	}
	if p.space.dir != nil {
		errs = append(errs, p.space.dir.Remove())
	}
	return errors.Join(errs...)
}
