package plan

import (
	"context"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/localrun/input"
)

// Script returns the plan as a POSIX shell script, which holds no password. For
// a cluster it needs Hadoop and the side-cars but not riffle.
func (p *Plan) Script(ctx context.Context) (string, error) {
	s := &script{Plan: p}
	s.line("#!/bin/sh")
	if slices.ContainsFunc(p.Steps, (*Step).usesTables) {
		s.line("# Splits and timestamps are those of the moment of planning: plan again for each run.")
	}
	s.line("set -eu")
	s.prepare()
	for i, step := range p.Steps {
		if err := s.step(ctx, i, step); err != nil {
			return "", p.inStep(i, err)
		}
	}
	if p.space.dir == nil {
		return s.text.String(), nil
	}
	// The script's directory is not locked, so it must not look like an abandoned one.
	name := filepath.Base(p.space.dir.Path)
	return strings.ReplaceAll(s.text.String(), name, scriptPrefix+strings.TrimPrefix(name, runningPrefix)), nil
}

func (s *Step) usesTables() bool {
	return s.Publish != nil || slices.ContainsFunc(s.Original.Inputs, IsTable)
}

type script struct {
	*Plan
	text strings.Builder
}

func (s *script) line(format string, args ...any) { fmt.Fprintf(&s.text, format+"\n", args...) }

// prepare makes the workspace again. Its clean-up spares jobs' outputs while
// $keep holds something to tell the user.
func (s *script) prepare() {
	if s.space.dir == nil && len(s.space.remote) == 0 {
		return
	}
	var dirs, removals []string
	for _, file := range s.space.files {
		top, _, _ := strings.Cut(strings.TrimPrefix(file.path, s.space.dir.Path+"/"), "/")
		dirs, removals = append(dirs, filepath.Dir(file.path)), append(removals, filepath.Join(s.space.dir.Path, top))
	}
	s.line("\nkeep=\nclean_up() {")
	if len(removals) > 0 {
		s.line("\trm -rf %s", shell.Quote(distinct(removals)...))
	}
	s.line("\t" + `if [ -n "$keep" ]; then` + "\n\t\t" + `printf '%%s\n' "$keep" >&2`)
	if s.space.dir == nil {
		s.line("\telse")
	} else {
		s.line("\t\trmdir %s 2>/dev/null || :\n\telse", shell.Quote(s.space.dir.Path))
		s.line("\t\trm -rf %s", shell.Quote(s.space.dir.Path))
	}
	for _, dir := range s.space.remote {
		if path, local := localPath(dir); local {
			s.line("\t\trm -rf %s", shell.Quote(path))
		} else {
			s.line("\t\t%s -rm -r -f -skipTrash %s >/dev/null", hadoopFS, shell.Quote(input.Escape(dir)))
		}
	}
	s.line("\tfi\n}")
	if s.space.dir != nil {
		s.line("mkdir -m 700 %s", shell.Quote(s.space.dir.Path))
	}
	s.line("trap clean_up EXIT\ntrap 'exit 130' HUP INT TERM")
	if !isLocal(s.space.work) {
		s.line("%s -D fs.permissions.umask-mode=077 -mkdir -p %s", hadoopFS, shell.Quote(s.space.work))
	}
	if len(dirs) > 0 {
		s.line("mask=$(umask)\numask 077\nmkdir -p %s", shell.Quote(distinct(dirs)...))
		for _, file := range s.space.files {
			s.file(file)
		}
		s.line(`umask "$mask"`)
	}
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func (s *script) file(file generated) {
	const end = "END_OF_FILE"
	path, text := shell.Quote(file.path), string(file.content)
	switch {
	case file.recipe != "":
		s.line("%s > %s", file.recipe, path)
	case text == "":
		s.line(": > %s", path)
	case utf8.ValidString(text) && strings.HasSuffix(text, "\n") && !strings.Contains(text, end) && !strings.Contains(text, "\x00"):
		s.line("cat > %s <<'%s'\n%s%[2]s", path, end, text)
	default:
		s.line("base64 -d > %s <<'%s'\n%s\n%[2]s", path, end, base64.StdEncoding.EncodeToString(file.content))
	}
}

func (s *script) step(ctx context.Context, i int, step *Step) error {
	s.line("")
	if len(s.Steps) > 1 {
		s.line("# Step %d of %d", i+1, len(s.Steps))
	}
	readsKept := i > 0 && s.Steps[i-1].intermediate
	if readsKept {
		s.keep("The output of step %d is kept in %s.", i, shown(s.Steps[i-1].Original.Output))
	}
	for _, job := range step.Jobs {
		if err := s.job(ctx, job); err != nil {
			return err
		}
	}
	if step.Publish != nil {
		if err := s.publish(ctx, step.Publish); err != nil {
			return err
		}
	}
	if readsKept || step.Publish != nil {
		s.line("keep=")
	}
	return nil
}

func (s *script) keep(format string, args ...any) {
	s.line("keep=%s", shell.Quote(fmt.Sprintf(format, args...)))
}

func (s *script) job(ctx context.Context, job *jobconf.Job) error {
	lines, err := s.engine.script(ctx, job)
	for _, line := range lines {
		s.line("%s", line)
	}
	return err
}

func (s *script) publish(ctx context.Context, publish *Publish) error {
	program, err := sidecar.Client{Path: s.options.Path}.Find(publish.Table.Scheme)
	if err != nil {
		return err
	}
	s.line("\n# Publish")
	condition := fmt.Sprintf("Unless the outcome is unknown (exit status %d)", sidecar.ExitUnknownOutcome)
	if publish.Description.Partial {
		condition = publish.state(false) + " If the rows are not there"
	}
	s.keep("The job's output is kept in %s. %s, publish it with:\n  %s",
		shown(publish.Dir), condition, publish.commandLine(program, publish.typed, publish.Dir))
	if publish.Job != nil {
		return s.job(ctx, publish.Job)
	}
	if _, _, parts := publish.call(publish.Dir); parts != "" {
		s.line("touch %s", shell.Quote(filepath.Join(parts, firstPart)))
	}
	s.line("%s", strings.Join(append(s.options.sidecarEnv(1), publish.commandLine(program, publish.Table, publish.Dir)), " "))
	return nil
}
