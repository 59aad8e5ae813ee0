package streaming

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

var roles = []struct {
	Role
	suffix string
}{{Mapper, "-mapper"}, {Combiner, "-combiner"}, {Reducer, "-reducer"}}

// Main runs the job as the whole program, and exits: with status 0, 1 if the
// task failed, or 2 if the command line is wrong.
//
// The role is the first argument (map, combine or reduce), or else the end of
// the name that the program was called by (-mapper, -combiner or -reducer).
// Flags defined with package flag may follow.
func Main(job Job) {
	name := filepath.Base(os.Args[0])
	flags := flag.CommandLine
	flags.Init(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	version := flags.Bool("version", false, "print the version")

	role, args := job.chooseRole(name, os.Args[1:])
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(job.usage(name))
		flags.SetOutput(os.Stdout)
		flags.PrintDefaults()
	case err != nil:
		exit(2, "%s: %v; see %[1]s --help", name, err)
	case *version:
		fmt.Println(name, cmp.Or(job.Version, "devel"))
	case role == "":
		exit(2, "%s: the first argument must be the role, map or reduce; see %[1]s --help", name)
	case flags.NArg() > 0:
		exit(2, "%s: unexpected argument %q; input is read from standard input, as in %[1]s < FILE", name, flags.Arg(0))
	default:
		job.serve(name, role)
	}
	os.Exit(0)
}

func (j Job) serve(name string, role Role) {
	growPipe(os.Stdin)
	growPipe(os.Stdout)
	err := j.Run(role, Process{os.Stdin, os.Stdout, os.Stderr, os.Getenv})
	if err == nil {
		return
	}
	if failure, ok := errors.AsType[*RecordError](err); ok && UnderEngine() {
		// The engine knows where the split began, and makes this a file and line.
		fmt.Fprintf(os.Stderr, "%sstatus:failed on input record %d\n", reporterPrefix(os.Getenv), failure.Record)
	}
	exit(1, "%s: %v", name, err)
}

func exit(status int, format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	MarkBroken(os.Stdout)
	os.Exit(status)
}

func (j Job) chooseRole(name string, args []string) (role Role, rest []string) {
	if j.Combine == nil && j.Reduce == nil {
		role = Mapper
	}
	for _, r := range roles {
		if len(args) > 0 && Role(args[0]) == r.Role {
			return r.Role, args[1:]
		}
		if strings.HasSuffix(name, r.suffix) {
			role = r.Role
		}
	}
	return role, args
}

func (j Job) usage(name string) string {
	text := strings.TrimSpace(cmp.Or(j.Help, "A MapReduce job.")) + "\n\nUsage:\n"
	if j.Reduce == nil {
		return text + fmt.Sprintf(`  %s < INPUT
  riffle run -input INPUT -output DIR -mapper %[1]s -numReduceTasks 0

Flags:
`, name)
	}
	for _, r := range roles {
		name = strings.TrimSuffix(name, r.suffix)
	}
	return text + fmt.Sprintf(`  %s map < INPUT | riffle sort | %[1]s reduce
  riffle run -input INPUT -output DIR -mapper '%[1]s map' -reducer '%[1]s reduce'

Links named %[1]s-mapper and %[1]s-reducer need no argument.

Flags:
`, name)
}
