package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/storage"
)

// maxAims is how often a fault is aimed, each time earlier, before it has missed.
const maxAims = 5

// A trial is one job with one fault, from the state of its target before to
// the rerun after.
type trial struct {
	*site
	seed   uint64
	random *rand.Rand
	job    job
	source source
	target target
	mode   mode
	fault  fault

	promise promise
	struck  bool
	runs    []*run
}

func newTrial(s *site, seed uint64, faults []fault) *trial {
	random := rand.New(rand.NewPCG(seed, 0))
	t := &trial{site: s, seed: seed, random: random, fault: faults[seed%uint64(len(faults))]}
	for {
		t.job = job{reducers: random.IntN(3)}
		t.job.spills = random.IntN(2) == 0 && t.job.reducers > 0
		t.source, t.target = pick(random, s.sources...), pick(random, s.targets...)
		t.mode = pick(random, t.target.modes...)
		if t.fault.fits == nil || t.fault.fits(t) {
			return t
		}
	}
}

func (t *trial) route() string { return t.source.name + " to " + t.target.name }
func (t *trial) span() span    { return t.spans[t.route()] }

func (t *trial) newRun() *run {
	return &run{argv: slices.Concat(
		[]string{filepath.Join(t.bin, "riffle"), "run"}, t.job.args(t.script()), []string{"-input", t.source.url}, t.mode.args)}
}

// run returns how the run with the fault has ended, or the promise that is broken.
func (t *trial) run(ctx context.Context) (end ending, err error) {
	if t.fault.timed && t.span() == (span{}) {
		if err := t.prepare(ctx); err != nil {
			return "", err
		}
		if err := t.mustSucceed(ctx, t.newRun()); err != nil {
			return "", fmt.Errorf("with no fault: %w", err)
		}
	}
	var r *run
	for aim, share := 0, t.random.Float64(); aim < maxAims && !t.struck; aim, share = aim+1, share*0.7 {
		if err := t.prepare(ctx); err != nil {
			return "", err
		}
		r = t.newRun()
		if end, err = t.strike(ctx, r, share); err != nil {
			return "", err
		}
	}
	switch {
	case t.fault.survivable && end != succeeded:
		return "", errors.New("the task was not tried again")
	case t.fault.fatal && end != untouched:
		return "", errors.New("the job did not fail")
	case end == complete:
		return end, nil
	case end != succeeded:
		if err := t.mustSucceed(ctx, t.rerun(r)); err != nil {
			return "", fmt.Errorf("the rerun: %w", err)
		}
	}
	return end, t.checkTidy(r)
}

// prepare gives the target its old rows, and works out its new ones.
func (t *trial) prepare(ctx context.Context) (err error) {
	if err := errors.Join(os.RemoveAll(t.tempDir()), os.Mkdir(t.tempDir(), 0o700)); err != nil {
		return err
	}
	// Unless the result differs from the last, a table that is not reset would prove nothing.
	t.job.stamp = fmt.Sprintf("%d.%d", t.seed, len(t.runs))
	t.promise = promise{before: t.mode.old, after: t.job.result(), table: t.target.table, piecemeal: t.target.piecemeal}
	if t.target.reset != nil {
		err = t.target.reset(ctx, t.mode.old)
	} else {
		t.promise.before, err = t.target.read(ctx)
	}
	if !t.mode.replaces {
		t.promise.after = t.promise.before.upserted(t.promise.after)
	}
	return err
}

func (t *trial) strike(ctx context.Context, r *run, share float64) (ending, error) {
	disarm, err := t.fault.arm(t, r, share)
	if err != nil {
		return "", err
	}
	err = t.start(ctx, r)
	if t.struck = disarm(); err != nil {
		return "", err
	}
	return t.judge(ctx, r)
}

func (t *trial) start(ctx context.Context, r *run) error {
	t.runs = append(t.runs, r)
	return t.execute(ctx, r)
}

func (t *trial) judge(ctx context.Context, r *run) (ending, error) {
	now, err := t.target.read(ctx)
	if err != nil {
		return "", err
	}
	return t.promise.judge(r, now)
}

func (t *trial) mustSucceed(ctx context.Context, r *run) error {
	if err := t.start(ctx, r); err != nil {
		return err
	}
	if r.status != 0 {
		return errors.New("it failed")
	}
	if r.argv[0] != "sh" {
		t.spans[t.route()] = r.span
	}
	_, err := t.judge(ctx, r)
	return err
}

var publishCommand = regexp.MustCompile(`(?m)^ +(\S+-io (?:write|commit) .*)$`)

// rerun is the same command again, or the one that its message has offered.
func (t *trial) rerun(failed *run) *run {
	if offer := publishCommand.FindStringSubmatch(failed.output); offer != nil && t.random.IntN(3) > 0 {
		return &run{argv: []string{"sh", "-c", offer[1]}}
	}
	return t.newRun()
}

// checkTidy looks for what no run has announced or cleaned up.
func (t *trial) checkTidy(r *run) error {
	strays, err := list(storage.Local, t.tempDir())
	strays = slices.DeleteFunc(strays, func(name string) bool { return strings.Contains(r.output, name) })
	// On HDFS nothing tells a dead run's directory from a live one's.
	if err == nil && t.target.strays != nil && (!t.target.remote || !r.died) {
		var more []string
		more, err = t.target.strays()
		strays = append(strays, more...)
	}
	if err == nil && len(strays) > 0 {
		return fmt.Errorf("it left %q behind", strays)
	}
	return err
}
