package display

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/riffle-mr/riffle/internal/status"
)

// Summary prints what a finished job did, and its counters.
func (s *Screen) Summary(result *status.Result) {
	done := s.Paint(Green, "Wrote") + " " + Text(result.Output)
	if result.Output == "" {
		done = s.Paint(Green, "Ran") + " " + Text(cmp.Or(result.Name, "the job"))
	}
	tasks := ""
	if result.Maps > 0 {
		tasks = " (" + Count(int64(result.Maps), "map") + ", " + Count(int64(result.Reducers), "reducer") + ")"
	}
	s.Linef("%s in %v%s", done, Duration(result.End.Sub(result.Start)), tasks)
	s.Counters(result.Counters)
}

// Counters prints counters as a table.
func (s *Screen) Counters(counters []status.Counter) {
	counters = InFlowOrder(counters)
	names := make([]string, len(counters))
	var nameWidth, valueWidth int
	for i, c := range counters {
		if names[i] = Text(c.Name); c.Group != status.FrameworkGroup {
			names[i] = Text(c.Group) + ": " + names[i]
		}
		nameWidth = max(nameWidth, utf8.RuneCountInString(names[i]))
		valueWidth = max(valueWidth, len(humanize.Comma(c.Value)))
	}
	for i, c := range counters {
		s.Linef("  %-*s  %*s", min(nameWidth, s.width()*2/3), names[i], valueWidth, humanize.Comma(c.Value))
	}
}

var flow = []string{
	"Map input records", "Map output records", "Combine input records", "Combine output records",
	"Spilled Records", "Reduce input records", "Reduce input groups", "Reduce output records",
}

// InFlowOrder returns counters with the engine's first, in the order in which
// records pass them. It leaves out a map input of 0 that gave output: a table's
// rows bypass the engine on their way in, and their side-car counts them.
func InFlowOrder(counters []status.Counter) []status.Counter {
	place := func(c status.Counter) int {
		if i := slices.Index(flow, c.Name); i >= 0 && c.Group == status.FrameworkGroup {
			return i
		}
		return len(flow)
	}
	sorted := slices.SortedStableFunc(slices.Values(counters), func(a, b status.Counter) int { return place(a) - place(b) })
	if len(sorted) > 1 && place(sorted[0]) == 0 && sorted[0].Value == 0 && sorted[1].Value > 0 {
		return sorted[1:]
	}
	return sorted
}

// Duration rounds a time to what is worth reading.
func Duration(d time.Duration) time.Duration {
	switch {
	case d >= time.Minute:
		return d.Round(time.Second)
	case d >= time.Second:
		return d.Round(10 * time.Millisecond)
	}
	return d.Round(time.Millisecond)
}
