package plan

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

// build plans a command line, cut at spaces, with a side-car x-io that only describes.
func build(t *testing.T, description, line string) *Plan {
	t.Helper()
	return buildWith(t, Options{}, description, line)
}

func buildWith(t *testing.T, options Options, description, line string) *Plan {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	program := "#!/bin/sh\ncase $1 in describe) echo '" + description + "' ;; splits) echo \"$2\" ;; esac\n"
	if err := os.WriteFile(filepath.Join(dir, "x-io"), []byte(program), 0o700); err != nil {
		t.Fatal(err)
	}
	job, err := jobconf.Parse(strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	options.Path = []string{dir}
	p, err := Build(t.Context(), []*jobconf.Job{job}, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func TestAPlainJobIsLeftAlone(t *testing.T) {
	const line = "-input a,b -output out -mapper m -reducer r"
	p := build(t, "{}", line)
	if got := strings.Join(p.Steps[0].Jobs[0].Args(), " "); got != line || p.space.dir != nil {
		t.Errorf("got %q and the directory %v", got, p.space.dir)
	}
}

func TestRowsForATablePassThroughNoExtraProcessOrShuffle(t *testing.T) {
	for line, reducers := range map[string]int{"-mapper m": 0, "-mapper m -numReduceTasks 3": 0, "-mapper m -reducer r": 1} {
		step := build(t, `{"parallel":true}`, "-input in -output x:///t "+line).Steps[0]
		job := step.Jobs[0]
		if job.Reducers() != reducers || len(job.Files) > 0 || step.Publish.Trim > 0 || step.Publish.Job != nil {
			t.Errorf("%s became %v, published by %+v", line, job.Args(), step.Publish)
		}
	}
}

func TestPinnedOptionsReachTasksAndThePublish(t *testing.T) {
	p := build(t, `{"staged":true,"options":{"timestamp":"7"}}`, "-input x:///from -output x:///to -mapper m")
	script, err := p.Script(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"read 'x:///from?timestamp=7'", "stage 'x:///to?timestamp=7'", "commit 'x:///to?timestamp=7'"} {
		if !strings.Contains(script, want) {
			t.Errorf("no %s in:\n%s", want, script)
		}
	}
}

func TestSidecarsGetAShareOfTheMemory(t *testing.T) {
	p := buildWith(t, Options{Memory: 8 << 20, Parallel: 2}, `{"staged":true}`, "-input in -output x:///t")
	script, err := p.Script(t.Context())
	for _, want := range []string{"-cmdenv RIFFLE_MEMORY=1048576", "\nRIFFLE_MEMORY=2097152 /"} {
		if err != nil || !strings.Contains(script, want) {
			t.Errorf("%v, or no %q in:\n%s", err, want, script)
		}
	}
}

// Under Hadoop a bare name is on the default file system, and to a side-car it is local.
func TestCommitGetsAQualifiedDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	p := buildWith(t, Options{Cluster: true}, `{"staged":true,"stagingDir":"kept","keepStaged":true}`, "-input in -output x:///t")
	step := p.Steps[0]
	if dir := step.Publish.Dir; !strings.HasPrefix(dir, "file:/") || !strings.HasSuffix(dir, "/kept") || step.Jobs[0].Output != dir {
		t.Errorf("the job writes %s, and %s is committed", step.Jobs[0].Output, dir)
	}
}

func TestThePasswordIsOnlyInAPrivateFile(t *testing.T) {
	p := build(t, "{}", "-input x://u:secret@h/from -output x://u:secret@h/to")
	holders := 0
	for _, file := range p.space.files {
		content, err := os.ReadFile(file.path)
		info, statErr := os.Stat(file.path)
		if err != nil || statErr != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("%s: %v, %v, %v", file.path, info, err, statErr)
		}
		holders += strings.Count(string(content), "secret")
	}
	if args := strings.Join(p.Steps[0].Jobs[0].Args(), " "); holders != 1 || strings.Contains(args, "secret") {
		t.Errorf("%d files hold the password, and the job is %s", holders, args)
	}
}

func TestAScriptRemakesAnyFile(t *testing.T) {
	for _, content := range []string{"", "text $HOME `id`\n", "no newline", "END_OF_FILE\n", "SEQ\x06\x00\xff\n"} {
		path := filepath.Join(t.TempDir(), "it's")
		var s script
		s.file(generated{path: path, content: []byte(content)})
		if out, err := exec.Command("sh", "-ec", s.text.String()).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if got, err := os.ReadFile(path); string(got) != content || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, content)
		}
	}
}
