package preflight

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/localrun/builtin"
)

func (c *checker) stage(option, command string) {
	argv := jobconf.SplitCommand(command)
	if len(argv) == 0 || !builtin.IsCommand(c.job, command) {
		return
	}
	c.subject = option
	operator := c.shellOperator(command)
	if operator != "" {
		c.warn("a command runs without a shell, so %s is passed on as plain text; %s", operator, inShell(option, command))
	}
	c.program(argv[0])
	c.delimiterOption(argv)
	script := scriptOf(argv)
	if script != "" {
		c.script(argv[0], script)
	}
	for _, word := range strings.Fields(strings.Join(argv[1:], " ")) {
		// Without a dot or a slash, a word that also names a file is likely just a word.
		if word != script && operator == "" && strings.ContainsAny(word, "./") && c.leftBehind(word) && isFile(word) {
			c.warn("%s is here, but not where tasks run; if they read it, %s", word, c.howToShip(word))
		}
	}
}

// shellOperator returns the first unquoted word of a command that is meant for a shell.
func (c *checker) shellOperator(command string) string {
	words := strings.Fields(withoutQuoted(command))
	for i, word := range words {
		if i > 0 && (words[0] == "tr" || slices.Contains([]string{"-d", "-t", "-F", "-s"}, words[i-1])) {
			continue // a delimiter, as in cut -d |
		}
		_, piped, _ := strings.Cut(word, "|")
		switch {
		case slices.Contains([]string{"|", "||", "&&", "<"}, word), strings.HasPrefix(strings.TrimLeft(word, "12&"), ">"):
			return word
		case piped != "" && c.installed(piped) != "":
			return "|"
		}
	}
	return ""
}

// withoutQuoted puts an underscore in place of each quoted stretch.
func withoutQuoted(command string) string {
	start := strings.IndexAny(command, `'"`)
	if start < 0 {
		return command
	}
	_, rest, _ := strings.Cut(command[start+1:], command[start:start+1])
	return command[:start] + " _ " + withoutQuoted(rest)
}

func inShell(option, command string) string {
	wrapped, err := jobconf.JoinCommand([]string{"sh", "-c", command})
	if err != nil {
		return "move the command into a script"
	}
	if !strings.ContainsAny(command, `'"`) {
		wrapped = `sh -c "` + command + `"` // reads better within single quotes
	}
	return "write " + shell.Quote(option, wrapped)
}

func (c *checker) program(name string) {
	file, shipped := c.shipped(name)
	if !shipped && c.Cluster {
		file, _ = proc.Find(name, "", c.Path...)
	} else if !shipped {
		file = c.installed(name)
	}
	switch {
	case file != "":
		c.firstLine(name, file)
		if info, err := os.Stat(file); err == nil && !shipped && !c.Cluster && info.Mode()&0o111 == 0 {
			c.warn("%s may not be run; allow it with %s", name, shell.Quote("chmod", "+x", file))
		}
	case shipped || c.Cluster:
	case isFile(name):
		c.refuse("%s is here, but not where tasks run; %s", name, c.howToShip(name))
	default:
		c.refuse("cannot run %q: executable file not found; install it, or ship it with -files", name)
	}
}

// script checks the file that an interpreter is given.
func (c *checker) script(interpreter, name string) {
	if filepath.Base(interpreter) == "bash" && c.leftBehind(name) && c.installed(name) != "" {
		return // Bash looks on PATH too.
	}
	if c.leftBehind(name) {
		if isFile(name) {
			c.refuse("%s is here, but not where tasks run; %s", name, c.howToShip(name))
		} else {
			c.refuse("no file is shipped as %s; check the name, or add -files PATH/%s", name, filepath.Base(name))
		}
		return
	}
	file, shipped := c.shipped(name)
	if !shipped {
		file = name
	}
	if strings.HasSuffix(interpreter, "sh") && strings.HasSuffix(readFirstLine(file), "\r") {
		c.warn("%s has Windows line ends, which a shell takes as part of each command; %s", name, howToConvert(file))
	}
}

// interpreters gives the program for each kind of script.
var interpreters = map[string]string{
	".py": "python3", ".sh": "sh", ".bash": "bash", ".awk": "awk", ".pl": "perl",
	".rb": "ruby", ".js": "node", ".php": "php", ".lua": "lua", ".R": "Rscript",
}

// scriptOf returns the script in a command such as python3 -u map.py, or "".
func scriptOf(argv []string) string {
	for _, word := range argv[1:] {
		if word == "-u" || word == "-f" || word == "-w" {
			continue
		}
		// By their endings, python2.7, gawk and bash count too.
		family := strings.TrimRight(interpreters[filepath.Ext(word)], "3")
		if family != "" && strings.HasSuffix(strings.TrimRight(argv[0], "0123456789."), family) && !strings.HasPrefix(word, "-") {
			return word
		}
		break
	}
	return ""
}

// installed returns the program that a task finds without being shipped it, or "".
func (c *checker) installed(name string) string {
	file, _ := proc.Find(name, os.DevNull, c.Path...) // in place of an empty working directory
	return file
}

// shipped reports whether a name is within something that the job ships, and
// returns the file if that is on this machine and not packed.
func (c *checker) shipped(name string) (file string, ok bool) {
	top, rest, _ := strings.Cut(filepath.Clean(name), "/")
	for _, shipped := range c.job.Files {
		if file := filepath.Join(strings.TrimPrefix(shipped.Path, "file:"), rest); shipped.Name == top && isFile(file) {
			return file, true
		}
	}
	conf := c.job.Conf
	unseen := conf.Get("mapreduce.job.cache.files", "")+conf.Get("mapreduce.job.cache.archives", "") != "" ||
		slices.ContainsFunc(c.job.Extra, func(o jobconf.Option) bool { return o.Name == "libjars" })
	return "", c.job.Ships(top) || unseen
}

// leftBehind reports whether a name is relative, and not in a task's working directory.
func (c *checker) leftBehind(name string) bool {
	_, shipped := c.shipped(name)
	return !shipped && !filepath.IsAbs(name)
}

func (c *checker) howToShip(name string) string {
	name = filepath.Clean(name)
	base := filepath.Base(name)
	fix := "put " + shell.Quote("-files", name) + " before the other options"
	if len(c.job.Files) > 0 {
		fix = "add " + name + " to -files"
	}
	switch {
	case base == name:
		return fix
	case c.job.Ships(base):
		return "it is shipped as " + base + ", so call it that"
	}
	return fix + ", and call it " + base
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
