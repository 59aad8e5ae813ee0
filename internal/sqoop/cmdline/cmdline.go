// Package cmdline reads Sqoop's command lines. No error or warning of it quotes
// a word that could be a password.
package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

// A Command is a tool and its flags.
type Command struct {
	Tool string
	// Generic holds Hadoop's options, such as -D, as words for [jobconf.Parse].
	Generic  []string
	Warnings []string

	values map[string]string
}

// Lookup returns a flag's value by its long name, and whether the flag was given.
func (c *Command) Lookup(name string) (string, bool) {
	value, given := c.values[name]
	return value, given
}

// Get returns a flag's value, or "".
func (c *Command) Get(name string) string { return c.values[name] }

// Has reports whether any of the flags was given.
func (c *Command) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, given := c.values[name]; return given })
}

// Parse reads the words after "sqoop", once [Expand] has replaced options
// files. extra adds flags, and says of each whether it takes a value.
func Parse(words []string, extra map[string]bool) (*Command, error) {
	p := parser{Command: &Command{values: map[string]string{}}, flags: maps.Clone(flags), words: words}
	for name, takesValue := range extra {
		p.flags[name] = flag{takesValue: takesValue}
	}
	for len(p.words) > 0 && p.Tool != Help && p.Tool != Version {
		if err := p.next(); err != nil {
			return nil, err
		}
	}
	if p.Tool == "" || p.Has("help") {
		p.Tool = Help
	}
	if p.Tool == Help && len(words) > 0 && !p.Has("help") && words[0] != Help {
		return nil, fmt.Errorf("a tool must come first: %s", strings.Join(Tools, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		if tools := p.flags[name].tools; tools != nil && p.Tool != Help && !slices.Contains(tools, p.Tool) {
			return nil, fmt.Errorf("--%s is a flag of %s, not of %s", name, strings.Join(tools, " and "), p.Tool)
		}
	}
	return p.Command, nil
}

type parser struct {
	*Command
	flags    map[string]flag
	words    []string
	previous string // the last flag, or the tool
}

// undash removes the dashes in front of a flag, those that a web page has made longer too.
func undash(word string) (rest string, dashed bool) {
	rest = strings.TrimLeft(word, "-‐‑‒–—−")
	return rest, rest != word
}

func (p *parser) next() error {
	word := strings.TrimFunc(p.words[0], func(r rune) bool { return r == '\u00a0' })
	p.words = p.words[1:]
	text, dashed := undash(word)
	switch {
	case !dashed && p.previous == "" || !dashed && p.Tool == "" && slices.Contains(Tools, word):
		return p.chooseTool(word)
	case !dashed && strings.TrimSpace(word) == "":
		return fmt.Errorf("a blank word follows %s; is there a space after a backslash at the end of a line?", p.previous)
	case !dashed:
		return fmt.Errorf("a stray word follows %s: a value with spaces needs quotes, and a switch takes no value", p.previous)
	case text == "":
		return errors.New("the arguments after -- are for mysqldump and other databases, which Riffle does not use: remove them")
	case text == Version && p.Tool == "":
		return p.chooseTool(text)
	}
	name, value, joined := p.cut(text)
	f, known := p.flags[name]
	switch {
	case !known:
		return p.unknown(name)
	case joined && !f.takesValue:
		return fmt.Errorf("--%s takes no value", name)
	case f.takesValue && !joined:
		if len(p.words) == 0 || name != "password" && p.isFlag(p.words[0]) {
			return fmt.Errorf("--%s needs a value", name)
		}
		value, p.words = p.words[0], p.words[1:]
	}
	p.previous = "--" + name
	p.set(name, f, jobconf.Unquote(value))
	return nil
}

// cut divides a flag from a value in the same word: table=t, m1 or Dname=value.
func (p *parser) cut(text string) (name, value string, joined bool) {
	name, value, joined = strings.Cut(text, "=")
	switch {
	case len(name) > 1 && name[0] == 'D':
		return "D", text[1:], true
	case len(text) > 1 && text[0] == 'm' && strings.Trim(text[1:], "0123456789") == "":
		return aliases["m"], text[1:], true
	}
	return cmp.Or(aliases[name], name), value, joined
}

func (p *parser) isFlag(word string) bool {
	name, dashed := undash(word)
	_, known := p.flags[cmp.Or(aliases[name], name)]
	return dashed && known
}

func (p *parser) set(name string, f flag, value string) {
	switch first, repeated := p.values[name]; {
	case f.generic:
		p.Generic = append(p.Generic, "-"+name, value)
	case !repeated:
		p.values[name] = value
	case first != value:
		p.Warnings = append(p.Warnings, fmt.Sprintf("--%s is given more than once: as in Sqoop, only the first counts", name))
	}
}

func (p *parser) chooseTool(word string) error {
	if slices.Contains(Tools, word) {
		p.Tool, p.previous = word, word
		return nil
	}
	problem := "a tool must come first"
	if slices.Contains(absentTools, word) {
		problem = "Sqoop's tool " + word + " is not supported"
	} else if meant, ok := jobconf.Closest(word, Tools); ok {
		return fmt.Errorf("unknown tool %s: did you mean %s?", word, meant)
	}
	return fmt.Errorf("%s; the tools are %s", problem, strings.Join(Tools, ", "))
}

func (p *parser) unknown(name string) error {
	shown := "--" + name
	if space := strings.IndexFunc(name, unicode.IsSpace); space >= 0 && p.isFlag("-"+name[:space]) {
		return fmt.Errorf("--%s and what follows it are one word: an options file has one word on each line, and pasted text may hold no-break spaces", name[:space])
	} else if space >= 0 || strings.HasPrefix(strings.ToLower(name), "p") { // as in mysql -pSECRET
		shown = "after " + cmp.Or(p.previous, "sqoop")
	}
	if reason := refusal(name); reason != "" {
		return fmt.Errorf("--%s is not supported: %s", name, reason)
	}
	if meant, ok := jobconf.Closest(name, slices.Sorted(maps.Keys(p.flags))); ok {
		return fmt.Errorf("unknown flag %s: did you mean --%s?", shown, meant)
	}
	if strings.HasPrefix(strings.ToLower(name), "p") {
		return fmt.Errorf("unknown flag %s: a password goes after --password, or use -P or --password-file", shown)
	}
	return fmt.Errorf("unknown flag %s (see riffle sqoop help)", shown)
}
