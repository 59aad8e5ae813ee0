package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A fault is one kind of trouble.
type fault struct {
	name string
	// fits reports whether it can strike a trial; nil means any.
	fits func(*trial) bool
	// arm aims it at a share of the way through a run. Once the run has ended,
	// disarm removes it and reports whether it has struck.
	arm func(t *trial, r *run, share float64) (disarm func() bool, err error)

	timed      bool // it is aimed by the span of an earlier run
	survivable bool // the job must succeed all the same
	fatal      bool // the job must fail
}

var faults = []fault{
	{name: "task killed once", arm: killTask("once"), survivable: true},
	{name: "task always killed", arm: killTask("always"), fatal: true},
	{name: "side-car killed", arm: killTask("side-car"), survivable: true, fits: func(t *trial) bool { return t.source.table }},
	{name: "runner killed", arm: signalRunner(syscall.SIGKILL), timed: true},
	{name: "runner interrupted", arm: signalRunner(syscall.SIGINT, syscall.SIGTERM), timed: true},
	{name: "publish stopped", arm: signalPublisher, fits: func(t *trial) bool { return t.target.remote }},
	{name: "full disk", arm: fillDisk, fits: func(t *trial) bool { return t.target.name != "hdfs" || t.job.spills }},
	{name: "connections cut", arm: cutConnections, timed: true, fits: func(t *trial) bool { return t.source.remote || t.target.remote }},
	{name: "reply lost", arm: loseReply, fits: func(t *trial) bool { return t.target.remote }},
}

func chooseFaults(name string) ([]fault, error) {
	if name == "" {
		return faults, nil
	}
	var names []string
	for _, f := range faults {
		names = append(names, f.name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("no fault is called %q; there are %q", name, names)
	}
	return faults[i : i+1], nil
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// killTask leaves the killing to task.sh.
func killTask(how string) func(*trial, *run, float64) (func() bool, error) {
	return func(t *trial, r *run, share float64) (func() bool, error) {
		victim := t.job.mapStage()
		if t.job.reducers > 0 && how != "side-car" {
			victim = pick(t.random, victim, "sum")
		}
		mark := filepath.Join(t.dir, "struck")
		r.env = append(r.env, "SOAK_KILL="+how, "SOAK_VICTIM="+victim, "SOAK_MARK="+mark,
			"SOAK_LINES="+strconv.Itoa(1+int(share*inputRows/2)))
		return func() bool { return os.Remove(mark) == nil }, nil
	}
}

func signalRunner(signals ...syscall.Signal) func(*trial, *run, float64) (func() bool, error) {
	return func(t *trial, r *run, share float64) (func() bool, error) {
		// The root favours the end of the run, where the target changes.
		r.signal, r.signalAfter = pick(t.random, signals...), time.Duration(math.Sqrt(share)*float64(t.span().time))
		return func() bool { return r.status != 0 }, nil
	}
}

// signalPublisher strikes between two requests that change the target, where a timer rarely does.
func signalPublisher(t *trial, r *run, _ float64) (func() bool, error) {
	r.signal, r.signalAfter = pick(t.random, syscall.SIGKILL, syscall.SIGINT), hangTime
	r.cut = cut{request: pick(t.random, t.target.requests...), alarm: make(chan struct{})}
	return func() bool { return r.wasCut }, nil
}

const (
	diskSize = 8 << 20
	// diskNeed is about what a run writes: spills, the output and a side-car's copy of it.
	diskNeed = 400 << 10
)

var diskFull = regexp.MustCompile(`(?i)no space left|file too large|file size limit`)

func fillDisk(t *trial, r *run, share float64) (func() bool, error) {
	room := int(share * diskNeed)
	// Any failure counts, so that one which does not name the disk is found out.
	struck := func() bool { return r.status != 0 || diskFull.MatchString(r.output) }
	r.cause = diskFull
	if !t.mounted {
		const block = 512
		r.argv = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, room/block), "sh"}, r.argv...)
		return struck, nil
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(t.disk, &disk); err != nil {
		return nil, err
	}
	ballast := filepath.Join(t.disk, "ballast")
	err := os.WriteFile(ballast, make([]byte, int(disk.Bavail)*int(disk.Bsize)-room), 0o600)
	return func() bool { return os.Remove(ballast) == nil && struck() }, err
}

func cutConnections(t *trial, r *run, share float64) (func() bool, error) {
	r.cut = cut{chunk: 1 + int64(share*float64(t.span().chunks))}
	return func() bool { return r.wasCut }, nil
}

func loseReply(t *trial, r *run, _ float64) (func() bool, error) {
	r.cut = cut{request: pick(t.random, t.target.requests...)}
	return func() bool { return r.wasCut }, nil
}
