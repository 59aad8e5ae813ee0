package streaming

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// BrokenMark ends the output of a program that fails in a shell pipe, so that
// the programs after it fail too instead of taking half the data for the whole.
// No row contains it, because \! is not an escape.
const BrokenMark = `\!riffle: broken stream, the program that wrote this failed\!`

// ErrBroken is the error of a program that finds [BrokenMark] in its input.
var ErrBroken = errors.New("the input is incomplete: an earlier program in the pipe failed")

// attemptVariable is set for every task of an engine.
const attemptVariable = "mapreduce_task_attempt_id"

// UnderEngine reports whether this process is a task of Hadoop or riffle run,
// rather than part of a shell pipe.
func UnderEngine() bool { return os.Getenv(attemptVariable) != "" }

// MarkBroken writes [BrokenMark] as a line to w, the output of a program that
// is about to fail. It writes nothing to a terminal, nor under an engine, which
// sees the exit status.
func MarkBroken(w io.Writer) {
	if UnderEngine() {
		return
	}
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
			return
		}
	}
	// The caller is failing already, and has a better error to report.
	_, _ = io.WriteString(w, BrokenMark+"\n")
}

// IsBroken reports whether a line, without its line end, ends in [BrokenMark].
// Check every line, not only the last: a sort may have moved it.
func IsBroken(line []byte) bool {
	return len(line) >= len(BrokenMark) && string(line[len(line)-len(BrokenMark):]) == BrokenMark
}
