package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/sqoop"
	"github.com/riffle-mr/riffle/internal/sqoop/cmdline"
	"github.com/riffle-mr/riffle/internal/version"
)

const sqoopName = "sqoop"

// Implied returns the arguments that the program's name stands for: a link
// called sqoop-import acts as riffle sqoop import.
func Implied(program string) []string {
	name := filepath.Base(program)
	if tool, ok := strings.CutPrefix(name, sqoopName+"-"); ok {
		return []string{sqoopName, tool}
	}
	if name == sqoopName {
		return []string{sqoopName}
	}
	return nil
}

func newSqoop() *cobra.Command {
	cmd := &cobra.Command{
		Use:                sqoopName + " TOOL [FLAG...]",
		Short:              "Run Sqoop's command lines, between MySQL and files or HBase",
		Long:               cmdline.Usage + "\n\n" + exitHelp,
		ValidArgs:          slices.Clone(cmdline.Tools),
		DisableFlagParsing: true,
		RunE:               runSqoop,
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), cmd.Long) })
	return cmd
}

func runSqoop(cmd *cobra.Command, args []string) error {
	var flags jobFlags
	command, err := parseSqoop(flags.define(), args)
	switch {
	case err != nil:
		return err
	case command.Tool == cmdline.Help:
		return cmd.Help()
	case command.Tool == cmdline.Version:
		_, err := fmt.Printf("riffle %s, acting as Sqoop 1.4.7\n", version.String())
		return err
	}
	return interruptible(stopTime, func(ctx context.Context) error {
		return sqoop.Run(ctx, command, sqoop.Host{
			Path: besideRiffle(), Stdin: os.Stdin, Stdout: os.Stdout, DryRun: flags.dryRun,
			Warn: func(text string) { stderr().Warn(text) },
			Execute: func(ctx context.Context, jobs []*jobconf.Job, options plan.Options) error {
				flags.overwrite = options.Overwrite
				return flags.execute(ctx, jobs, options)
			},
		})
	})
}

// parseSqoop reads a command line, and sets those of Riffle's own flags that it has.
func parseSqoop(own *pflag.FlagSet, args []string) (*cmdline.Command, error) {
	args, err := cmdline.Expand(args)
	if err != nil {
		return nil, err
	}
	takesValue := map[string]bool{}
	own.VisitAll(func(f *pflag.Flag) { takesValue[f.Name] = f.NoOptDefVal == "" })
	command, err := cmdline.Parse(args, takesValue)
	if err != nil {
		return nil, err
	}
	if command.Has("overwrite") {
		return nil, errors.New("in place of --overwrite, give --delete-target-dir")
	}
	own.VisitAll(func(f *pflag.Flag) {
		if value, given := command.Lookup(f.Name); given && err == nil {
			err = own.Set(f.Name, value+f.NoOptDefVal)
		}
	})
	return command, err
}
