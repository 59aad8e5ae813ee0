package input

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/riffle-mr/riffle/internal/storage"
)

// SplitList cuts a word of -input at the commas that are outside braces.
func SplitList(word string) []string {
	var items []string
	depth, start := 0, 0
	for i := 0; i < len(word); i++ {
		switch word[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth = max(depth-1, 0)
		case ',':
			if depth == 0 {
				items, start = append(items, word[start:i]), i+1
			}
		}
	}
	return append(items, word[start:])
}

// maxAlternatives is far above a pattern of every hour of ten years.
const maxAlternatives = 1 << 20

// expandBraces appends the patterns without braces that pattern stands for.
func expandBraces(dst []string, pattern string) ([]string, error) {
	depth, open := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '{':
			if depth++; depth == 1 {
				open = i
			}
		case '}':
			if depth == 1 {
				return expandGroup(dst, pattern[:open], pattern[open+1:i], pattern[i+1:])
			}
			depth = max(depth-1, 0)
		}
	}
	switch {
	case depth > 0:
		return nil, fmt.Errorf("%w: a { is not closed", path.ErrBadPattern)
	case len(dst) == maxAlternatives:
		return nil, fmt.Errorf("%w: the braces stand for more than %d paths; use * instead", path.ErrBadPattern, maxAlternatives)
	}
	return append(dst, pattern), nil
}

func expandGroup(dst []string, before, group, after string) (_ []string, err error) {
	for _, choice := range SplitList(group) {
		if dst, err = expandBraces(dst, before+choice+after); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

type match struct {
	path string
	info fs.FileInfo
}

func hasMeta(pattern string) bool { return strings.ContainsAny(pattern, `*?[{\`) }

// glob returns what a Hadoop pattern matches, in name order. A pattern that
// matches nothing is taken literally, for the sake of names like "report[1].csv".
func glob(fsys storage.FS, pattern string) ([]match, error) {
	pattern = path.Clean(pattern)
	if !hasMeta(pattern) {
		return lookUp(fsys, pattern)
	}
	matches, err := globAlternatives(fsys, pattern)
	if len(matches) == 0 && (err == nil || errors.Is(err, path.ErrBadPattern)) {
		if literal, _ := lookUp(fsys, pattern); literal != nil {
			return literal, nil
		}
	}
	return matches, err
}

func globAlternatives(fsys storage.FS, pattern string) ([]match, error) {
	alternatives, err := expandBraces(nil, pattern)
	if err != nil {
		return nil, err
	}
	var all []match
	for _, alternative := range alternatives {
		matches, err := globWildcards(fsys, alternative)
		if err != nil {
			return nil, err
		}
		all = append(all, matches...)
	}
	slices.SortFunc(all, func(a, b match) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(all, func(a, b match) bool { return a.path == b.path }), nil
}

func globWildcards(fsys storage.FS, pattern string) ([]match, error) {
	if !hasMeta(pattern) {
		return lookUp(fsys, pattern)
	}
	pattern = path.Clean(pattern)
	dirs, err := globWildcards(fsys, path.Dir(pattern))
	if err != nil {
		return nil, err
	}
	var all []match
	for _, dir := range dirs {
		if dir.info.IsDir() {
			matches, err := globIn(fsys, dir.path, path.Base(pattern))
			if err != nil {
				return nil, err
			}
			all = append(all, matches...)
		}
	}
	return all, nil
}

func globIn(fsys storage.FS, dir, pattern string) (matches []match, err error) {
	if !hasMeta(pattern) {
		return lookUp(fsys, join(dir, pattern))
	}
	entries, err := fsys.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	pattern = negation.Replace(pattern)
	for _, info := range entries {
		ok, err := path.Match(pattern, info.Name())
		if err != nil {
			return nil, err
		}
		if ok {
			matches = append(matches, match{join(dir, info.Name()), info})
		}
	}
	return matches, nil
}

// negation turns the shell's [!a], which Hadoop also takes, into Go's [^a].
var negation = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^")

func lookUp(fsys storage.FS, name string) ([]match, error) {
	info, err := fsys.Stat(name)
	switch {
	case err == nil:
		return []match{{name, info}}, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	default:
		return nil, err
	}
}

// join is not path.Join, which would damage the slashes of a URI.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Escape returns the word of -input that stands for just the given path. A
// comma goes in braces because Hadoop cuts the word even at an escaped one.
func Escape(name string) string { return escaper.Replace(name) }

var escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`, ",", `{\,}`)
