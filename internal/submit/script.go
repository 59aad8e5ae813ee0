package submit

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/localrun/input"
)

// Script returns lines for a POSIX shell that do what [Run] does, with
// Hadoop's commands alone. They need `set -e`, and set no trap.
func Script(ctx context.Context, job *jobconf.Job, options Options) ([]string, error) {
	sub, err := newSubmission(ctx, job, options)
	if err != nil {
		return nil, err
	}
	s := &script{submission: sub}
	if s.output = job.Output; strings.HasPrefix(s.output, "file:") {
		s.output, _ = s.site.qualify(ctx, s.output)
	}
	fresh := s.output
	if options.Overwrite || s.downloads() {
		fresh = sibling(s.output, s.id)
		s.guardOutput()
	}
	if s.job.Output = fresh; s.downloads() {
		if s.job.Output, err = s.staged(ctx, "/output"); err != nil {
			return nil, err
		}
	}

	steps, err := s.preparations(ctx)
	if err != nil {
		return nil, err
	}
	steps = append(steps, s.launchLine())
	if s.downloads() {
		steps = append(steps, s.fs("-cp", input.Escape(s.job.Output), fresh))
	}
	s.runAndCleanUp(steps, fresh)
	if fresh != s.output {
		s.moveIntoPlace(fresh)
	}
	return s.lines, nil
}

type script struct {
	*submission
	lines []string
}

func (s *script) add(lines ...string) { s.lines = append(s.lines, lines...) }

// fs spells a call of `hadoop fs`, which takes every path for a pattern.
func (s *script) fs(args ...string) string {
	argv := []string{s.site.command("hadoop"), "fs"}
	for _, name := range slices.Sorted(maps.Keys(s.job.Conf)) {
		if strings.HasPrefix(name, "fs.") || strings.HasPrefix(name, "dfs.") {
			argv = append(argv, "-D", name+"="+s.job.Conf[name])
		}
	}
	return shell.Quote(append(argv, args...)...)
}

func (s *script) exists(name string) string { return s.fs("-test", "-e", input.Escape(name)) }

// guardOutput stands in for the check that Hadoop makes of its own output.
func (s *script) guardOutput() {
	condition, complaint := s.exists(s.output), " already exists"
	if s.options.Overwrite {
		condition += " &&\n\t! " + s.exists(strings.TrimRight(s.output, "/")+"/"+successMarker)
		complaint = " is not the output of a finished job, so it is not replaced"
	}
	s.add("if "+condition+"; then", "\t"+shell.Quote("printf", `%s\n`, s.output+complaint)+" >&2", "\texit 5", "fi")
}

func (s *script) preparations(ctx context.Context) (steps []string, err error) {
	if len(s.links) > 0 {
		steps = append(steps, shell.Quote("mkdir", "-m", "700", s.linkDir))
	}
	for _, link := range s.links {
		steps = append(steps, shell.Quote("ln", "-s", link.target, link.path))
	}
	if s.staging == "" {
		return steps, nil
	}
	sources, err := s.sources(ctx)
	if err != nil {
		return nil, err
	}
	dirs := slices.Sorted(maps.Keys(sources))
	mkdir := []string{"-D", "fs.permissions.umask-mode=077", "-mkdir", "-p"}
	for _, dir := range dirs {
		mkdir = append(mkdir, s.staging+mirror+dir)
	}
	if len(dirs) == 0 {
		mkdir = append(mkdir, s.staging)
	}
	steps = append(steps, s.fs(mkdir...))
	for _, dir := range dirs {
		steps = append(steps, s.fs(slices.Concat([]string{"-cp", "-f"}, sources[dir], []string{input.Escape(s.staging + mirror + dir)})...))
	}
	return steps, nil
}

// sources returns the patterns to upload, by their directory.
// A pattern that spans directories is matched now, and any other
// when the script runs.
func (s *script) sources(ctx context.Context) (map[string][]string, error) {
	sources := map[string][]string{}
	for _, pattern := range s.uploads {
		if dir := path.Dir(pattern); input.Escape(dir) == dir {
			sources[dir] = append(sources[dir], "file:"+pattern)
			continue
		}
		files, err := s.localFiles(ctx, pattern)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			dir := path.Dir(file.Path)
			sources[dir] = append(sources[dir], "file:"+input.Escape(file.Path))
		}
	}
	return sources, nil
}

// launchLine spells the job with each option on a line of its own.
func (s *script) launchLine() string {
	text := shell.Quote(s.site.streaming()...)
	for args := s.job.Args(); len(args) > 0; {
		n := 1
		if jobconf.TakesValue(args[0]) {
			n = min(2, len(args))
		}
		text, args = text+" \\\n\t"+shell.Quote(args[:n]...), args[n:]
	}
	return text
}

// runAndCleanUp runs the steps until one fails, and removes the temporary data either way.
func (s *script) runAndCleanUp(steps []string, fresh string) {
	if s.staging == "" && len(s.links) == 0 && fresh == s.output {
		s.add(steps...)
		return
	}
	s.add("status=0", strings.Join(steps, " &&\n")+" || status=$?")
	if len(s.links) > 0 {
		s.add(shell.Quote("rm", "-rf", s.linkDir))
	}
	if s.staging != "" {
		s.add(s.removal(s.staging))
	}
	if fresh != s.output {
		s.add(`[ "$status" = 0 ] || ` + s.removal(fresh))
	}
	s.add(`[ "$status" = 0 ] || exit "$status"`)
}

func (s *script) removal(name string) string {
	return s.fs("-rm", "-r", "-f", "-skipTrash", input.Escape(name)) + " >/dev/null"
}

func (s *script) moveIntoPlace(fresh string) {
	old := sibling(s.output, s.id+"-old")
	if s.options.Overwrite {
		s.add("if "+s.exists(s.output)+"; then", "\t"+s.fs("-mv", input.Escape(s.output), old), "fi")
	}
	s.add(s.fs("-mv", input.Escape(fresh), s.output))
	if s.options.Overwrite {
		s.add(s.removal(old))
	}
}
