package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/version"
)

const jobHelp = `Hadoop Streaming's options, of which -D, -conf, -files and -archives must come first:
  -D NAME=VALUE        set a property
  -files A,B#NAME      put files in each task's working directory (also -archives)
  -input PATH|URL      a file, directory, glob or table; may be repeated
  -output DIR|URL      a new directory, or a table
  -mapper COMMAND      run without a shell; with a table and no mapper, rows are copied
  -combiner COMMAND    shrink each map's output
  -reducer COMMAND     gets its lines sorted by key, the text before the first tab
  -numReduceTasks N    1 by default; 0 skips the sort and the reducer
  -cmdenv NAME=VALUE   add to the tasks' environment
  -partitioner, -inputformat, -outputformat, -inputreader, -io, -lazyOutput, -file, -conf

Tables (mysql-io --help and hbase-io --help list the options):
  mysql://user@host:port/database/table?columns=a,b
  hbase://zookeeper:port/namespace:table?columns=family:qualifier`

// jobFlags are Riffle's own flags of the commands that run jobs.
type jobFlags struct {
	memory                   size
	parallel                 count
	overwrite, quiet, dryRun bool
	reports                  reportFiles
	stderr                   bool
	replay                   string
}

func (f *jobFlags) define() *pflag.FlagSet {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.Var(&f.memory, "memory", "memory for sorting on this machine, such as 512M (default: a share of what there is)")
	own.Var(&f.parallel, "parallel", "tasks at a time on this machine (default: one for each core)")
	own.BoolVar(&f.overwrite, "overwrite", false, "replace an earlier job's output, once this one has succeeded")
	own.BoolVar(&f.quiet, "quiet", false, "show no progress and no summary")
	own.BoolVar(&f.dryRun, "dry-run", false, "check the tables and print the plan as a shell script")
	own.Var(&f.reports, "report", "describe the run in job.json for programs, or job.html for people; may be repeated")
	return own
}

func (f *jobFlags) defineStderr(own *pflag.FlagSet) {
	own.BoolVar(&f.stderr, "stderr", false, "show what tasks write to standard error, as it comes")
}

// jobCommand makes cmd read Hadoop's options and the flags in own, and hand the steps to run.
func jobCommand(cmd *cobra.Command, own *pflag.FlagSet, run func(context.Context, []*jobconf.Job) error) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.ValidArgsFunction = completeJob(own)
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printJobHelp(cmd.OutOrStdout(), cmd, own) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("give the job's -input, -output and -mapper (see %s --help)", cmd.CommandPath())
		}
		if len(args) == 1 && strings.TrimLeft(args[0], "-") == "version" {
			_, err := fmt.Println("riffle", version.String())
			return err
		}
		jobs, err := parseJobs(own, args)
		if errors.Is(err, jobconf.ErrHelp) {
			return cmd.Help()
		} else if err != nil {
			return err
		}
		return interruptible(stopTime, func(ctx context.Context) error { return run(ctx, jobs) })
	}
	return cmd
}

// stopTime is how long an interrupted job has to clean up, or to be killed on a cluster.
const stopTime = 2 * time.Minute

func printJobHelp(w io.Writer, cmd *cobra.Command, own *pflag.FlagSet) {
	fmt.Fprintf(w, "%s\n\nUsage:\n  riffle %s\n\nExamples:\n%s\n\n%s\n\nRiffle's own, which may stand anywhere:\n", cmd.Long, cmd.Use, cmd.Example, jobHelp)
	own.VisitAll(func(f *pflag.Flag) {
		if value, usage := pflag.UnquoteUsage(f); !f.Hidden {
			fmt.Fprintf(w, "  %-20s %s\n", "-"+f.Name+" "+value, usage)
		}
	})
	fmt.Fprintf(w, "  %-20s %s\n\n%s\n", "-"+thenFlag, "start the options of a further step, which reads this one's output", exitHelp)
}

// planCommand makes cmd plan its jobs and run them, on a cluster or here.
func planCommand(cmd *cobra.Command, cluster bool) *cobra.Command {
	var flags jobFlags
	own := flags.define()
	if !cluster {
		flags.defineStderr(own)
		own.StringVar(&flags.replay, "replay", "", "run only this `TASK`, such as 'map 3', and show all that it prints")
	}
	return jobCommand(cmd, own, func(ctx context.Context, jobs []*jobconf.Job) error {
		return flags.execute(ctx, jobs, plan.Options{
			Cluster: cluster,
			Command: append([]string{"riffle", cmd.Name()}, changedFlags(own)...),
		})
	})
}

// execute plans jobs with the flags added to options, and runs or prints the plan.
func (f *jobFlags) execute(ctx context.Context, jobs []*jobconf.Job, options plan.Options) error {
	options.Memory, options.Parallel, options.Overwrite = f.memory.bytes, int(f.parallel), f.overwrite
	options.Path, options.Meter = besideRiffle(), new(status.Meter)
	if err := nameMistakes(jobs, options.Cluster); err != nil {
		f.reports.write(nil, err)
		return err
	}
	progress := watch(options.Meter, f.quiet, display.Options{NotesOnly: f.replay != ""})
	if f.stderr || f.replay != "" {
		options.Log = progress
	}
	if f.replay != "" {
		defer progress.Stop()
		return f.replayTask(ctx, jobs, options)
	}
	options.HotKeys = len(f.reports) > 0
	results, err := f.carryOut(ctx, jobs, options)
	progress.Stop()
	if err == nil && !f.quiet {
		for _, result := range results {
			stderr().Summary(result)
		}
	}
	if !f.dryRun {
		f.reports.write(results, err)
	}
	return err
}

func (f *jobFlags) carryOut(ctx context.Context, jobs []*jobconf.Job, options plan.Options) ([]*status.Result, error) {
	p, err := plan.Build(ctx, jobs, options)
	if err != nil {
		return nil, err
	}
	defer func() {
		// Leftovers must not make a published job look like one to run again.
		if err := p.Close(); err != nil {
			stderr().Warn(err.Error())
		}
	}()
	if !f.dryRun {
		return p.Run(ctx)
	}
	script, err := p.Script(ctx)
	if err == nil {
		_, err = fmt.Print(script)
	}
	return nil, err
}
