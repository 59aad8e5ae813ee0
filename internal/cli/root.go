// Package cli is the riffle command. Each subcommand has a file.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/version"
)

const rootHelp = `Riffle runs MapReduce jobs whose mapper and reducer are plain programs that read
standard input and write standard output. It takes Hadoop Streaming's command
line, runs it on this machine or on a cluster, and reads and writes MySQL and
HBase tables as well as files.

` + exitHelp

const rootExample = `  riffle run -input family.txt -output out -mapper selfjoin-mapper -reducer selfjoin-reducer
  selfjoin-mapper < family.txt | riffle sort | selfjoin-reducer`

// Main runs a command line, given without the program's name, and returns the exit status.
func Main(args []string) int {
	proc.AllowForBlocking()
	// A closed pipe must be an error and not sudden death, or temporary files would stay.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	root := newRoot()
	root.SetArgs(args)
	if sidecar.StrayURL(root, args) {
		return fail(errors.New("a command must come first, as in riffle run -input URL"))
	}
	if len(args) > 0 && !takesJobs(root, args[0]) {
		root.SetArgs(doubleDashes(args))
	}
	return fail(root.Execute())
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "riffle",
		Short:         "Run MapReduce jobs made of plain programs",
		Long:          rootHelp,
		Example:       rootExample,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.AddCommand(newRun(), newSubmit(), newCheck(), newSort(), newSqoop())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(riffle completion bash)"
	}
	return root
}

// takesJobs reports whether a subcommand reads its arguments itself.
func takesJobs(root *cobra.Command, name string) bool {
	return slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool {
		return c.Name() == name && c.DisableFlagParsing
	}) || strings.HasPrefix(name, cobra.ShellCompRequestCmd)
}

// doubleDashes lets Riffle's long flags have one dash everywhere, as Hadoop's do.
func doubleDashes(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if name, _, _ := strings.Cut(arg, "="); slices.Contains([]string{"-memory", "-quiet", "-help", "-version"}, name) {
			args[i] = "-" + arg
		}
	}
	return args
}

// besideRiffle returns the directory of the running program, where its
// side-cars and the bundled jobs are installed.
func besideRiffle() []string {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return nil
	}
	return []string{filepath.Dir(program)}
}
