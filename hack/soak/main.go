// Soak runs small jobs through `riffle run` over files, HDFS, MySQL and HBase,
// with a fault in each, and holds the outcome to docs/guarantees.md: the exact
// result, or a clear failure, a target as promised and a rerun that succeeds.
//
// The seed decides each run's job, stores and fault, and how far into the run
// the fault is aimed. What the processes are doing at that point is up to the
// scheduler, so a broken promise may take several tries to show again.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

type options struct {
	bin           string
	seed          uint64
	runs, workers int
	limit         time.Duration
	fault         string
	tmpfs         bool
	verbose       bool
}

func main() {
	var o options
	flag.StringVar(&o.bin, "bin", "bin", "the `directory` of the executables")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the first run; each further run takes the next")
	flag.IntVar(&o.runs, "runs", 200, "how many runs")
	flag.IntVar(&o.workers, "workers", 2, "how many runs at a time")
	flag.DurationVar(&o.limit, "time", 15*time.Minute, "start no run after this long")
	flag.StringVar(&o.fault, "fault", "", "inject only the fault of this `name`, such as \"full disk\"")
	flag.BoolVar(&o.tmpfs, "tmpfs", true, "fill a small tmpfs if one may be mounted; otherwise file sizes are limited")
	flag.BoolVar(&o.verbose, "v", false, "show every run and what it printed")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := soak(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(ctx context.Context, o options) (err error) {
	if o.bin, err = filepath.Abs(o.bin); err != nil {
		return err
	}
	chosen, err := chooseFaults(o.fault)
	if err != nil {
		return err
	}
	w := &world{options: o}
	defer func() { err = errors.Join(err, w.close()) }()
	if err := w.open(ctx); err != nil {
		return err
	}

	summary := newSummary(o)
	deadline := time.Now().Add(o.limit)
	var started atomic.Int64
	var workers errgroup.Group
	for _, s := range w.sites {
		workers.Go(func() error {
			for ctx.Err() == nil && time.Now().Before(deadline) {
				n := started.Add(1) - 1
				if n >= int64(o.runs) {
					break
				}
				t := newTrial(s, o.seed+uint64(n), chosen)
				if ending, err := t.run(ctx); ctx.Err() == nil {
					summary.add(t, ending, err)
				}
			}
			return ctx.Err()
		})
	}
	return errors.Join(workers.Wait(), summary.print(os.Stdout))
}
