package plan

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/input"
)

// Build plans a chain of jobs, and checks every table that they name. A job
// with no input reads the output of the one before it, and every job but the
// last may lack an output. The caller must close the plan.
func Build(ctx context.Context, jobs []*jobconf.Job, options Options) (*Plan, error) {
	b := &builder{
		Plan:      &Plan{options: options, engine: newEngine(options)},
		client:    sidecar.Client{Path: options.Path, Monitor: sidecar.Monitor{Meter: options.Meter}},
		secrets:   map[secret]*jobconf.Shipped{},
		asked:     map[string]string{},
		variables: map[string]int{},
	}
	if err := b.build(ctx, jobs); err != nil {
		_ = b.Close()
		return nil, err
	}
	return b.Plan, nil
}

type builder struct {
	*Plan
	client    sidecar.Client
	secrets   map[secret]*jobconf.Shipped
	asked     map[string]string // passwords by account, so that none is asked for twice
	variables map[string]int    // how many passwords a script takes from each variable
	written   []string          // the tables that earlier steps write
	generated int               // numbers the directories of generated files
}

func (b *builder) build(ctx context.Context, jobs []*jobconf.Job) error {
	if err := b.chain(ctx, jobs); err != nil {
		return err
	}
	for i, step := range b.Steps {
		if err := b.planStep(ctx, i, step); err != nil {
			return b.inStep(i, err)
		}
	}
	return nil
}

// inStep says which step an error is from, if there are several.
func (p *Plan) inStep(i int, err error) error {
	return fmt.Errorf("%s%w", StepPrefix(i, len(p.Steps)), err)
}

// StepPrefix starts a message about step i, counted from 0. A lone step needs none.
func StepPrefix(i, steps int) string {
	if steps == 1 {
		return ""
	}
	return fmt.Sprintf("step %d of %d: ", i+1, steps)
}

// chain gives each step its inputs and its output.
func (b *builder) chain(ctx context.Context, jobs []*jobconf.Job) error {
	if len(jobs) == 0 {
		return errors.New("there is no job to plan")
	}
	for _, job := range jobs {
		b.Steps = append(b.Steps, &Step{Original: job.Clone()})
	}
	// With -input and -output both in front, they are those of the whole chain.
	if first, last := b.Steps[0].Original, b.Steps[len(jobs)-1].Original; last.Output == "" {
		first.Output, last.Output = "", first.Output
	}
	for i, step := range b.Steps {
		job := step.Original
		if i > 0 && (b.Steps[i-1].intermediate || len(job.Inputs) == 0) {
			job.Inputs = append(job.Inputs, asInput(b.Steps[i-1].Original.Output))
		}
		var err error
		if step.intermediate = job.Output == "" && i < len(jobs)-1; step.intermediate {
			job.Output, err = b.workDir(ctx, job, fmt.Sprintf("step-%d", i+1))
		}
		if err == nil {
			err = b.validate(job)
		}
		if err != nil {
			return b.inStep(i, err)
		}
	}
	return nil
}

func (b *builder) validate(job *jobconf.Job) error {
	for _, name := range append(slices.Clone(job.Inputs), job.Output) {
		if err := refuseHiddenTable(name); err != nil {
			return err
		}
	}
	if err := job.Validate(); err != nil || b.options.Cluster {
		return err
	}
	return job.CheckLocal()
}

// asInput returns the -input word that reads an output.
func asInput(output string) string {
	if IsTable(output) {
		return output
	}
	return input.Escape(output)
}

// workDir returns the URI of a temporary directory for a job's output.
func (b *builder) workDir(ctx context.Context, job *jobconf.Job, name string) (string, error) {
	if b.space.work == "" {
		local, err := b.space.path("")
		if err != nil {
			return "", err
		}
		home, err := b.engine.home(ctx, job)
		if err != nil {
			return "", err
		}
		if b.space.work = storage.Local.URI(local); home != "" {
			b.space.work = home + "/." + runningPrefix + rand.Text()
			b.space.remote = append(b.space.remote, b.space.work)
		}
	}
	return b.space.work + "/" + name, nil
}

func (b *builder) planStep(ctx context.Context, i int, step *Step) error {
	d := b.newDraft(step.Original.Clone())
	step.Jobs, step.standIns = []*jobconf.Job{d.job}, d.standIns
	if err := adaptBulkPrep(d.job); err != nil {
		return err
	}
	readsTables := slices.ContainsFunc(d.job.Inputs, IsTable)
	writesTable := IsTable(d.job.Output)
	if err := d.convertInputs(ctx); err != nil {
		return err
	}
	// An engine checks too, but by then earlier steps have run and converted inputs have moved.
	if !writesTable && !step.intermediate && b.options.Replay == "" && (i > 0 || readsTables || len(d.standIns) > 0) {
		if err := b.checkOutput(ctx, step.Original, d.job.Output, b.options.Overwrite); err != nil {
			return err
		}
	}
	if !readsTables && !writesTable {
		return nil
	}
	if err := d.copyByDefault(writesTable); err != nil {
		return err
	}
	if writesTable {
		if err := b.planOutput(ctx, i, step, d); err != nil {
			return err
		}
	}
	if readsTables {
		if err := b.planInputs(ctx, d); err != nil {
			return err
		}
	}
	if writesTable {
		b.written = append(b.written, step.Publish.Table.Table())
	}
	return d.finish()
}

func withoutTables(job *jobconf.Job) *jobconf.Job {
	job = job.Clone()
	job.Inputs = slices.DeleteFunc(job.Inputs, IsTable)
	return job
}
