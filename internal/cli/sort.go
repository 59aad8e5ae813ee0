package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/linesort"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/status"
)

func newSort() *cobra.Command {
	var (
		options linesort.Options
		memory  size
		quiet   bool
	)
	cmd := &cobra.Command{
		Use:   "sort [FILE...]",
		Short: "Sort lines as the shuffle does, for use in a pipe",
		Long: `Sort the lines of files, or of standard input, as Hadoop's shuffle does: by the
bytes of the key, which is the text before the first tab, in any locale. Lines
with equal keys keep their order. What does not fit in memory goes to TMPDIR.

` + exitHelp,
		Example: `  selfjoin-mapper < family.txt | riffle sort | selfjoin-reducer
  riffle sort -k2,2nr counts.tsv | head
  riffle sort -t, -k3,3 -memory 256M -o sorted.csv big.csv`,
		RunE: func(_ *cobra.Command, files []string) error {
			if slices.ContainsFunc(files, plan.IsTable) || plan.IsTable(options.Output) {
				// "No such file" would quote the URL, and with it any password.
				return errors.New("sort takes files, not tables: pipe the rows, as in mysql-io read URL | riffle sort")
			}
			options.Files, options.Memory, options.Meter = files, memory.bytes, new(status.Meter)
			quiet = quiet || options.Output == "" && !display.GoesToFile(os.Stdout)
			defer watch(options.Meter, quiet, display.Options{AwaitWork: true}).Stop()
			return interruptible(time.Second, func(ctx context.Context) error {
				return linesort.Sort(ctx, options, os.Stdin, os.Stdout)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&options.Keys, "key", "k", nil, "sort by the fields `F[.C][nr][,F[.C][nr]]`; may be repeated")
	flags.BoolVarP(&options.Numeric, "numeric-sort", "n", false, "compare keys as numbers")
	flags.BoolVarP(&options.Reverse, "reverse", "r", false, "put the largest key first")
	flags.StringVarP(&options.Separator, "field-separator", "t", "", "fields are divided by `TEXT` (default: a tab)")
	flags.StringVarP(&options.Output, "output", "o", "", "write to `FILE`, whole or not at all; it may be an input")
	flags.Var(&memory, "memory", "memory to use, such as 512M (default: a share of what there is)")
	flags.BoolVar(&quiet, "quiet", false, "show no progress")
	return cmd
}
