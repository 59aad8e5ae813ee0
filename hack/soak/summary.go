package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"text/tabwriter"
	"time"
)

// A summary counts the trials by fault and by target.
type summary struct {
	options
	start time.Time

	mu                sync.Mutex
	byFault, byTarget map[string]tally
	total             tally
	mounted           bool
}

// A tally counts trials by the heading of a column.
type tally map[string]int

const (
	allRuns    = "runs"
	struckRuns = "struck"
	brokenRuns = "BROKEN"
)

func newSummary(o options) *summary {
	return &summary{options: o, start: time.Now(), byFault: map[string]tally{}, byTarget: map[string]tally{}, total: tally{}}
}

func (s *summary) add(t *trial, end ending, broken error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	column, verdict := string(end), string(end)
	if broken != nil {
		column, verdict = brokenRuns, brokenRuns+": "+broken.Error()
	}
	for _, counts := range []tally{s.total, entry(s.byFault, t.fault.name), entry(s.byTarget, "to "+t.target.name)} {
		counts[allRuns]++
		counts[column]++
		if t.struck {
			counts[struckRuns]++
		}
	}
	s.mounted = t.mounted
	if broken != nil || s.verbose {
		fmt.Printf("seed %d, %s, %s: %s\n", t.seed, t.route(), t.fault.name, verdict)
		for _, r := range t.runs {
			fmt.Println(r)
		}
	}
}

func entry(tallies map[string]tally, name string) tally {
	if tallies[name] == nil {
		tallies[name] = tally{}
	}
	return tallies[name]
}

// print fails if a promise is broken, or if the soak has proved less than it was asked to.
func (s *summary) print(w io.Writer) error {
	columns := []string{allRuns, struckRuns}
	for _, end := range endings {
		columns = append(columns, string(end))
	}
	columns = append(columns, brokenRuns)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(name string, cell func(column string) string) {
		fmt.Fprint(table, name, "\t")
		for _, column := range columns {
			fmt.Fprint(table, cell(column), "\t")
		}
		fmt.Fprintln(table)
	}
	row("", func(column string) string { return column })
	for _, tallies := range []map[string]tally{s.byFault, s.byTarget, {"all": s.total}} {
		for _, name := range slices.Sorted(maps.Keys(tallies)) {
			row(name, func(column string) string { return fmt.Sprint(tallies[name][column]) })
		}
		row("", func(string) string { return "" })
	}
	err := table.Flush()
	disk := "a limit on the size of files"
	if s.mounted {
		disk = "a tmpfs"
	}
	fmt.Fprintf(w, "From seed %d, in %v. The full disk was %s.\n", s.seed, time.Since(s.start).Round(time.Second), disk)

	if n := s.total[brokenRuns]; n > 0 {
		err = errors.Join(err, fmt.Errorf("%d runs broke a promise; repeat one with -seed N -runs 1", n))
	}
	if n := s.total[allRuns]; n < s.runs {
		err = errors.Join(err, fmt.Errorf("only %d of %d runs were made", n, s.runs))
	}
	for name, counts := range s.byFault {
		if counts[struckRuns] == 0 {
			err = errors.Join(err, fmt.Errorf("the fault %q never struck", name))
		}
	}
	return err
}
