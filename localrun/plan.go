package localrun

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/builtin"
	"github.com/riffle-mr/riffle/localrun/commit"
	"github.com/riffle-mr/riffle/localrun/framing"
	"github.com/riffle-mr/riffle/localrun/input"
	"github.com/riffle-mr/riffle/localrun/output"
	"github.com/riffle-mr/riffle/localrun/shuffle"
	"github.com/riffle-mr/riffle/localrun/task"
)

// A run is one execution of a job.
type run struct {
	job     *Job
	options Options
	id      string

	// What plan decides before anything starts.
	source                         *input.Source
	mapper, combiner, reducer      *stage // the last two may be nil
	format                         *output.Format
	shuffleOptions, combineOptions shuffle.Options

	site    *task.Site
	output  *commit.Output
	shuffle *shuffle.Shuffle

	counters status.Counters
	mu       sync.Mutex
	result   Result
}

// plan finds the splits and fits the stages together, so that a job that cannot work fails at once.
func (r *run) plan(ctx context.Context) (err error) {
	job := r.job
	if r.source, err = input.Plan(ctx, job, input.Options{Parallel: r.options.Parallel}); err != nil {
		return err
	}
	r.result.Maps = len(r.source.Splits)
	job.Conf.Set(jobconf.Maps, strconv.Itoa(r.result.Maps))
	job.Conf.Set(jobconf.JobID, "job_"+r.id)
	if inputs := qualifiedInputs(ctx, job); len(inputs) < maxEnvironmentValue {
		job.Conf.Set(jobconf.InputDir, inputs)
	}

	r.mapper, err = newStage(job, job.Mapper, r.source.Types, builtin.Mapper,
		func(job *Job, in record.Types) (*framing.Protocol, error) {
			return framing.ForMap(job, in, r.source.IgnoreKey)
		})
	if err != nil {
		return err
	}
	last := r.mapper
	if job.Reducers() > 0 {
		if r.reducer, err = newStage(job, job.Reducer, r.mapper.out, builtin.Reducer, framing.ForReduce); err != nil {
			return err
		}
		if r.combiner, err = newStage(job, job.Combiner, r.mapper.out, builtin.Combiner, framing.ForReduce); err != nil {
			return err
		}
		if r.combiner.copies() || r.combiner.builtin == nil && job.Combiner == "" {
			r.combiner = nil
		}
		last = r.reducer
	}
	if err := builtin.CheckTypes(job, r.mapper.out, last.out); err != nil {
		return err
	}
	if r.format, err = output.Plan(job, last.out); err != nil || job.Reducers() == 0 {
		return err
	}
	return r.planShuffle(ctx)
}

// maxEnvironmentValue is below what Linux allows one variable.
const maxEnvironmentValue = 64 << 10

// qualifiedInputs lists the inputs as Hadoop shows them to tasks: as URIs, with their globs.
func qualifiedInputs(ctx context.Context, job *Job) string {
	var uris []string
	for _, word := range job.Inputs {
		for _, name := range input.SplitList(word) {
			if files, path, err := storage.ResolveIn(ctx, job.Conf.Get(jobconf.DefaultFS, ""), name); err == nil {
				uris = append(uris, strings.ReplaceAll(files.URI(path), ",", `\,`))
			}
		}
	}
	return strings.Join(uris, ",")
}

func (r *run) planShuffle(ctx context.Context) (err error) {
	o := shuffle.Options{
		Options:   sorter.Options{Memory: r.options.Memory, Parallel: r.options.Parallel, Partitions: r.job.Reducers()},
		ValueRank: r.options.ValueRank,
	}
	if o.Order, err = keys.NewOrder(r.job); err != nil {
		return err
	}
	if o.Partition, err = keys.NewPartitioner(ctx, r.job, r.mapper.out.Key); err != nil {
		return err
	}
	if r.combiner != nil {
		// Each running map sorts for its combiner, in a share of half the memory.
		o.Memory /= 2
		r.combineOptions = o
		r.combineOptions.Memory /= int64(o.Parallel * min(2, 1+r.options.ExtraCombines))
		r.combineOptions.Parallel = max(1, o.Parallel/max(1, r.result.Maps))
		r.combineOptions.Separator, r.combineOptions.Lines = r.combiner.textIn()
	}
	o.Separator, o.Lines = r.reducer.textIn()
	if r.reducer.copies() && r.reducer.out == (record.Types{}) {
		o.Separator, o.Lines = r.format.PlainLines()
	}
	r.shuffleOptions = o
	return nil
}
