package cmdline

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/textfile"
)

// Expand replaces each --options-file FILE with the words in that file.
func Expand(words []string) (expanded []string, err error) {
	for i := 0; i < len(words); i++ {
		text, dashed := undash(words[i])
		name, file, joined := strings.Cut(text, "=")
		if !dashed || name != "options-file" {
			expanded = append(expanded, words[i])
			continue
		}
		if !joined {
			if i++; i == len(words) {
				return nil, errors.New("--options-file needs a value")
			}
			file = words[i]
		}
		more, err := readOptionsFile(file)
		if err != nil {
			return nil, fmt.Errorf("--options-file %s: %w", file, err)
		}
		expanded = append(expanded, more...)
	}
	return expanded, nil
}

func readOptionsFile(name string) ([]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return readOptions(file)
}

// readOptions takes a word from each line. A final backslash continues it on the next.
func readOptions(r io.Reader) (words []string, err error) {
	in := lines.NewReader(textfile.Decode(r), lines.Hadoop)
	var word strings.Builder
	for number := 1; in.Next(); number++ {
		line := strings.TrimSpace(strings.TrimPrefix(string(in.Line()), "\ufeff"))
		if line == "" || line[0] == '#' {
			continue
		}
		line, continued := strings.CutSuffix(line, `\`)
		if word.WriteString(line); continued {
			continue
		}
		text := word.String()
		if word.Reset(); text[0] == '"' || text[0] == '\'' {
			if len(text) < 2 || text[len(text)-1] != text[0] {
				return nil, fmt.Errorf("line %d starts with a quote and does not end with it; put the whole value in quotes", number)
			}
			text = text[1 : len(text)-1]
		}
		words = append(words, text)
	}
	if in.Err() == nil && word.Len() > 0 {
		return nil, errors.New("the last line ends in a backslash, but nothing continues it")
	}
	return words, in.Err()
}
