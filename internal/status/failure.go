package status

import (
	"errors"
	"fmt"
)

// ErrPaths marks a job that could not start because its input is missing or
// its output exists. Hadoop Streaming exits with status 5 for these.
var ErrPaths = errors.New("unusable input or output")

type pathsError struct{ error }

func (e pathsError) Is(target error) bool { return target == ErrPaths }
func (e pathsError) Unwrap() error        { return e.error }

// PathsError marks err as an [ErrPaths] and keeps its message.
func PathsError(err error) error { return pathsError{err} }

// A TaskError tells why a task ran out of attempts.
type TaskError struct {
	Task     string // "map 3", "reduce 0"
	Attempts int
	Command  string // as the user wrote it
	Cause    error  // the exit status, the signal, the timeout or an I/O error
	Stderr   string // the end of the last attempt's standard error

	// Input is the file that a map was reading. It failed within the lines
	// FirstLine to LastLine, which are equal if the place is exact and 0 if unknown.
	Input               string
	FirstLine, LastLine int64

	// Replay is a command line that runs only this task, if there is one.
	Replay string
}

func (e *TaskError) Error() string {
	return fmt.Sprintf("%s failed: %s: %v", e.Task, e.Command, e.Cause)
}

func (e *TaskError) Unwrap() error { return e.Cause }
