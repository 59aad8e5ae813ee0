package plan

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/submit"
	"github.com/riffle-mr/riffle/localrun/input"
)

// WithoutOutput returns a job with no output, but with the settings that it took from there.
func WithoutOutput(job *jobconf.Job) (*jobconf.Job, error) {
	job = job.Clone()
	err := adaptBulkPrep(job)
	job.Output = ""
	return job, err
}

// offerReplay gives the failure of a task of step i the command that runs it
// alone. The step reads kept in place of the intermediate output before it.
func (p *Plan) offerReplay(ctx context.Context, i int, kept string, err error) {
	task, ok := errors.AsType[*status.TaskError](err)
	if !ok || p.options.Replay != "" {
		return
	}
	job := p.retyped(i, true, kept)
	if !IsTable(job.Output) { // A table shapes the job, so it must stay.
		job.Output = ""
	}
	// Maps that write a table are numbered otherwise here, and a table's reducers may be too.
	if p.options.Cluster && (job.Output != "" || p.bringHome(ctx, job) != nil) {
		return
	}
	words := []string{"riffle", "run", "-replay", task.Task}
	if p.options.Parallel > 0 { // It decides the splits.
		words = append(words, "-parallel", strconv.Itoa(p.options.Parallel))
	}
	task.Replay = shell.Quote(append(words, job.Args()...)...)
}

// bringHome makes a cluster's job find the same programs, files and splits on this machine.
func (p *Plan) bringHome(ctx context.Context, job *jobconf.Job) (err error) {
	for _, command := range []*string{&job.Mapper, &job.Combiner, &job.Reducer} {
		if *command, err = p.engine.ship(job, *command); err != nil {
			return err
		}
	}
	var inputs []string
	for _, word := range job.Inputs {
		if IsTable(word) {
			inputs = append(inputs, word)
			continue
		}
		for _, name := range input.SplitList(word) {
			if name, err = p.engine.qualify(ctx, job, name); err != nil {
				return err
			}
			inputs = append(inputs, name)
		}
	}
	job.Inputs = inputs
	job.Conf.Set(jobconf.Maps, job.Conf.Get(jobconf.Maps, submit.DefaultMaps))
	return job.CheckLocal()
}

// hideSecrets makes the settings that look like secrets refer to the environment instead.
func hideSecrets(job *jobconf.Job) {
	for name, value := range job.Conf {
		job.Conf[name] = publicValue(name, value)
	}
	for i, variable := range job.Env {
		name, value, _ := strings.Cut(variable, "=")
		job.Env[i] = name + "=" + publicValue(name, value)
	}
}

func publicValue(name, value string) string {
	variable := strings.NewReplacer(".", "_", "-", "_").Replace(strings.ToUpper(name))
	for _, ending := range []string{"PASSWORD", "PASSWD", "_PWD", "SECRET", "SECRET_KEY", "ACCESS_KEY", "API_KEY", "_TOKEN"} {
		if strings.HasSuffix(variable, ending) && !strings.HasPrefix(value, "${") {
			return "${env." + variable + "}"
		}
	}
	return value
}
