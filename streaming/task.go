package streaming

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// A Task is one running mapper, combiner or reducer. It is not safe for
// concurrent use. A failure to write ends the task, so Emit returns no error.
type Task struct {
	in        input
	out       []byte
	separator string        // between a key and its value in the output
	subject   func() []byte // the line or key that an error would be about
	tabbed    bool          // separator is a tab
	sums      sumTable
	err       error // the first failure of the input or output

	role     Role
	process  Process
	counters []counter
	reported time.Time
}

func newTask(role Role, p Process) (*Task, error) {
	t := &Task{role: role, process: p, out: make([]byte, 0, 2*blockSize), reported: time.Now()}
	t.in = input{r: p.Stdin, buf: make([]byte, blockSize), byHand: p.Getenv(attemptVariable) == ""}
	stage := "reduce" // Hadoop's PipeCombiner uses the reducer's settings.
	if role == Mapper {
		stage = "map"
	}
	t.separator = cmp.Or(t.Setting("stream."+stage+".output.field.separator"), "\t")
	t.tabbed = t.separator == "\t"
	for _, name := range []string{"stream." + stage + ".input", "stream." + stage + ".output"} {
		if framing := t.Setting(name); framing == "rawbytes" || framing == "typedbytes" {
			return nil, fmt.Errorf("%s is %s, but this job reads and writes lines of text; remove -io", name, framing)
		}
	}
	return t, nil
}

// Role returns the part that the task plays.
func (t *Task) Role() Role { return t.role }

// Setting returns a property of the job, such as "mapreduce.map.input.file" or
// one given with -D, or "" if it is not set. Properties reach a task as
// environment variables, with _ for everything but letters and digits.
func (t *Task) Setting(name string) string {
	variable := []rune(name)
	for i, r := range variable {
		if (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') {
			variable[i] = '_'
		}
	}
	return t.process.Getenv(string(variable))
}

// Emit writes a line: the key, the job's separator, and the value's fields with
// tabs between them. It escapes nothing, so pass text that may hold a tab or a
// line end through [AppendField].
func (t *Task) Emit(key []byte, value ...[]byte) {
	// Short fields are moved as whole words, which saves a call for each and a
	// branch on its length that the processor cannot predict.
	start := len(t.out)
	if !t.tabbed || len(value) > 3 || !isShort(key) || start >= blockSize {
		t.emitAnySize(key, value)
		return
	}
	line := (*[128]byte)(t.out[start : start+128])
	*(*[headSize]byte)(line[:]) = [headSize]byte(key[:headSize])
	n := len(key)
	for _, field := range value {
		line[n&63] = '\t'
		if isShort(field) {
			*(*[headSize]byte)(line[n&63+1:]) = [headSize]byte(field[:headSize])
		} else if len(field) > 0 {
			t.emitAnySize(key, value)
			return
		}
		n += 1 + len(field)
	}
	line[n&127] = '\n'
	t.out = t.out[:start+n+1]
}

// headSize is the number of bytes that the processor moves in one step.
const headSize = 16

func isShort(b []byte) bool { return len(b) <= headSize && cap(b) >= headSize }

func (t *Task) emitAnySize(key []byte, value [][]byte) {
	t.out = append(t.out, key...)
	for i, field := range value {
		if i == 0 && !t.tabbed {
			t.out = append(t.out, t.separator...)
		} else {
			t.out = append(t.out, '\t')
		}
		t.out = append(t.out, field...)
	}
	t.out = append(t.out, '\n')
	if len(t.out) >= blockSize {
		t.flush()
	}
}

// EmitInt writes a key with a number as its value.
func (t *Task) EmitInt(key []byte, n int64) {
	var digits [20]byte
	t.Emit(key, strconv.AppendInt(digits[:0], n, 10))
}

// refill makes sure that a line is waiting, or returns false if none will come.
func (t *Task) refill() bool {
	if t.in.pos == len(t.in.block) && t.err == nil {
		t.err = t.in.fill()
		t.reportIfDue()
	}
	return t.in.pos < len(t.in.block) && t.err == nil
}

// flush writes whole lines only, so that a failure never leaves half of one.
func (t *Task) flush() {
	if t.err == nil && len(t.out) > 0 {
		if _, err := t.process.Stdout.Write(t.out); err != nil {
			t.err = fmt.Errorf("writing the output: %w", err)
		}
	}
	t.out = t.out[:0]
}

func (t *Task) close() error {
	t.emitSums()
	t.flush()
	return nil
}
