package plan

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
)

// A Failure is an error after which some of the work need not be done again.
// If it is unknown whether a table was written, it wraps [sidecar.ErrUnknownOutcome].
type Failure struct {
	Err error
	// Advice is lines for the user: the state of things, and how to go on.
	// A line that starts with two spaces is a command.
	Advice []string
	// Kept is the URI of a job's output that was not removed, if any.
	Kept string

	unknown bool
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Is makes errors.Is find an unknown outcome.
func (f *Failure) Is(target error) bool { return f.unknown && target == sidecar.ErrUnknownOutcome }

func (f *Failure) advise(format string, args ...any) {
	f.Advice = append(f.Advice, fmt.Sprintf(format, args...))
}

// jobFailed explains the failure of a job of step i: the user's own, or one that was added to it.
func (p *Plan) jobFailed(ctx context.Context, i int, own bool, err error) error {
	f := &Failure{Err: p.inStep(i, err)}
	if own && ctx.Err() == nil {
		defer func() { p.offerReplay(ctx, i, f.Kept, err) }()
	}
	if i == 0 || ctx.Err() != nil {
		return f.Err
	}
	if before := p.Steps[i-1]; before.intermediate {
		var keepErr error
		if f.Kept, keepErr = p.space.keep(before.Original.Output); keepErr != nil {
			return errors.Join(f.Err, keepErr)
		}
		if task, ok := errors.AsType[*status.TaskError](err); ok {
			task.Input = strings.Replace(task.Input, shown(before.Original.Output), shown(f.Kept), 1)
		}
		f.advise("The output of step %d is kept in %s; remove it when you are done.", i, shown(f.Kept))
	}
	if command := p.resume(i, f.Kept); command != "" {
		f.advise("To go on from step %d:", i+1)
		f.advise("  %s", command)
	}
	return f
}

func (p *Plan) publishFailed(i int, err error) error {
	publish := p.Steps[i].Publish
	f := &Failure{Err: p.inStep(i, err)}
	var keepErr error
	if f.Kept, keepErr = p.space.keep(publish.Dir); keepErr != nil {
		f.Err, f.Kept = errors.Join(f.Err, keepErr), ""
	}
	if call, ok := errors.AsType[*sidecar.CallError](err); ok {
		f.unknown = call.Undecided() && !publish.repeatable()
		if path, local := localPath(publish.Dir); local && f.Kept != "" {
			call.Message = strings.ReplaceAll(call.Message, path, shown(f.Kept))
			f.Err = p.inStep(i, call)
		}
	}
	f.advise("%s", publish.state(f.unknown))
	if f.Kept == "" {
		return f
	}
	f.advise("The job's output is kept in %s; remove it when you are done.", shown(f.Kept))
	lead := "To publish it"
	if f.unknown || publish.Description.Partial {
		lead = "If the rows are not there, publish it"
	}
	if typed := publish.typed; typed.HasPassword() && typed.Get(sidecar.PasswordFileOption) == "" && typed.Get(sidecar.AskPasswordOption) != "true" {
		lead += ", with the password in " + typed.PasswordVariable()
	}
	f.advise("%s:", lead)
	f.advise("  %s", publish.commandLine(p.sidecarName(publish.Table.Scheme), publish.typed, f.Kept))
	if command := p.resume(i+1, ""); command != "" {
		f.advise("Then go on from step %d:", i+2)
		f.advise("  %s", command)
	}
	return f
}

func (p *Publish) repeatable() bool { return p.Description.Repeatable || p.Description.Parallel }

// state says what a failed publish has left in its table.
func (p *Publish) state(unknown bool) string {
	switch table := p.Table.Table(); {
	case p.Description.Partial:
		return table + " cannot roll back, and may have some of the rows. Look before you go on."
	case unknown:
		return "It is unknown whether the rows were committed: " + table + " has all of them or none. Look before you go on."
	case p.repeatable():
		return table + " may have some of the rows, if the writing had begun. Publishing them again is safe."
	default:
		return table + " is unchanged."
	}
}

// sidecarName returns what the user's shell must call a side-car.
func (p *Plan) sidecarName(scheme string) string {
	name := sidecar.Executable(scheme)
	program, err := sidecar.Client{Path: p.options.Path}.Find(scheme)
	if onPath, _ := exec.LookPath(name); err != nil || filepath.Clean(onPath) == program {
		return name
	}
	return program
}

// shown returns a URI as people write it.
func shown(uri string) string {
	if path, local := localPath(uri); local {
		return path
	}
	return uri
}
