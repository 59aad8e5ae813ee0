package jobconf

import (
	"fmt"
	"strings"
)

// SplitCommand cuts a command into arguments as PipeMapRed.splitArgs does,
// which is unlike a shell: only spaces separate, every opening or closing
// quote also ends an argument, empty arguments vanish and a backslash is an
// ordinary character.
func SplitCommand(command string) []string {
	var argv []string
	for command != "" {
		ends := ` '"`
		if first := command[:1]; first == `'` || first == `"` {
			ends, command = first, command[1:]
		}
		end := strings.IndexAny(command, ends)
		if end < 0 {
			end = len(command)
		}
		if end > 0 {
			argv = append(argv, command[:end])
		}
		command = command[end:]
		if len(ends) == 1 {
			command = strings.TrimPrefix(command, ends)
		}
		command = strings.TrimLeft(command, " ")
	}
	return argv
}

// JoinCommand is the reverse of [SplitCommand]. Hadoop has no way to spell an
// empty argument or one with both kinds of quote, so those are errors. What
// SplitCommand returns can always be joined.
func JoinCommand(argv []string) (string, error) {
	words := make([]string, len(argv))
	for i, arg := range argv {
		switch {
		case arg == "":
			return "", fmt.Errorf("argument %d is empty, and Hadoop Streaming would drop it", i)
		case !strings.ContainsAny(arg, ` '"`):
			words[i] = arg
		case !strings.Contains(arg, `'`):
			words[i] = `'` + arg + `'`
		case !strings.Contains(arg, `"`):
			words[i] = `"` + arg + `"`
		default:
			return "", fmt.Errorf("argument %d has both kinds of quote, which Hadoop Streaming cannot pass: move it into a script", i)
		}
	}
	command := strings.Join(words, " ")
	if Unquote(command) != command {
		command += " " // or the option parser would take the quotes
	}
	return command, nil
}
