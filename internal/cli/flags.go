package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
)

// thenFlag starts the options of the next step.
const thenFlag = "then"

// parseJobs reads a command line of Hadoop Streaming's options. Riffle's own
// flags, which it sets in own, may stand anywhere and have one dash or two.
func parseJobs(own *pflag.FlagSet, args []string) ([]*jobconf.Job, error) {
	steps := [][]string{nil}
	for len(args) > 0 {
		word, taken := args[0], 1
		name, value, joined := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
		flag := own.Lookup(name)
		switch last := &steps[len(steps)-1]; {
		case !strings.HasPrefix(word, "-"):
			*last = append(*last, word)
		case name == "h" || name == "help":
			return nil, jobconf.ErrHelp
		case name == thenFlag && !joined:
			steps = append(steps, nil)
		case flag == nil:
			if err := misspeltFlag(own, name); err != nil {
				return nil, err
			}
			*last = append(*last, word)
		default:
			if !joined && flag.NoOptDefVal != "" {
				value = flag.NoOptDefVal
			} else if !joined {
				if len(args) == 1 || strings.HasPrefix(args[1], "-") {
					return nil, fmt.Errorf("-%s needs a value", name)
				}
				value, taken = args[1], 2
			}
			if err := flag.Value.Set(value); err != nil {
				return nil, fmt.Errorf("-%s %s: %w", name, value, err)
			}
			flag.Changed = true
		}
		args = args[taken:]
	}
	return parseSteps(steps)
}

// misspeltFlag catches a near miss of one of Riffle's flags, which the parser
// of Hadoop's options does not know.
func misspeltFlag(own *pflag.FlagSet, name string) error {
	if strings.HasPrefix(name, "D") {
		return nil
	}
	names := flagNames(own)
	if meant, ok := jobconf.Closest(name, append(jobconf.OptionNames(), names...)); ok && meant != name && slices.Contains(names, meant) {
		return fmt.Errorf("unknown option -%s: did you mean -%s?", name, meant)
	}
	return nil
}

func flagNames(own *pflag.FlagSet) []string {
	names := []string{thenFlag}
	own.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

func parseSteps(steps [][]string) ([]*jobconf.Job, error) {
	jobs := make([]*jobconf.Job, len(steps))
	for i, args := range steps {
		var err error
		if jobs[i], err = jobconf.Parse(args); err == nil && len(args) == 0 && len(steps) > 1 {
			err = errors.New("it has no options: -then goes between two steps")
		}
		if err != nil {
			return nil, fmt.Errorf("%s%w", plan.StepPrefix(i, len(steps)), err)
		}
	}
	return jobs, nil
}

// changedFlags returns the flags that were given, as words of a command line.
func changedFlags(own *pflag.FlagSet) (words []string) {
	own.VisitAll(func(f *pflag.Flag) {
		switch value := f.Value.String(); {
		case !f.Changed:
		case value == f.NoOptDefVal:
			words = append(words, "-"+f.Name)
		default:
			words = append(words, "-"+f.Name+"="+value)
		}
	})
	return words
}

// completeJob completes the names of options, and leaves their values to the shell's file names.
func completeJob(own *pflag.FlagSet) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
		if !strings.HasPrefix(typed, "-") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		for _, name := range append(jobconf.OptionNames(), flagNames(own)...) {
			if strings.HasPrefix("-"+name, typed) {
				words = append(words, "-"+name)
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

// A size is a flag's number of bytes. As for sort -S and java -Xmx, K is 1024.
type size struct {
	bytes int64
	typed string
}

var sizePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)([0-9.]+) ?([kmgt])(i?b)?$`)
})

func (s *size) Set(text string) error {
	if match := sizePattern().FindStringSubmatch(text); match != nil {
		if n, err := humanize.ParseBytes(match[1] + match[2] + "iB"); err == nil && n > 0 && n <= math.MaxInt64 {
			*s = size{int64(n), text}
			return nil
		}
	}
	return errors.New("give a size with its unit, such as 512M or 4G")
}

func (s *size) String() string { return s.typed }
func (*size) Type() string     { return "SIZE" }

// A count is a flag's positive number.
type count int

func (c *count) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("give a whole number, 1 or more")
	}
	*c = count(n)
	return nil
}

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (*count) Type() string     { return "N" }
