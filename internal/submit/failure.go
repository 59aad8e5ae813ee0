package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun/input"
)

var (
	failedTask     = lazyRegexp(`Task failed task_(\w+_([mr])_(\d+))`)
	subprocessCode = lazyRegexp(`subprocess (?:failed|exited) with code (\d+)`)
	javaPrefixes   = lazyRegexp(`^(Error: |Caused by: |Exception in thread "\w+" |\[[\d :.-]+\]|AttemptID:\w+ |(\w+\.)+\w*(Exception|Error): )+`)
	badPaths       = lazyRegexp(`^(Input path does not exist|Input Pattern|Not a file|Output directory .* already exists)`)
)

// causeOf turns a line of Hadoop's diagnostics into the cause that it tells of.
func causeOf(diagnostic string) error {
	if match := subprocessCode().FindStringSubmatch(diagnostic); match != nil {
		code, _ := strconv.Atoi(match[1])
		return &proc.ExitError{Code: code}
	}
	return errors.New(strings.TrimSpace(javaPrefixes().ReplaceAllString(diagnostic, "")))
}

// jobFailure explains a job that Hadoop has declared failed or killed.
func (s *submission) jobFailure(ctx context.Context, log *clientLog) error {
	if task := failedTask().FindStringSubmatch(log.reason); task != nil {
		failure := &status.TaskError{Task: taskName(task[2], task[3]), Command: s.original.Mapper}
		if task[2] == "r" {
			failure.Command = s.original.Reducer
		}
		s.options.Meter.Begin("fetch the log of "+failure.Task, status.Percent, 0)
		if err := s.readTaskLogs(ctx, log.job, task[1], failure); err != nil {
			s.options.Meter.Note(fmt.Sprintf("cannot fetch the log of %s: %v", failure.Task, err))
			failure.Cause = cmp.Or(failure.Cause, fmt.Errorf("see %s", log.tracking))
		}
		return failure
	}
	reason := log.reason
	if reason == "NA" { // Local mode gives none, but has printed the task's own words.
		reason = log.other.String()
	}
	if log.state == "KILLED" {
		return fmt.Errorf("%s was killed: %s", log.job, reason)
	}
	return fmt.Errorf("%s failed: %s", log.job, reason)
}

// clientFailure explains a client that ended without seeing the job end.
func (s *submission) clientFailure(log *clientLog, exit error) error {
	message := s.unmirror(log.refusal)
	if badPaths().MatchString(message) {
		return status.PathsError(errors.New(message + s.pathAdvice(message)))
	}
	if message == "" && len(log.other) > 0 {
		message = log.other[0]
	}
	message = cmp.Or(causeOf(message).Error(), fmt.Sprint("its client ended with ", cmp.Or(exit, errors.New("no word of the job"))))
	if !log.running {
		return fmt.Errorf("the job was not submitted to Hadoop: %s", message)
	}
	s.keepStaging = true
	return fmt.Errorf("lost sight of %s, which may still be writing %s: %s; see %s, or stop it with: mapred job -kill %[1]s",
		log.job, s.job.Output, message, log.tracking)
}

// pathAdvice catches an input that is on this machine and was sought on the cluster.
func (s *submission) pathAdvice(message string) string {
	for _, word := range s.original.Inputs {
		for _, name := range input.SplitList(word) {
			if _, err := os.Stat(name); err == nil && !s.site.sharesDisk() && strings.Contains(message, strings.Trim(name, "./")) {
				return "; to upload the one on this machine, write -input " + shell.Quote("file:"+name)
			}
		}
	}
	return ""
}

// kill ends an interrupted job on the cluster.
func (s *submission) kill(ctx context.Context, log *clientLog) error {
	if log.job != "" && !s.site.runsHere() {
		s.options.Meter.Note("killing " + log.job)
		if err := s.callKill(ctx, log.job); err != nil {
			s.keepStaging = true
			return fmt.Errorf("%s may still be running: %w; stop it with: mapred job -kill %[1]s", log.job, err)
		}
	}
	s.abandon(ctx, log)
	return nil
}

func (s *submission) callKill(ctx context.Context, job string) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	// These settings may be what leads to the job's cluster.
	argv := []string{s.site.command("mapred"), "job"}
	for _, name := range slices.Sorted(maps.Keys(s.job.Conf)) {
		argv = append(argv, "-D", name+"="+s.job.Conf[name])
	}
	for _, option := range s.job.Extra {
		if option.Name == "jt" || option.Name == "tokenCacheFile" {
			argv = append(argv, "-"+option.Name, option.Value)
		}
	}
	var log clientLog
	err := s.site.run(ctx, append(argv, "-kill", job), log.read)
	// Either it was never submitted, or it has ended by itself.
	if said := log.other.String(); strings.Contains(said, "Could not find job") || strings.Contains(said, "has already") {
		return nil
	}
	return err
}
