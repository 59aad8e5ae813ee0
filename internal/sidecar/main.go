package sidecar

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

// A Program is a side-car: the executable Scheme-io.
type Program struct {
	Scheme  string
	Summary string // one line
	Help    string // the URL and its options
	Example string

	// New returns the store. If that is a Stager too, it gets stage and commit.
	New func(Monitor) Store
	// Verbs, if not nil, returns commands beyond the protocol's.
	Verbs func(Monitor) []*cobra.Command
}

// Executable returns the name of the program that serves a scheme.
func Executable(scheme string) string { return scheme + "-io" }

const exitHelp = `Exit status: 0 on success, 1 on failure, 2 for bad usage, and 3 if it is
unknown whether a write was committed.`

// Main runs the side-car's command line and exits.
func Main(p Program) { os.Exit(run(p, ProcessArgs())) }

// run runs a command line on the process's standard streams, and returns the exit status.
func run(p Program, args []string) int {
	s := &server{scheme: p.Scheme, reporter: reporter{
		Monitor: Monitor{new(status.Meter), new(status.Counters)},
		name:    Executable(p.Scheme),
		stderr:  os.Stderr,
	}}
	s.store = p.New(s.Monitor)
	understood, stop := false, func(bool) {}
	root := &cobra.Command{
		Use:              s.name,
		Short:            p.Summary,
		Long:             p.Summary + "\n\n" + p.Help + "\n\n" + exitHelp,
		Example:          p.Example,
		Version:          version.String(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(verb *cobra.Command, _ []string) { understood, stop = true, s.watch(verb.Name() == "read") },
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.PersistentFlags().BoolVar(&s.quiet, "quiet", false, "show no progress and no counters")
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(s.verbs()...)
	if p.Verbs != nil {
		root.AddCommand(p.Verbs(s.Monitor)...)
	}
	args = slices.Clone(args)
	if i := slices.Index(args, "-quiet"); i >= 0 && !slices.Contains(args[:i], "--") {
		args[i] = "--quiet" // riffle takes one dash too
	}
	root.SetArgs(args)

	ctx, release := Interruptible(gracePeriod)
	defer release()
	verb, err := root, errors.New("a verb must come before the URL")
	if !StrayURL(root, args) {
		verb, err = root.ExecuteContextC(ctx)
	}
	stop(err == nil)
	if err == nil {
		return 0
	}
	if cause := context.Cause(ctx); cause != nil && errors.Is(err, context.Canceled) && !errors.Is(err, ErrUnknownOutcome) {
		err = cause
	}
	if verb.Name() == "read" || verb == root {
		streaming.MarkBroken(os.Stdout)
	}
	display.New(os.Stderr, s.name).Failure(err)
	switch {
	case !understood:
		fmt.Fprintf(os.Stderr, "Usage: %s (see %s --help)\n", verb.UseLine(), verb.CommandPath())
		return ExitUsage
	case errors.Is(err, ErrUnknownOutcome):
		return ExitUnknownOutcome
	}
	return ExitFailure
}

// StrayURL reports whether a command line has a URL but no command to take it.
// The library's message would quote the URL, and with it any password.
func StrayURL(root *cobra.Command, args []string) bool {
	command, _, _ := root.Find(args)
	return !command.Runnable() && slices.ContainsFunc(args, func(arg string) bool { return Scheme(arg) != "" }) &&
		!strings.HasPrefix(args[0], cobra.ShellCompRequestCmd)
}

// flagError stands in for the library's message, which would quote the mysql client's -pPASSWORD.
func flagError(verb *cobra.Command, err error) error {
	own := false
	verb.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) { own = own || f.Name != "help" && f.Name != "version" })
	if own {
		return err
	}
	return errors.New(verb.Name() + " takes no flags: options go in the URL, and a command after --")
}

// gracePeriod is how long an interrupted store has to finish a commit or clean up.
const gracePeriod = 5 * time.Second
