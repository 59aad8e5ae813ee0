package jobconf

import (
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Conf holds a job's properties under their current names. Values are kept as
// typed and expanded when read. The zero value is ready to use.
type Conf map[string]string

// Set sets a property by its current or its old name.
func (c *Conf) Set(name, value string) {
	if *c == nil {
		*c = Conf{}
	}
	(*c)[CurrentName(name)] = value
}

// merge sets properties that come from one source, where a current name beats an old one.
func (c *Conf) merge(properties map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if _, both := properties[CurrentName(name)]; !both || name == CurrentName(name) {
			c.Set(name, properties[name])
		}
	}
}

// Get returns a property's expanded value, or fallback if it is unset or empty.
func (c Conf) Get(name, fallback string) string {
	if value := c.Expand(c[CurrentName(name)]); value != "" {
		return value
	}
	return fallback
}

// Int returns a decimal or 0x property, or fallback if it is neither.
// [Job.Validate] rejects a bad value of any number that Riffle reads.
func (c Conf) Int(name string, fallback int) int {
	if n, err := parseInt(c.Get(name, "")); err == nil {
		return n
	}
	return fallback
}

// Bool returns a property that is true or false in any case. As on Hadoop,
// every other value gives fallback.
func (c Conf) Bool(name string, fallback bool) bool {
	switch strings.ToLower(strings.TrimSpace(c.Get(name, ""))) {
	case "true":
		return true
	case "false":
		return false
	}
	return fallback
}

func parseInt(text string) (int, error) {
	text, base := strings.TrimSpace(text), 10
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	n, err := strconv.ParseInt(text, base, 0)
	return int(n), err
}

func (c Conf) checkNumbers() error {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		least, isNumber := numberProperties[name]
		text := c.Get(name, "")
		if !isNumber || text == "" {
			continue
		}
		switch n, err := parseInt(text); {
		case err != nil:
			return fmt.Errorf("%s is %q: give a whole number, without a unit", name, text)
		case n < least:
			return fmt.Errorf("%s is %d: give %d or more", name, n, least)
		case name == Reduces && n > math.MaxInt32:
			return fmt.Errorf("%s is %d: give at most %d", name, n, math.MaxInt32)
		}
	}
	return nil
}

// maxSubstitutions ends cycles. Hadoop allows 20.
const maxSubstitutions = 1000

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{([^}$ ]+)\}`)
})

// Expand replaces ${property}, ${env.NAME} and ${env.NAME:-default} in text.
// Like Hadoop, it stops at the first name that it does not know.
func (c Conf) Expand(text string) string {
	for i := 0; i < maxSubstitutions && strings.Contains(text, "${"); i++ {
		at := reference().FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		value := c.resolve(text[at[2]:at[3]])
		if value == "" || strings.Contains(value, text[at[0]:at[1]]) {
			break
		}
		text = text[:at[0]] + value + text[at[1]:]
	}
	return text
}

func (c Conf) resolve(name string) string {
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		variable, fallback, _ := strings.Cut(variable, "-")
		if value := os.Getenv(strings.TrimSuffix(variable, ":")); value != "" {
			return value
		}
		return fallback
	}
	if variable, ok := javaProperties[name]; ok {
		return os.Getenv(variable)
	}
	return c[CurrentName(name)]
}

// javaProperties are the JVM's own properties that job files refer to, with
// the environment variables that hold the same.
var javaProperties = map[string]string{"user.name": "USER", "user.home": "HOME"}
