package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/status"
)

// Run carries the plan out. It returns the results of the jobs and publishes
// that succeeded, in order; a job whose output was temporary has no Output. An
// error that leaves the user something to do is a *Failure.
func (p *Plan) Run(ctx context.Context) ([]*status.Result, error) {
	if err := p.space.makeWorkDir(ctx); err != nil {
		return nil, err
	}
	var results []*status.Result
	for i, step := range p.Steps {
		if len(p.Steps) > 1 {
			p.options.Meter.Note(fmt.Sprintf("step %d of %d", i+1, len(p.Steps)))
		}
		for _, job := range step.Jobs {
			result, err := p.engine.run(ctx, job, p.space.holds(job.Output))
			if err != nil {
				p.unwrap(step, err)
				return results, p.jobFailed(ctx, i, job == step.Jobs[0], err)
			}
			if p.options.Replay != "" {
				return nil, nil
			}
			if step.intermediate || step.Publish != nil {
				result.Output = "" // It will be gone.
			}
			if result.Name == "" && len(p.Steps) > 1 {
				result.Name = fmt.Sprintf("step %d", i+1)
			}
			results = append(results, result)
		}
		if step.Publish != nil {
			result, err := p.publish(ctx, step.Publish)
			if err != nil {
				return results, p.publishFailed(i, err)
			}
			results = append(results, result)
		}
		// What this step has read would only take up room. Close tries again.
		if i > 0 && p.Steps[i-1].intermediate {
			_ = removeAll(p.Steps[i-1].Original.Output)
		}
	}
	if p.options.Finish != nil {
		return results, p.options.Finish(results[len(results)-1])
	}
	return results, nil
}

// unwrap makes a task's failure speak of the user's command and input rather
// than of the files that were generated in their place.
func (p *Plan) unwrap(step *Step, err error) {
	task, ok := errors.AsType[*status.TaskError](err)
	if !ok {
		return
	}
	original := map[string]string{"sh " + mapScript: step.Original.Mapper, "sh " + reduceScript: step.Original.Reducer}
	if command, wrapped := original[task.Command]; wrapped {
		task.Command = cmp.Or(command, "the copy")
	}
	for standIn, input := range step.standIns {
		if strings.HasSuffix(task.Input, standIn) {
			task.Input = input
			if IsTable(input) {
				task.FirstLine, task.LastLine = 0, 0
			}
		}
	}
}

// resume returns the command line that runs the steps from i on, with input in
// place of the intermediate output before them; or "" if there is none to offer.
func (p *Plan) resume(i int, input string) string {
	if p.options.Command == nil || i == len(p.Steps) {
		return ""
	}
	words := slices.Clone(p.options.Command)
	for j := i; j < len(p.Steps); j++ {
		if j > i {
			words = append(words, "-then")
		}
		words = append(words, p.retyped(j, j == i, input).Args()...)
	}
	return shell.Quote(words...)
}

// retyped returns a step as the user would give it, with no password.
func (p *Plan) retyped(i int, first bool, input string) *jobconf.Job {
	job := p.Steps[i].Original.Clone()
	hideSecrets(job)
	if i > 0 && p.Steps[i-1].intermediate {
		job.Inputs = job.Inputs[:len(job.Inputs)-1]
		if first {
			job.Inputs = append(job.Inputs, asInput(input))
		}
	}
	for j, name := range job.Inputs {
		job.Inputs[j] = public(name)
	}
	if job.Output = public(job.Output); p.Steps[i].intermediate {
		job.Output = ""
	}
	return job
}
