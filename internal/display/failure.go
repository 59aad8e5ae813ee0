package display

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/status"
)

// stderrRows leaves room for the rest of a failure on a screen of 24.
const stderrRows = 14

// Failure prints an error and, if a task failed, all that is known of that.
// A line of advice that starts with two spaces is a command.
func (s *Screen) Failure(err error, advice ...string) {
	s.Linef("%s %s", s.Paint(Red, s.program+":"), Text(strings.TrimSpace(err.Error())))
	if task, ok := errors.AsType[*status.TaskError](err); ok {
		s.task(task)
	}
	for _, line := range advice {
		if strings.HasPrefix(line, "  ") {
			s.Linef("%s", command(line))
		} else {
			s.Linef("%s", Text(line))
		}
	}
}

func (s *Screen) task(task *status.TaskError) {
	if task.Input != "" {
		s.Linef("  input: %s", s.Paint(Bold, Text(Place(task))))
	}
	if meaning := meaningOf(task.Cause); meaning != "" {
		s.Linef("  cause: %s", meaning)
	}
	if task.Stderr != "" {
		which := ""
		if task.Attempts > 1 {
			which = fmt.Sprintf(", in the last of %d attempts", task.Attempts)
		}
		s.Linef("  the end of its standard error%s:", which)
		for _, line := range lastLines(Text(task.Stderr), s.width()-len("  | ")) {
			s.Linef("  %s %s", s.Paint(Faint, "|"), line)
		}
	}
	if task.Replay != "" {
		s.Linef("To run just this task here, with all that it prints:\n  %s", command(task.Replay))
	}
}

// Place words where in its input a task failed.
func Place(task *status.TaskError) string {
	switch task.FirstLine {
	case 0:
		return task.Input
	case task.LastLine:
		return fmt.Sprintf("%s, line %d", task.Input, task.FirstLine)
	}
	return fmt.Sprintf("%s, lines %d to %d", task.Input, task.FirstLine, task.LastLine)
}

// meaningOf explains the exit statuses that a program does not choose.
func meaningOf(cause error) string {
	exit, ok := errors.AsType[*proc.ExitError](cause)
	if !ok {
		return ""
	}
	switch exit.Code {
	case 126:
		return "126 is a shell's status for a program that may not be run; see to chmod +x"
	case 127:
		return "127 is a shell's status for a missing program; install it, or ship it with -files"
	case 128 + int(syscall.SIGKILL):
		return "signal 9 most often means that the machine or container ran out of memory"
	}
	return ""
}

// lastLines returns as many lines from the end of text as fill stderrRows, and at least one.
func lastLines(text string, width int) []string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	rows := 0
	for i := len(lines) - 1; i >= 0; i-- {
		if rows += 1 + len(lines[i])/max(width, 1); rows > stderrRows {
			return lines[min(i+1, len(lines)-1):]
		}
	}
	return lines
}
