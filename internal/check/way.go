package check

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun"
	"github.com/riffle-mr/riffle/localrun/input"
)

// A way is one set of a cluster's choices.
type way struct {
	pieces   int // of an average file; 0 keeps files whole
	order    order
	combines int
	reducers int
	repeat   bool // only makes it a run of its own
}

// An order is that of each key's values.
type order int

const (
	asRead order = iota
	reversed
	shuffled
)

// An answer is what a run wrote.
type answer struct {
	*status.Result
	dir string
}

// A subject is one job under trial.
type subject struct {
	*workshop
	job     *jobconf.Job
	files   []input.File
	report  *Report
	answers map[way]*answer // those that others are compared with
}

// run returns the job's answer when run in a way.
func (s *subject) run(ctx context.Context, w way) (*answer, error) {
	if a := s.answers[w]; a != nil {
		return a, nil
	}
	job, options := s.job.Clone(), s.runOptions()
	job.Output, job.OutputFormat = s.newPath(), ""
	job.Conf.Set(jobconf.CompressOutput, "false")
	job.Conf.Set(jobconf.OutputSeparator, "\t")
	job.Conf.Set(jobconf.MapMaxAttempts, "1")
	job.Conf.Set(jobconf.ReduceMaxAttempts, "1")
	job.Conf.Set(jobconf.Reduces, strconv.Itoa(w.reducers))
	s.cut(job.Conf, w.pieces)
	if options.ExtraCombines = max(w.combines-1, 0); w.combines == 0 {
		job.Combiner = ""
	}
	options.ValueRank = s.rank(w.order)
	result, err := localrun.Run(ctx, job, options)
	if err != nil {
		return nil, err
	}
	return &answer{result, strings.TrimPrefix(job.Output, "file:")}, nil
}

// keep is run for an answer that will be needed again.
func (s *subject) keep(ctx context.Context, w way) (a *answer, err error) {
	s.answers[w], err = s.run(ctx, w)
	return s.answers[w], err
}

// mostExtraMaps bounds the tasks for an input of many files.
const mostExtraMaps = 128

// cut chooses the split points, within the limits that the job sets.
func (s *subject) cut(conf jobconf.Conf, pieces int) {
	if pieces == 0 {
		conf.Set(jobconf.SplitMinSize, strconv.Itoa(math.MaxInt/2))
		return
	}
	maps := len(s.files) + min((pieces-1)*len(s.files), mostExtraMaps)
	conf.Set(jobconf.Maps, strconv.Itoa(maps))
	if conf.Get(jobconf.SplitMaxSize, "") == "" { // which is all that the combining formats heed
		conf.Set(jobconf.SplitMaxSize, strconv.FormatInt(1+totalSize(s.files)/int64(max(maps, 1)), 10))
	}
}

func (s *subject) rank(o order) func(split int, record uint64) uint64 {
	place := func(split int, record uint64) uint64 { return uint64(split)<<40 | record }
	switch o {
	case reversed:
		return func(split int, record uint64) uint64 { return ^place(split, record) }
	case shuffled:
		return func(split int, record uint64) uint64 { return rand.NewPCG(place(split, record), s.Seed).Uint64() }
	}
	return nil
}

func (a *answer) count(name string) int64 { return a.Counter(status.FrameworkGroup, name) }

func (a *answer) lines() int64 {
	if a.Reducers == 0 {
		return a.count("Map output records")
	}
	return a.count("Reduce output records")
}
