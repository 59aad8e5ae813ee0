package sidecar

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/status"
)

// A server gives a Store the protocol's verbs.
type server struct {
	reporter
	scheme string
	store  Store
}

// A call is a verb's arguments: URL [WORD...] [-- COMMAND...].
type call struct {
	table          *URL
	words, command []string
}

// A verb describes one subcommand.
type verb struct {
	use, short, example string
	accepts             func(words, command []string) bool
	run                 func(context.Context, call) error
}

func (s *server) verbs() []*cobra.Command {
	verbs := []verb{{
		"describe URL [read|write]", "Check a table and print its columns and key as JSON", "describe URL write",
		func(words, command []string) bool {
			return len(command) == 0 && (len(words) == 0 || len(words) == 1 && (words[0] == string(Reading) || words[0] == string(Writing)))
		},
		s.describe,
	}, {
		"splits URL", "Print URLs that together cover every row once", "splits URL",
		func(words, command []string) bool { return len(words)+len(command) == 0 },
		s.splits,
	}, {
		"read URL [-- COMMAND...]", "Print a table's rows, or feed them to a command", "read URL > rows.tsv",
		func(words, _ []string) bool { return len(words) == 0 },
		s.read,
	}, {
		"write URL [FILE... | -- COMMAND...]", "Store rows from standard input, from files, or from a command if it succeeds", "write URL out/part-*",
		func(words, command []string) bool { return len(words) == 0 || len(command) == 0 },
		s.write,
	}}
	if stager, ok := s.store.(Stager); ok {
		verbs = append(verbs, verb{
			"stage URL [DIR] [-- COMMAND...]", "Turn rows into files in DIR, by default the task's output directory", "stage URL staged -- cat rows.tsv",
			func(words, _ []string) bool { return len(words) <= 1 },
			func(ctx context.Context, c call) error { return s.stage(ctx, stager, c) },
		}, verb{
			"commit URL DIR", "Publish the staged files in DIR", "commit URL staged",
			func(words, command []string) bool { return len(words) == 1 && len(command) == 0 },
			func(ctx context.Context, c call) error { return stager.Commit(ctx, c.table, c.words[0]) },
		})
	}
	commands := make([]*cobra.Command, len(verbs))
	for i, v := range verbs {
		commands[i] = s.command(v)
	}
	return commands
}

func (s *server) command(v verb) *cobra.Command {
	var c call
	return &cobra.Command{
		Use:                   v.use,
		Short:                 v.short,
		Long:                  v.short + ".\n\nSee " + s.name + " --help for the URL.",
		Example:               "  " + s.name + " " + v.example,
		DisableFlagsInUseLine: true,
		Args: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash >= 0 {
				args, c.command = args[:dash], args[dash:]
			}
			if len(args) == 0 || dash >= 0 && len(c.command) == 0 || !v.accepts(args[1:], c.command) {
				return errors.New("wrong arguments for " + cmd.Name())
			}
			c.words = args[1:]
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if c.table, err = ParseURL(args[0]); err != nil {
				return err
			}
			if c.table.Scheme != s.scheme {
				return fmt.Errorf("%s is for %s; this program serves %s:// URLs", c.table.Table(), Executable(c.table.Scheme), s.scheme)
			}
			return v.run(cmd.Context(), c)
		},
	}
}

func (s *server) describe(ctx context.Context, c call) error {
	access := Reading
	if len(c.words) > 0 {
		access = Access(c.words[0])
	}
	description, err := s.store.Describe(ctx, c.table, access)
	if err != nil {
		return err
	}
	description.HDFS = access == Writing
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(description)
}

func (s *server) splits(ctx context.Context, c call) error {
	splits, err := s.store.Splits(ctx, c.table)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for _, split := range splits {
		fmt.Fprintln(out, split)
	}
	return out.Flush()
}

func (s *server) read(ctx context.Context, c call) error {
	s.Meter.Begin("read", status.Bytes, 0)
	out := &pulseWriter{w: os.Stdout, pulse: &s.pulse, meter: s.Meter}
	read := func(w io.Writer) error { return s.store.Read(ctx, c.table, s.gauged(ctx, c.table, w)) }
	if len(c.command) == 0 {
		proc.GrowPipe(os.Stdout)
		return read(out)
	}
	return feed(ctx, c.command, out, read)
}

func (s *server) write(ctx context.Context, c call) error {
	rows, err := s.rows(ctx, c.words, c.command)
	if err != nil {
		return err
	}
	return rows.finish(s.store.Write(ctx, c.table, rows))
}

func (s *server) stage(ctx context.Context, stager Stager, c call) error {
	dir := os.Getenv("mapreduce_task_output_dir")
	if len(c.words) > 0 {
		dir = c.words[0]
	}
	if dir == "" {
		return errors.New("outside a job, stage needs a directory after the URL")
	}
	rows, err := s.rows(ctx, nil, c.command)
	if err != nil {
		return err
	}
	return rows.finish(stager.Stage(ctx, c.table, rows, dir))
}

func (s *server) rows(ctx context.Context, files, command []string) (*Rows, error) {
	rows := &Rows{ctx: ctx, meter: s.Meter, pulse: &s.pulse}
	switch {
	case len(command) > 0:
		rows.addCommand(command)
	case len(files) == 0:
		return rows, rows.addStdin(os.Stdin)
	}
	for _, name := range files {
		if err := rows.addPath(ctx, name); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
