package submit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun/input"
)

// countingTime bounds the search for a line, which reads the file up to there.
const countingTime = 20 * time.Second

// findLines adds to a mapper's failure the line of the record that it named, or
// else the lines of its split. It adds nothing unless the local engine's way of
// cutting the input yields that very split.
func (s *submission) findLines(ctx context.Context, log *containerLog, failure *status.TaskError) {
	ctx, cancel := context.WithTimeout(ctx, countingTime)
	defer cancel()
	s.options.Meter.Begin("find the line", status.Percent, 0)
	job := s.job.Clone()
	job.Conf.Set(jobconf.DefaultFS, s.site.get(jobconf.DefaultFS))
	job.Conf.Set(jobconf.Maps, cmp.Or(s.site.get(jobconf.Maps), DefaultMaps))
	source, err := input.Plan(ctx, job, input.Options{})
	if err != nil {
		return
	}
	i := slices.IndexFunc(source.Splits, func(split input.Split) bool {
		return split.URI == log.input && split.Start == log.start && split.Length == log.length
	})
	if i >= 0 {
		_, failure.FirstLine, failure.LastLine = source.LinesOf(ctx, source.Splits[i], cmp.Or(log.record, 1), cmp.Or(log.record, math.MaxInt64))
	}
}
