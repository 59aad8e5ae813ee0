package plan

import (
	"context"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/submit"
	"github.com/riffle-mr/riffle/localrun"
)

// An engine runs plain Streaming jobs.
type engine interface {
	// run runs a job. A temporary output is one that the plan will remove.
	run(ctx context.Context, job *jobconf.Job, temporary bool) (*status.Result, error)
	// script returns shell lines that do what run does.
	script(ctx context.Context, job *jobconf.Job) ([]string, error)
	// ship sees to it that tasks can start a command, and returns it as they must.
	ship(job *jobconf.Job, command string) (string, error)
	// home returns the URI of a directory that tasks can write, or "" if any local one will do.
	home(ctx context.Context, job *jobconf.Job) (string, error)
	// qualify returns a job's input or output as a URI, or as a path if it is local.
	qualify(ctx context.Context, job *jobconf.Job, name string) (string, error)
}

func newEngine(options Options) engine {
	if options.Cluster {
		return cluster{submit.Options{Meter: options.Meter, Overwrite: options.Overwrite, Path: options.Path}}
	}
	return local{localrun.Options{
		Memory:    options.Memory,
		Parallel:  options.Parallel,
		Overwrite: options.Overwrite,
		Meter:     options.Meter,
		Path:      options.Path,

		Log:          options.Log,
		HotKeys:      options.HotKeys,
		Replay:       options.Replay,
		ReplayOutput: options.ReplayOutput,
	}}
}

// local is the engine of this machine.
type local struct{ options localrun.Options }

func (l local) run(ctx context.Context, job *jobconf.Job, temporary bool) (*status.Result, error) {
	l.options.Temporary = temporary
	return localrun.Run(ctx, job, l.options)
}

func (l local) script(_ context.Context, job *jobconf.Job) ([]string, error) {
	words := []string{"riffle", "run"}
	if l.options.Memory > 0 {
		words = append(words, "-memory", strconv.FormatInt(max(1, l.options.Memory>>10), 10)+"K")
	}
	if l.options.Parallel > 0 {
		words = append(words, "-parallel", strconv.Itoa(l.options.Parallel))
	}
	if l.options.Overwrite {
		words = append(words, "-overwrite")
	}
	return []string{shell.Quote(append(words, job.Args()...)...)}, nil
}

// ship has nothing to do: local tasks search the same directories as we do.
func (local) ship(_ *jobconf.Job, command string) (string, error) { return command, nil }

func (local) home(context.Context, *jobconf.Job) (string, error) { return "", nil }

func (local) qualify(ctx context.Context, job *jobconf.Job, name string) (string, error) {
	if defaultFS := job.Conf.Get(jobconf.DefaultFS, ""); isLocal(defaultFS) || !isLocal(name) || strings.HasPrefix(name, "file:") {
		return name, nil
	}
	fs, path, err := storage.ResolveIn(ctx, job.Conf.Get(jobconf.DefaultFS, ""), name)
	if err != nil {
		return "", err
	}
	return fs.URI(path), nil
}

// isLocal reports whether a qualified name is on this machine.
func isLocal(name string) bool {
	scheme := sidecar.Scheme(name)
	return scheme == "file" || scheme == "" && !strings.HasPrefix(name, "hdfs:")
}
