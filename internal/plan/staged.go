package plan

import (
	"cmp"
	"context"

	"github.com/riffle-mr/riffle/internal/proc"
)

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
