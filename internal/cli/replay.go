package cli

import (
	"context"
	"errors"
	"os"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/status"
)

// replayTask runs the one task that -replay names, and passes on both of its streams.
func (f *jobFlags) replayTask(ctx context.Context, jobs []*jobconf.Job, options plan.Options) error {
	if len(jobs) > 1 || f.dryRun {
		return errors.New("-replay runs one task of one step: leave out -then and -dry-run")
	}
	if !plan.IsTable(jobs[0].Output) {
		jobs[0].Output = os.DevNull // It is never touched.
	}
	options.Replay, options.ReplayOutput = f.replay, os.Stdout
	_, err := f.carryOut(ctx, jobs, options)
	if task, ok := errors.AsType[*status.TaskError](err); ok {
		task.Stderr = "" // It has just been shown.
	}
	return err
}
