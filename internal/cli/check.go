package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/check"
	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
)

type checkFlags struct {
	jobFlags
	sample size
	seed   count
}

func newCheck() *cobra.Command {
	flags := checkFlags{sample: size{16 << 20, "16M"}, seed: 1}
	// These are known, though of no use here, so that "run" can simply be replaced by "check".
	own := flags.define()
	for _, name := range []string{"overwrite", "dry-run", "report"} {
		own.Lookup(name).Hidden = true
	}
	flags.defineStderr(own)
	own.Var(&flags.sample, "sample", "take a sample of this size from a larger input (default: 16M)")
	own.Var(&flags.seed, "seed", "choose another sample, and other split points and orders (default: 1)")
	return jobCommand(&cobra.Command{
		Use:   "check -input PATH -mapper COMMAND [OPTION...]",
		Short: "Find out whether a job's answer depends on how a cluster runs it",
		Long: `Run a job on this machine in the ways that a cluster is free to choose, and say
which of them change its answer: a repeated attempt, other split points, another
order of a key's values, the combiner run zero, one and several times, and more
reducers. It takes the arguments of riffle run, and writes to no -output.`,
		Example: `  riffle check -input family.txt -mapper selfjoin-mapper -reducer selfjoin-reducer

  # On a small part of a large input
  riffle check -sample 2M -files map.py,sum.py -input 'logs/*.gz' \
      -mapper map.py -combiner sum.py -reducer sum.py`,
	}, own, flags.check)
}

func (f *checkFlags) check(ctx context.Context, jobs []*jobconf.Job) error {
	if f.dryRun || len(f.reports) > 0 {
		return errors.New("riffle check has no plan to print and no report to write: leave out -dry-run and -report")
	}
	if err := nameMistakes(jobs, false); err != nil {
		return err
	}
	options := check.Options{
		Seed: uint64(f.seed), Sample: f.sample.bytes,
		Memory: f.memory.bytes, Parallel: int(f.parallel), Path: besideRiffle(), Meter: new(status.Meter),
	}
	progress := watch(options.Meter, f.quiet, display.Options{})
	if f.stderr {
		options.Log = progress
	}
	reports, err := check.Run(ctx, jobs, options)
	progress.Stop()

	screen := display.New(os.Stdout, "riffle")
	for i, report := range reports {
		if len(jobs) > 1 {
			screen.Linef("%s", screen.Paint(display.Bold, fmt.Sprintf("Step %d of %d", i+1, len(jobs))))
		}
		if report.Print(screen); err == nil && !report.Sound() {
			err = check.ErrUnsound
		}
	}
	return err
}
