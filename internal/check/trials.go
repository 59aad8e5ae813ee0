package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/status"
)

// A trial varies one choice.
type trial struct {
	name    string
	skip    string // why it does not apply
	pairs   []pair
	passed  string // what was tried
	suspect string // the cause, unless a pair knows better
}

// A pair is two ways that must give one answer.
type pair struct {
	usual, other way
	how          string
	suspect      string
}

func (s *subject) tryAll(ctx context.Context) error {
	reference := way{reducers: min(s.job.Reducers(), 1)}
	s.Meter.Begin("check: the reference run", status.Percent, 0)
	// The map-only run shows random keys even where the reducer hides them.
	var last *answer
	for _, w := range []way{{}, reference} {
		var err error
		if last, err = s.keep(ctx, w); err != nil {
			return s.explain(err)
		}
	}
	s.report.Records, s.report.Lines = last.count("Map input records"), last.lines()
	// Some programs seed their random numbers with the second, as awk's srand does.
	time.Sleep(time.Until(last.End.Truncate(time.Second).Add(time.Second + clockLag)))

	pieces := []int{2, 3 + s.random.IntN(3), 11 + s.random.IntN(6)}
	trials := []trial{s.repeats(reference), s.splits(reference, pieces), s.orders(reference)}
	trials = append(append(trials, s.combines(reference, pieces)...), s.reducers(reference))
	for i, t := range trials {
		if i > 0 && s.report.Findings[0].Verdict == Changed {
			t.skip = "the answer changes by itself"
		}
		finding, err := s.try(ctx, t)
		if err != nil {
			return err
		}
		s.report.Findings = append(s.report.Findings, finding)
	}
	return nil
}

// clockLag is how far the coarse clock of time(2) may be behind.
const clockLag = 20 * time.Millisecond

// explain makes the failure of the reference run speak of the user's job.
func (s *subject) explain(err error) error {
	task, ok := errors.AsType[*status.TaskError](err)
	if !ok {
		return err
	}
	if _, original, sampled := strings.Cut(task.Input, sampleDir); sampled && strings.Contains(task.Input, s.dir) {
		task.Input, task.FirstLine, task.LastLine = "a sample of "+original, 0, 0
	}
	if s.job.Combiner != "" && strings.HasPrefix(task.Task, "reduce") {
		return fmt.Errorf("with the combiner left out, as a cluster may leave it: %w", err)
	}
	return err
}

func (s *subject) try(ctx context.Context, t trial) (Finding, error) {
	if t.skip != "" {
		return Finding{Trial: t.name, Verdict: Skipped, How: t.skip}, nil
	}
	s.Meter.Begin("check: "+t.name, status.Percent, 0)
	finding := Finding{Trial: t.name, How: t.passed}
	varied, rounded := false, false
	for _, p := range t.pairs {
		usual, err := s.keep(ctx, p.usual)
		if _, failed := errors.AsType[*status.TaskError](err); failed {
			return Finding{Trial: t.name, Verdict: Skipped, How: "the job already fails in an earlier trial"}, nil
		} else if err != nil {
			return finding, err
		}
		changed := Finding{Trial: t.name, Verdict: Changed, How: p.how, Cause: cmp.Or(p.suspect, t.suspect)}
		other, err := s.run(ctx, p.other)
		if _, failed := errors.AsType[*status.TaskError](err); failed {
			changed.Failure = err
			return s.judge(changed, p), nil
		} else if err != nil {
			return finding, err
		}
		difference, err := compare(ctx, usual.dir, other.dir, s.Memory)
		if err != nil {
			return finding, err
		}
		if difference.Lost+difference.Gained > 0 {
			difference.fewerMapped = other.count("Map output records") < usual.count("Map output records")
			changed.Difference = difference
			return s.judge(changed, p), nil
		}
		_ = os.RemoveAll(other.dir)
		varied = varied || p.usual.pieces == p.other.pieces || usual.Maps != other.Maps
		rounded = rounded || difference.rounded
	}
	if rounded {
		finding.How += "; only the last digits of fractions differ"
	}
	if !varied {
		finding.Verdict, finding.How = Skipped, "this input, with these settings, leaves no choice"
	}
	return finding, nil
}

func (s *subject) repeats(reference way) trial {
	t := trial{name: "a repeated attempt", passed: "each task twice"}
	t.pairs = append(t.pairs, pair{way{}, way{repeat: true}, "when the mapper runs again",
		"The mapper depends on chance, the clock or something that it changes. If a cluster repeats a map " +
			"that some reducers have read, records are lost or counted twice. Derive keys and values from the input alone."})
	if again := reference; reference.reducers > 0 {
		again.repeat = true
		t.pairs = append(t.pairs, pair{reference, again, "when the reducer runs again",
			"The reducer depends on chance, the clock or something that it changes, or the mapper prints a key's values in a changing order."})
	}
	return t
}

