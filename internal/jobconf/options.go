package jobconf

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrHelp is what [Parse] returns for -help and -info.
var ErrHelp = errors.New("help requested")

// arity is the number of words that an option takes.
type arity int

const (
	one arity = iota
	none
	many
)

type optionRule struct {
	values  arity
	generic bool   // read by GenericOptionsParser, so it must come first
	repeats bool   // otherwise the first use wins
	example string // a value, for error messages
}

var options = map[string]optionRule{
	"D":              {generic: true, repeats: true, example: "name=value"},
	"conf":           {generic: true, repeats: true, example: "job.xml"},
	"files":          {generic: true, example: "map.py,lookup.txt"},
	"archives":       {generic: true, example: "tools.zip#tools"},
	"libjars":        {generic: true, example: "formats.jar"},
	"fs":             {generic: true, example: "hdfs://namenode:8020"},
	"jt":             {generic: true, example: "resourcemanager:8032"},
	"tokenCacheFile": {generic: true, example: "tokens.bin"},

	"input":              {values: many, repeats: true, example: "PATH"},
	"output":             {example: "DIRECTORY"},
	"mapper":             {example: "'cut -f1'"},
	"combiner":           {example: "sum.py"},
	"reducer":            {example: "'uniq -c'"},
	"partitioner":        {example: KeyFieldPartitioner},
	"inputformat":        {example: "KeyValueTextInputFormat"},
	"outputformat":       {example: "org.apache.hadoop.mapred.SequenceFileOutputFormat"},
	"inputreader":        {example: "'StreamXmlRecordReader,begin=<a>,end=</a>'"},
	"numReduceTasks":     {example: "4"},
	"io":                 {example: "typedbytes"},
	"file":               {values: many, repeats: true, example: "map.py"},
	"cacheFile":          {repeats: true, example: "URI#NAME"},
	"cacheArchive":       {repeats: true, example: "URI#NAME"},
	"cmdenv":             {repeats: true, example: "NAME=value"},
	"jobconf":            {repeats: true, example: "name=value"},
	"dfs":                {example: "hdfs://namenode:8020"},
	"mapdebug":           {example: "debug.sh"},
	"reducedebug":        {example: "debug.sh"},
	"additionalconfspec": {example: "job.xml"},
	"lazyOutput":         {values: none},
	"background":         {values: none},
	"verbose":            {values: none},
	"debug":              {values: none},
	"help":               {values: none},
	"info":               {values: none},
}

// OptionNames returns Hadoop Streaming's options, sorted and without dashes.
func OptionNames() []string { return slices.Sorted(maps.Keys(options)) }

// TakesValue reports whether word is an option whose value is the next word.
func TakesValue(word string) bool {
	name, ok := optionName(word)
	return ok && options[name].values != none
}

// optionName returns the option that word spells, with one dash or two.
func optionName(word string) (name string, ok bool) {
	name = strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	_, ok = options[name]
	return name, ok && name != word
}

// joinedOption reads the forms -Dname=value and -files=a,b, which only
// generic options have.
func joinedOption(word string) (Option, bool) {
	head, value, joined := strings.Cut(word, "=")
	if name, ok := optionName(head); ok && joined && options[name].generic {
		return Option{name, Unquote(value)}, true
	}
	if value, ok := strings.CutPrefix(word, "-D"); ok && value != "" {
		return Option{"D", Unquote(value)}, true
	}
	return Option{}, false
}

// scan cuts a command line into options, each with at most one value.
func scan(args []string) ([]Option, error) {
	var found []Option
	firstStreaming := ""
	for len(args) > 0 {
		next, rest, err := scanOne(args, found)
		if err != nil {
			return nil, err
		}
		switch option := next[0]; {
		case option.Name == "help" || option.Name == "info":
			return nil, ErrHelp
		case options[option.Name].generic && firstStreaming != "":
			return nil, lateError(option, firstStreaming)
		case !options[option.Name].generic && firstStreaming == "":
			firstStreaming = option.Name
		}
		found, args = append(found, next...), rest
	}
	return found, nil
}

// scanOne reads the option at the start of args, once for each of its values.
func scanOne(args []string, before []Option) (found []Option, rest []string, err error) {
	name, ok := optionName(args[0])
	if !ok {
		if option, ok := joinedOption(args[0]); ok && option.Value != "" {
			return []Option{option}, args[1:], nil
		}
		return nil, nil, strayError(args, before)
	}
	rule, rest := options[name], args[1:]
	if rule.values == none {
		return []Option{{Name: name}}, rest, nil
	}
	for len(rest) > 0 && Unquote(rest[0]) != "" {
		if _, isOption := optionName(rest[0]); isOption {
			break
		}
		// Hadoop would take a misspelt option for one more path, and report it missing.
		if len(found) > 0 && (rule.values == one || strings.HasPrefix(rest[0], "-")) {
			break
		}
		found, rest = append(found, Option{name, Unquote(rest[0])}), rest[1:]
	}
	if len(found) == 0 {
		return nil, nil, fmt.Errorf("-%s needs a value, as in -%[1]s %s", name, rule.example)
	}
	return found, rest, nil
}

// Unquote removes one pair of double quotes around a whole value, as Commons
// CLI does. Scripts written for Hadoop rely on it: -mapper '"python map.py"'.
func Unquote(value string) string {
	if len(value) >= 2 && value[0] == '"' && strings.IndexByte(value[1:], '"') == len(value)-2 {
		return value[1 : len(value)-1]
	}
	return value
}
