package localrun

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun/shuffle"
)

func (r *run) reducePhase(ctx context.Context) error {
	if r.shuffle == nil {
		return nil
	}
	r.options.Meter.Begin("reduce", status.Rows, r.shuffle.Records())
	return r.runPhase(ctx, r.reducers())
}

func (r *run) reducers() *phase {
	r.result.Partitions = make([]status.Partition, r.job.Reducers())
	tasks := numbers(r.job.Reducers())
	slices.SortStableFunc(tasks, func(a, b int) int { return cmp.Compare(r.shuffle.Size(b), r.shuffle.Size(a)) })
	return &phase{
		name: "reduce", tasks: tasks, attempts: jobconf.ReduceMaxAttempts, percent: jobconf.ReduceFailurePercent,
		properties: func(int) jobconf.Conf { return jobconf.Conf{jobconf.TaskIsMap: "false"} },
		work:       r.runReduce,
	}
}

func (r *run) runReduce(ctx context.Context, a *attempt) error {
	var in shuffle.Tally
	var out int64
	observe := func(b *sorter.Block) {
		in.Add(b)
		a.advance(int64(b.Records))
	}
	err := r.writePart(a, func(p *part) (err error) {
		source := sortedSource(ctx, a, r.shuffle, a.number, observe)
		switch {
		case r.reducer.copies() && r.shuffleOptions.Lines:
			err = r.shuffle.WriteLines(ctx, a.number, finishedLines{p}, observe)
			out = in.Records
		case r.shuffle.Empty(a.number):
			// PipeReducer starts to listen only with its first record.
			_, err = r.reducer.run(ctx, a, source, discard{})
			a.Counters = status.Counters{}
		default:
			out, err = r.reducer.run(ctx, a, source, p)
		}
		return err
	})
	if err != nil {
		return err
	}
	a.count("Reduce input groups", in.Groups)
	a.count("Reduce input records", in.Records)
	a.count("Reduce output records", out)
	r.result.Partitions[a.number] = status.Partition{Records: in.Records, Bytes: in.Bytes}
	if !r.options.HotKeys {
		return nil
	}
	hot, err := r.shuffle.HotKeys(ctx, a.number, r.mapper.out.Key)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.HotKeys = shuffle.Hottest(append(r.result.HotKeys, hot...))
	return err
}

func sortedSource(ctx context.Context, a *attempt, s *shuffle.Shuffle, partition int, observe func(*sorter.Block)) source {
	if s.HoldsLines() {
		return source{lines: func(stdin *os.File) error {
			return s.WriteLines(ctx, partition, livePipe{stdin, a.Attempt}, observe)
		}}
	}
	return source{records: func() (record.ReadCloser, error) { return s.Reader(ctx, partition, observe), nil }}
}
