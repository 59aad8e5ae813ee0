package localrun

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun/input"
	"github.com/riffle-mr/riffle/localrun/shuffle"
)

func (r *run) mapPhase(ctx context.Context) error {
	maps := r.maps()
	r.options.Meter.Begin("map", status.Bytes, r.inputSize())
	if r.inputSize() == 0 {
		r.followTables(maps)
	}
	if err := r.runPhase(ctx, maps); err != nil || r.shuffle == nil {
		return err
	}
	r.options.Meter.Begin("sort", status.Bytes, 0)
	if err := r.shuffle.Finish(ctx); err != nil {
		return err
	}
	if spilled := r.shuffle.Spilled(); spilled > 0 {
		r.counters.Add(status.FrameworkGroup, "Spilled Records", spilled)
	}
	return nil
}

// followTables takes the maps' progress from themselves, since only empty files
// stand for the splits of a table.
func (r *run) followTables(maps *phase) {
	board := status.NewBoard(r.site.Dir(), len(maps.tasks), r.options.Meter)
	properties, work := maps.properties, maps.work
	maps.properties = func(number int) jobconf.Conf {
		conf := properties(number)
		conf.Set(status.PostProperty, board.File(number))
		return conf
	}
	maps.work = func(ctx context.Context, a *attempt) error {
		return board.Follow(a.number, func() error { return work(ctx, a) })
	}
}

func (r *run) inputSize() (size int64) {
	for _, split := range r.source.Splits {
		size += split.Length
	}
	return size
}

func (r *run) maps() *phase {
	splits := r.source.Splits
	// Maps are numbered largest first, but a key's values keep the order of the input.
	tasks := numbers(len(splits))
	slices.SortStableFunc(tasks, func(a, b int) int {
		return cmp.Or(cmp.Compare(splits[a].URI, splits[b].URI), cmp.Compare(splits[a].Start, splits[b].Start))
	})
	order := make([]int, len(splits))
	for place, number := range tasks {
		order[number] = place
	}
	// A split that would be left running alone at the end goes first.
	large := r.inputSize() / int64(4*r.options.Parallel)
	slices.SortStableFunc(tasks, func(a, b int) int { return cmp.Compare(max(splits[b].Length, large), max(splits[a].Length, large)) })

	return &phase{
		name: "map", tasks: tasks, attempts: jobconf.MapMaxAttempts, percent: jobconf.MapFailurePercent,
		properties: func(number int) jobconf.Conf {
			return jobconf.Conf{
				jobconf.TaskIsMap:      "true",
				jobconf.MapInputFile:   splits[number].URI,
				jobconf.MapInputStart:  strconv.FormatInt(splits[number].Start, 10),
				jobconf.MapInputLength: strconv.FormatInt(splits[number].Length, 10),
			}
		},
		work:  func(ctx context.Context, a *attempt) error { return r.runMap(ctx, a, order[a.number]) },
		blame: r.blameInput,
	}
}

func numbers(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (r *run) runMap(ctx context.Context, a *attempt, order int) error {
	mapInto := func(out sink) error {
		n, err := r.mapper.run(ctx, a, r.splitSource(ctx, a), out)
		a.count("Map input records", a.fed)
		a.count("Map output records", n)
		return err
	}
	if r.shuffle == nil {
		return r.writePart(a, func(p *part) error { return mapInto(p) })
	}
	w := r.shuffle.NewWriter(ctx, order)
	a.keep, a.drop = w.Commit, w.Discard
	if r.combiner == nil {
		return mapInto(w)
	}
	return r.combine(ctx, a, 1+r.options.ExtraCombines, w, func(w *shuffle.Writer) error { return mapInto(w) })
}

// combine sorts what fill writes, and passes it through the combiner to out, times times over.
func (r *run) combine(ctx context.Context, a *attempt, times int, out *shuffle.Writer, fill func(*shuffle.Writer) error) error {
	if times == 0 {
		return fill(out)
	}
	sorted := shuffle.New(r.combineOptions)
	defer sorted.Close()
	w := sorted.NewWriter(ctx, 0)
	if err := r.combine(ctx, a, times-1, w, fill); err != nil {
		return err
	}
	if err := w.Commit(); err != nil {
		return err
	}
	if err := sorted.Finish(ctx); err != nil {
		return err
	}
	if a.echo != nil {
		a.echo = io.Discard // A replay has shown what the mapper printed.
	}
	for partition := range r.job.Reducers() {
		if sorted.Empty(partition) {
			continue
		}
		out.Pin(partition)
		var in shuffle.Tally
		n, err := r.combiner.run(ctx, a, sortedSource(ctx, a, sorted, partition, in.Add), out)
		if err != nil {
			return err
		}
		a.count("Combine input records", in.Records)
		a.count("Combine output records", n)
	}
	return nil
}

func (r *run) splitSource(ctx context.Context, a *attempt) source {
	split := r.source.Splits[a.number]
	in := source{
		mayStopEarly: r.job.Conf.Int(jobconf.ForgiveUnreadInput, 1) == 0,
		records: func() (record.ReadCloser, error) {
			records, err := r.source.Open(ctx, split)
			return &splitReader{Reader: records, ctx: ctx, attempt: a}, err
		},
	}
	if _, text := r.mapper.textIn(); text && r.source.IgnoreKey && r.source.PlainLines() {
		in.lines = func(stdin *os.File) (err error) {
			a.fed, err = r.source.Feed(ctx, split, stdin, a.advance)
			return err
		}
	}
	return in
}

// A splitReader counts a split's records, and stops when the job does.
type splitReader struct {
	*input.Reader
	ctx     context.Context
	attempt *attempt
}

func (s *splitReader) Next() bool {
	more := s.Reader.Next()
	if !more || s.attempt.fed%1024 == 0 {
		s.attempt.advance(s.Progress() - s.attempt.progress)
		more = more && s.ctx.Err() == nil
	}
	if more {
		s.attempt.fed++
	}
	return more
}

func (s *splitReader) Err() error { return cmp.Or(context.Cause(s.ctx), s.Reader.Err()) }

// blameInput finds the lines on which a mapper failed: the one that it named,
// or else all that it may have seen.
func (r *run) blameInput(ctx context.Context, a *attempt, failure *TaskError, record int64) {
	split := r.source.Splits[a.number]
	failure.Input = split.URI
	first, last := int64(1), a.fed
	if failure.Command != r.mapper.command {
		return
	} else if record > 0 {
		first, last = record, record
	}
	if last == 0 {
		return
	}
	if file, firstLine, lastLine := r.source.LinesOf(ctx, split, first, last); file != "" {
		failure.Input, failure.FirstLine, failure.LastLine = file, firstLine, lastLine
	}
}
