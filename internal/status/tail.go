package status

import "strings"

// A Tail keeps the last lines of a program's standard error.
type Tail []string

// The most lines of a Tail, and the most bytes of each.
const (
	TailLines = 20
	tailWidth = 2000
)

// Add appends a line, and drops the oldest if there are too many.
func (t *Tail) Add(line string) {
	if len(line) > tailWidth {
		line = strings.Clone(line[:tailWidth]) // or all of it would stay in memory
	}
	*t = append((*t)[max(0, len(*t)+1-TailLines):], line)
}

func (t Tail) String() string { return strings.Join(t, "\n") }
