package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An ending is a state that a run may leave its target in.
type ending string

const (
	succeeded ending = "succeeded"
	untouched ending = "untouched" // it failed, and the target is as it was
	partial   ending = "partial"   // it failed, and said that repeating is safe
	complete  ending = "complete"  // it could not tell, and the whole result is there
	setAside  ending = "set aside" // it died between the two renames of -overwrite
)

var endings = []ending{succeeded, untouched, partial, complete, setAside}

const (
	exitUnknownOutcome = 3
	screenLines        = 40
)

var crash = regexp.MustCompile(`(?m)^(panic:|fatal error:|goroutine \d+ \[)`)

// A promise is what the manual says of a target.
type promise struct {
	before, after    rows
	table, piecemeal bool
}

// judge returns how a run has ended, given what its target holds now, or the
// promise that it has broken.
func (p promise) judge(r *run, now rows) (ending, error) {
	if r.status == 0 {
		if !slices.Equal(now, p.after) {
			return "", fmt.Errorf("it succeeded with a wrong result: %s", difference(now, p.after))
		}
		return succeeded, nil
	}
	if err := checkMessage(r); err != nil {
		return "", err
	}
	warned := r.died || strings.Contains(r.output, "may have some of the rows")
	switch {
	case slices.Equal(now, p.before):
		return untouched, nil
	case p.piecemeal && warned && p.between(now):
		return partial, nil
	case slices.Equal(now, p.after) && (r.died || r.status == exitUnknownOutcome):
		return complete, nil
	case !p.table && r.died && now == nil:
		return setAside, nil
	}
	return "", fmt.Errorf("it failed, and changed its target: %s", difference(now, p.before))
}

// between reports whether each row is old or new, and no lasting row is gone.
func (p promise) between(now rows) bool {
	return !slices.ContainsFunc(now, func(line string) bool { return !p.before.has(line) && !p.after.has(line) }) &&
		slices.Equal(p.before.upserted(now), now)
}

func checkMessage(r *run) error {
	switch {
	case crash.MatchString(r.output):
		return errors.New("it crashed")
	case r.died && r.signal == 0:
		return errors.New("it died of a signal that the soak did not send")
	case r.died:
		return nil
	case !slices.Contains([]int{1, exitUnknownOutcome, 128 + int(r.signal)}, r.status):
		return fmt.Errorf("exit status %d does not fit the fault", r.status)
	case !strings.Contains(r.output, "riffle:"):
		return errors.New("it failed without a message")
	case strings.Count(r.output, "\n") > screenLines:
		return errors.New("its message does not fit on a screen")
	case r.cause != nil && !r.cause.MatchString(r.output):
		return errors.New("its message does not name the cause")
	}
	return nil
}

func difference(got, want rows) string {
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	return fmt.Sprintf("%d rows for %d, and row %d is %.40q for %.40q", len(got), len(want), i+1, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
}
