package jobconf

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func lateError(late Option, firstStreaming string) error {
	shown := late.Value
	if name, _, ok := strings.Cut(shown, "="); ok {
		shown = name + "=..." // the value may be a secret
	}
	return fmt.Errorf("-%s %s comes too late: Hadoop reads -%[1]s only ahead of the streaming options; move it before -%[3]s",
		late.Name, hideURL(shown), firstStreaming)
}

// strayError explains args[0], which is neither an option nor a value.
func strayError(args []string, before []Option) error {
	word := args[0]
	var last Option
	if len(before) > 0 {
		last = before[len(before)-1]
	}
	head, _, joined := strings.Cut(word, "=")
	dashed := strings.HasPrefix(word, "-")
	suggestion, similar := Closest(strings.TrimLeft(head, "-"), OptionNames())
	_, known := optionName(head)

	switch {
	case strings.TrimSpace(word) == "":
		return errors.New("an argument is blank: look for an unset shell variable, or a space after a backslash")
	case known && joined:
		return fmt.Errorf("%s takes its value as the next word: put a space in place of the =", head)
	case strings.HasPrefix(word, "–") || strings.HasPrefix(word, "—"):
		return fmt.Errorf("%s starts with a typographic dash: type a plain - in its place", head)
	case dashed && similar:
		return fmt.Errorf("unknown option %s: did you mean -%s?", head, suggestion)
	case slices.Contains([]string{"mapper", "combiner", "reducer"}, last.Name):
		return fmt.Errorf("unexpected %s after -%s %s: a command is one argument, so quote it: -%[2]s %[4]q",
			hideURL(word), last.Name, hideURL(last.Value), hideURL(wholeCommand(last.Value, args)))
	case last.Name == "D" || last.Name == "jobconf" || last.Name == "cmdenv":
		name, _, _ := strings.Cut(last.Value, "=")
		return fmt.Errorf("unexpected %s after -%s %s=...: quote a value that has spaces, and give each setting its own -%[2]s",
			hideURL(head), last.Name, name)
	case dashed:
		return fmt.Errorf("unknown option %s: -help lists the options", head)
	case last.Name == "files" || last.Name == "archives" || last.Name == "libjars":
		return fmt.Errorf("unexpected %s after -%s: join the names with commas and no spaces", hideURL(word), last.Name)
	case last.Name == "":
		return fmt.Errorf("unexpected %s: every argument belongs to an option, as in -input PATH", hideURL(word))
	}
	return fmt.Errorf("unexpected %s after -%s: quote a value that has spaces", hideURL(word), last.Name)
}

// wholeCommand guesses what an unquoted command was meant to be.
func wholeCommand(program string, args []string) string {
	end := slices.IndexFunc(args, func(word string) bool {
		_, isOption := optionName(word)
		return isOption
	})
	if end < 0 {
		end = len(args)
	}
	return program + " " + strings.Join(args[:end], " ")
}

// hideURL cuts text short at its first URL, which may hold a password.
func hideURL(text string) string {
	if head, _, ok := strings.Cut(text, "://"); ok {
		return head + "://..."
	}
	return text
}

// Closest returns the candidate that word most likely misspells, if any is near.
func Closest(word string, candidates []string) (string, bool) {
	best, fewest := "", min(len(word)/3, 3)+1
	for _, candidate := range candidates {
		if edits := editDistance(strings.ToLower(word), strings.ToLower(candidate)); edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best, best != ""
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(row[j], old[j+1], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
