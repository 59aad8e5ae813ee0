package plan

import (
	"cmp"
	"context"
	"errors"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

// A stagedStep is a job whose rows will be staged, before anything wraps its
// commands: the moment to fit its shuffle to the table's ranges.
type stagedStep struct {
	Job         *jobconf.Job
	Table       *sidecar.URL // what stage and commit get; may be replaced
	Description *sidecar.Description
	Options     Options
	Sources     []string // the inputs that are files, as UTF-8

	draft *draft
	err   error
}

// Ship puts a generated file in the working directory of each task.
func (s *stagedStep) Ship(name string, content []byte) {
	s.err = errors.Join(s.err, s.draft.ship(name, content))
}

func (d *draft) align(ctx context.Context, publish *Publish) (err error) {
	// To the side-car a bare path is local, wherever the engine has put it.
	if publish.Dir, err = d.engine.qualify(ctx, d.job, publish.Dir); err != nil {
		return err
	}
	s := &stagedStep{
		Job:         d.job,
		Table:       publish.typed,
		Description: publish.Description,
		Options:     d.options,
		Sources:     withoutTables(d.job).Inputs,
		draft:       d,
	}
	if err := alignWithRanges(ctx, s); err != nil {
		return err
	}
	publish.typed = s.Table
	return s.err
}

// planStaging has the side-car take the rows of the last stage inside each task.
func (d *draft) planStaging(ctx context.Context, step *Step, t table) (err error) {
	d.job.Env = append(d.job.Env, d.options.sidecarEnv(cmp.Or(d.options.Parallel, proc.Cores))...)
	stager := d
	if !d.isCommand(d.lastStage()) {
		// Nothing can wrap a Java class such as aggregate.
		if d.job.Output, err = d.workDir(ctx, d.job, "unstaged-"+d.dir); err != nil {
			return err
		}
		stager = d.followUp("stage", step.Publish.Dir)
		step.Jobs = append(step.Jobs, stager.job)
	}
	stager.job.LazyOutput = true
	if stager.lastStage().wrapper.sink, err = stager.sidecarCall("stage", t, step.Publish.typed); err != nil || stager == d {
		return err
	}
	return stager.finish()
}
