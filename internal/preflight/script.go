package preflight

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
)

// readFirstLine returns the start of a text file up to its first LF, and "" for any other file.
func readFirstLine(name string) string {
	if !isFile(name) {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 512)
	n, _ := file.Read(head)
	if n == 0 || bytes.IndexByte(head[:n], 0) >= 0 {
		return ""
	}
	line, _, _ := strings.Cut(string(head[:n]), "\n")
	return cmp.Or(line, " ")
}

// firstLine checks the #! line of the program that a command calls name.
func (c *checker) firstLine(name, file string) {
	line := readFirstLine(file)
	rest, marked := strings.CutPrefix(line, "#!")
	// The kernel cuts at blanks only, so a CR stays in the last word.
	words := strings.FieldsFunc(rest, func(r rune) bool { return r == ' ' || r == '\t' })
	switch {
	case line == "":
	case strings.HasPrefix(line, "\ufeff#!"):
		c.warn("a byte order mark hides the #! line of %s, so sh will run it; save it as UTF-8 without one", name)
	case !marked || len(words) == 0:
		c.warn("%s has no #! line, so sh will run it; start it with %s", name, firstLineFor(name))
	default:
		viaEnv := filepath.Base(words[0]) == "env" && len(words) > 1
		if viaEnv {
			words = words[1:]
		}
		c.interpreter(name, file, words, viaEnv)
	}
}

func (c *checker) interpreter(name, file string, words []string, viaEnv bool) {
	program := words[0]
	switch {
	case strings.HasSuffix(program, "\r"):
		c.refuse("%s has Windows line ends, so its #! line asks for %q; %s", name, program, howToConvert(file))
		return
	case strings.HasSuffix(words[len(words)-1], "\r"):
		c.warn("%s has Windows line ends, which %s may refuse; %s", name, program, howToConvert(file))
	}
	// What a task finds by a relative path, or on a PATH of its own, cannot be told from here.
	bare := viaEnv && !strings.ContainsAny(program, "/=") && !strings.HasPrefix(program, "-") && !c.setsPath()
	if !bare && !filepath.IsAbs(program) || c.installed(program) != "" {
		return
	}
	if c.Cluster {
		c.warn("%s needs %s, which is not on this machine; make sure that the nodes have it", name, program)
		return
	}
	fix := "install it, or change the #! line"
	if other := filepath.Base(program); c.installed(other) != "" {
		fix = "start the script with #!/usr/bin/env " + other
	} else if c.installed(other+"3") != "" {
		fix = "install it, or start the script with #!/usr/bin/env " + other + "3"
	}
	c.refuse("%s needs %s, which is not installed; %s", name, program, fix)
}

func (c *checker) setsPath() bool {
	conf := c.job.Conf
	settings := append([]string{conf.Get(jobconf.MapEnv, ""), conf.Get(jobconf.ReduceEnv, ""), conf.Get(jobconf.ChildEnv, "")}, c.job.Env...)
	return conf.Get(jobconf.MapEnv+".PATH", "")+conf.Get(jobconf.ReduceEnv+".PATH", "") != "" ||
		slices.ContainsFunc(settings, func(s string) bool { return strings.Contains(s, "PATH=") })
}

func firstLineFor(name string) string {
	program := cmp.Or(interpreters[filepath.Ext(name)], "sh")
	if program == "awk" {
		return "#!/usr/bin/awk -f"
	}
	return "#!/usr/bin/env " + program
}

func howToConvert(file string) string {
	return `convert it with perl -pi -e 's/\r$//' ` + shell.Quote(file)
}