func (s *subject) splits(reference way, pieces []int) trial {
	t := trial{name: "other split points", passed: fmt.Sprintf("files cut in %d, %d and %d", pieces[0], pieces[1], pieces[2]),
		suspect: "The mapper carries something from line to line, such as a line number or a record of several lines. " +
			"A map gets any stretch of a file, so each line must stand alone."}
	for _, n := range pieces {
		other := reference
		other.pieces = n
		t.pairs = append(t.pairs, pair{usual: reference, other: other, how: fmt.Sprintf("with files cut in %d", n)})
	}
	return t
}

const noShuffle = "the job has no reducers"

func (s *subject) orders(reference way) trial {
	t := trial{name: "another order of values", passed: "reversed and shuffled",
		suspect: "The reducer depends on the order of a key's values, as by keeping the first or the last. A cluster " +
			"promises no order. Choose by what the values hold, or move the field to sort by into the key."}
	if reference.reducers == 0 {
		t.skip = noShuffle
	}
	t.pairs = []pair{
		{usual: reference, other: way{reducers: 1, order: reversed}, how: "with each key's values reversed"},
		{usual: reference, other: way{reducers: 1, order: shuffled}, how: "with each key's values shuffled"},
	}
	return t
}

// combines needs several maps: the average of one average is still right.
func (s *subject) combines(reference way, pieces []int) []trial {
	once := trial{name: "the combiner run or not", passed: "zero times and once",
		suspect: "The reducer treats the combiner's partial results like single values, as in an average of averages or a " +
			"count of counts. Combine to something that adds up, such as a sum and a count, in the form that the mapper prints."}
	again := trial{name: "the combiner run again", passed: "once and three times",
		suspect: "The combiner does not take its own output as it takes the mapper's, and a cluster may run it any number " +
			"of times. It must print what it reads: the same keys, and values of the same form and meaning."}
	if reference.reducers == 0 || s.job.Combiner == "" {
		once.skip, again.skip = "the job has no combiner", "the job has no combiner"
	}
	for _, n := range pieces {
		never, one, three := way{reducers: 1, pieces: n}, way{reducers: 1, pieces: n, combines: 1}, way{reducers: 1, pieces: n, combines: 3}
		once.pairs = append(once.pairs, pair{usual: never, other: one, how: "with the combiner run once rather than never"})
		again.pairs = []pair{{usual: one, other: three, how: "with the combiner run three times rather than once"}}
	}
	return []trial{once, again}
}

func (s *subject) reducers(reference way) trial {
	t := trial{name: "more reducers", suspect: "The job is only correct with one reducer, which must see several keys " +
		"together, as for a total, a ranking or a header line. If that is meant, say so with -numReduceTasks 1. " +
		"If keys share a prefix that must stay together, partition by it with KeyFieldBasedPartitioner."}
	counts := []int{2, 3, 5 + s.random.IntN(4)}
	switch own := s.job.Reducers(); {
	case own == 0:
		t.skip = noShuffle
	case s.job.Partitioner == jobconf.TotalOrderPartitioner:
		counts = []int{own} // Its cuts fix the number.
	case own > 3:
		counts[2] = min(own, mostExtraMaps)
	}
	t.passed = strings.ReplaceAll(strings.Trim(fmt.Sprint(counts), "[]"), " ", ", ")
	for _, n := range counts {
		t.pairs = append(t.pairs, pair{usual: reference, other: way{reducers: n}, how: "with " + display.Count(int64(n), "reducer")})
	}
	return t
}

// judge narrows a cause down by the shape of the change.
func (s *subject) judge(f Finding, p pair) Finding {
	d := f.Difference
	switch moreReducers := p.other.reducers > p.usual.reducers; {
	case moreReducers && d != nil && d.Gained == 0:
		f.Cause = "Each reducer drops a key, most likely its last: one that prints when the key changes " +
			"must print once more at the end of its input. If so, a key is lost with one reducer too."
	case moreReducers && s.job.Conf.Int(jobconf.Reduces, 0) == 1:
		f.Verdict, f.Cause = Limited, "The job is only correct with one reducer, which is what it asks for."
	case failsLikeGrep(f.Failure):
		f.Cause = "grep exits with status 1 when nothing matches, and a task may get no line that does. " +
			"Make that a success, as in sh -c 'grep PATTERN || [ $? = 1 ]'."
	case moreReducers && d == nil:
		f.Cause = "The job is only correct with one reducer. With more, a reducer gets only some of the keys, or no input at all."
	case p.other.pieces != p.usual.pieces && d != nil && d.fewerMapped:
		f.Cause = "The mapper drops its first line as a header, and so the first line of every split. " +
			"Know the header by its text, or skip it only if mapreduce_map_input_start is 0."
	}
	return f
}

func failsLikeGrep(err error) bool {
	task, ok := errors.AsType[*status.TaskError](err)
	exit, exited := errors.AsType[*proc.ExitError](err)
	return ok && exited && exit.Code == 1 && task.Stderr == "" && strings.Contains(task.Command, "grep")
}
