package submit

import (
	"debug/buildinfo"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/proc"
)

// Ship sees to it that tasks can start a command, and returns the command as
// they must spell it. If the program is the user's own it joins job.Files, and
// is refused if it was built for another system. The system's programs and
// interpreters, and what this machine lacks, are left for the nodes to provide.
// The directories of path are searched before PATH.
func Ship(job *jobconf.Job, command string, path []string) (string, error) {
	site, err := findSite(job)
	if err != nil {
		return "", err
	}
	return site.ship(command, path)
}

func (s *site) ship(command string, path []string) (string, error) {
	argv := jobconf.SplitCommand(command)
	if len(argv) == 0 {
		return command, nil
	}
	name := filepath.Clean(argv[0])
	if top, _, _ := strings.Cut(name, "/"); s.job.Ships(top) {
		return command, s.checkShipped(name)
	}
	program, err := proc.Find(argv[0], "", path...)
	if err != nil {
		if strings.Contains(argv[0], "/") && !filepath.IsAbs(name) {
			return "", err
		}
		return command, nil
	}
	if here, _ := filepath.Abs(name); (here != program || filepath.IsAbs(name)) && belongsToSystem(program) {
		return command, nil
	}
	if program, err = s.platform().executable(program); err != nil {
		return "", err
	}
	argv[0] = add(s.job, program)
	return jobconf.JoinCommand(argv)
}

// checkShipped checks the platform of a program that the user has shipped.
func (s *site) checkShipped(name string) error {
	top, rest, _ := strings.Cut(name, "/")
	i := slices.IndexFunc(s.job.Files, func(file jobconf.Shipped) bool { return file.Name == top })
	if i < 0 {
		return nil
	}
	file, local := shippedPath(s.job.Files[i])
	if !local {
		return nil
	}
	program := filepath.Join(file, rest)
	if rest != "" {
		return s.platform().check(program, program)
	}
	fit, err := s.platform().executable(program)
	if err == nil && fit != program {
		s.job.Files[i].Path = fit
	}
	return err
}

var (
	systemDirs   = lazyRegexp(`^/(s?bin|usr/(s?bin|lib|libexec)|opt/homebrew|nix/store)/`)
	interpreters = lazyRegexp(`^((ba|da|z|k)?sh|[gmn]?awk|python|pypy|perl|ruby|node|php|lua|java|Rscript|env)[0-9.]*$`)
)

// belongsToSystem reports whether a program is of no use without the rest of
// its installation. A Go executable is whole, wherever it lies.
func belongsToSystem(program string) bool {
	if _, err := buildinfo.ReadFile(program); err == nil {
		return false
	}
	return systemDirs().MatchString(program) || interpreters().MatchString(filepath.Base(program))
}

var unspellable = lazyRegexp(`[^A-Za-z0-9_+./=@~-]`)

// add ships a program and returns its name in the task's directory. That ends
// as the file's name does, since a program may take its role from there.
func add(job *jobconf.Job, program string) string {
	base := unspellable().ReplaceAllString(filepath.Base(program), "_")
	for n, name := 2, base; ; n, name = n+1, strconv.Itoa(n)+"-"+base {
		file := jobconf.Shipped{Path: program, Name: name}
		if !job.Ships(name) {
			job.Files = append(job.Files, file)
		}
		if slices.Contains(job.Files, file) {
			return name
		}
	}
}

// A link stands in for a shipped file whose path Hadoop would cut at a comma
// or fail to parse as a URI.
type link struct{ path, target string }

func (s *submission) linkAwkward(list []jobconf.Shipped) {
	for i, shipped := range list {
		if target, local := shippedPath(shipped); local && unspellable().MatchString(target) {
			// The ending tells Hadoop how to unpack an archive.
			base := unspellable().ReplaceAllString(filepath.Base(target), "_")
			list[i].Path = filepath.Join(s.linkDir, fmt.Sprintf("%d-%s", len(s.links), base))
			s.links = append(s.links, link{list[i].Path, target})
		}
	}
}
