// Package submit runs a Streaming job on Hadoop, through Hadoop's own client.
//
// Around the client it does what the job needs from this machine: it ships the
// programs, uploads file: inputs, and moves the output into place. [Script]
// spells the same steps as shell lines.
package submit

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/status"
)

// DefaultMaps is Hadoop's value of [jobconf.Maps]. Setting it makes the local
// engine cut its input as a cluster does.
const DefaultMaps = "2"

// Options are what the engine adds to a job's own settings.
type Options struct {
	Meter *status.Meter
	// Overwrite replaces an existing output directory, once the job has succeeded.
	Overwrite bool
	// Path lists directories that are searched for programs before PATH.
	Path []string
}

// Run runs the job and waits for it. If ctx ends first, the job is killed.
// A task that runs out of attempts gives a [*status.TaskError], and missing
// input or existing output a [status.ErrPaths].
func Run(ctx context.Context, job *jobconf.Job, options Options) (*status.Result, error) {
	start := time.Now()
	s, err := newSubmission(ctx, job, options)
	if err != nil {
		return nil, err
	}
	if s.site.launcher == "" {
		return nil, errNoHadoop
	}
	defer s.cleanUp(ctx)
	if err := s.placeOutput(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(s.makeLinks(), s.upload(ctx)); err != nil {
		return nil, err
	}
	log, err := s.launch(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.publish(ctx); err != nil {
		return nil, err
	}
	return &status.Result{
		Name:     job.Conf.Get(jobconf.JobName, ""),
		Output:   s.output,
		Start:    start,
		End:      time.Now(),
		Maps:     log.maps,
		Reducers: job.Reducers(),
		Counters: slices.DeleteFunc(log.counters, isBookkeeping),
	}, nil
}

// isBookkeeping tells the fifty counters that Hadoop keeps about itself from
// those about the data, which both engines report.
func isBookkeeping(counter status.Counter) bool {
	switch counter.Group {
	case "File System Counters", "Job Counters", "Shuffle Errors", "File Input Format Counters", "File Output Format Counters":
		return true
	case status.FrameworkGroup:
		return !strings.Contains(counter.Name, "put records") && counter.Name != "Reduce input groups"
	}
	return false
}

// launch runs Hadoop's client to the end of the job.
func (s *submission) launch(ctx context.Context) (*clientLog, error) {
	log := &clientLog{meter: s.options.Meter, reduces: s.job.Reducers() > 0}
	log.meter.Begin("submit", status.Percent, 0)
	err := s.site.run(ctx, s.argv(), log.read)
	switch {
	case log.state == succeeded:
		return log, nil
	case ctx.Err() != nil:
		return nil, errors.Join(context.Cause(ctx), s.kill(ctx, log))
	case log.state != "":
		s.abandon(ctx, log)
		return nil, s.jobFailure(ctx, log)
	}
	if _, exited := errors.AsType[*proc.ExitError](err); err != nil && !exited {
		return nil, err
	}
	return nil, s.clientFailure(log, err)
}

// makeLinks gives plain names to the shipped files that Hadoop could not spell.
func (s *submission) makeLinks() error {
	if len(s.links) == 0 {
		return nil
	}
	if err := os.Mkdir(s.linkDir, 0o700); err != nil {
		return err
	}
	for _, link := range s.links {
		if err := os.Symlink(link.target, link.path); err != nil {
			return err
		}
	}
	return nil
}

// cleanUpTime bounds each step that must go on after an interruption.
const cleanUpTime = 2 * time.Minute

func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
}

func (s *submission) cleanUp(ctx context.Context) {
	if len(s.links) > 0 {
		_ = os.RemoveAll(s.linkDir)
	}
	if s.pending != nil {
		if err := s.pending.Close(); err != nil {
			s.options.Meter.Note(err.Error())
		}
	}
	if s.staging != "" && !s.keepStaging {
		s.remove(ctx, s.staging)
	}
}
