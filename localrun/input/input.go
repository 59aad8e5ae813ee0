// Package input finds a job's input files, cuts them into splits and reads
// those in Hadoop's input formats.
package input

import (
	"cmp"
	"context"
	"slices"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
)

// InOrder is a property that, if true, numbers the maps in the order of the input
// instead of largest first, so that a map-only job's parts keep the order of the lines.
const InOrder = "riffle.input.in.order"

// Options are what the engine adds to a job's own settings.
type Options struct {
	// Parallel is the number of maps that run at once.
	Parallel int
}

// A Source is the input of a job. It is safe for concurrent use.
type Source struct {
	Splits []Split // in the order of the maps that read them
	Files  []File
	Types  record.Types
	// IgnoreKey says that a mapper that takes text is given only the values.
	IgnoreKey bool

	format format
}

// A Split is the input of one map. If it combines several files, URI and Start
// are the first one's and Length is the sum.
type Split struct {
	URI           string
	Start, Length int64

	parts []part
}

// A part is a range of one file.
type part struct {
	*File
	start, end int64
	// aligned says that start and end are known to be where lines start.
	aligned bool
}

func (p part) length() int64 { return p.end - p.start }

func newSplit(parts ...part) Split {
	s := Split{URI: parts[0].URI, Start: parts[0].start, parts: parts}
	for _, p := range parts {
		s.Length += p.length()
	}
	return s
}

// Plan lists the job's input and cuts it into splits. Input that is missing is a
// [status.ErrPaths].
func Plan(ctx context.Context, job *jobconf.Job, options Options) (*Source, error) {
	f, err := newFormat(job)
	if err != nil {
		return nil, err
	}
	s := &Source{format: f}
	if s.Files, err = List(ctx, job); err != nil {
		return nil, err
	}
	if s.Types, err = f.types(s.Files); err != nil {
		return nil, err
	}
	s.format.want = s.Types
	if s.Splits, err = newCutter(job, &f, s.Files, options).splits(ctx); err != nil {
		return nil, err
	}
	if !job.Conf.Bool(InOrder, false) {
		slices.SortStableFunc(s.Splits, func(a, b Split) int { return cmp.Compare(b.Length, a.Length) })
	}
	s.IgnoreKey = job.Conf.Bool(jobconf.IgnoreKey, f.class == textFormat)
	return s, nil
}
