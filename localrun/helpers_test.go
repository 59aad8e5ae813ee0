package localrun_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/riffle-mr/riffle/localrun"
)

// enter makes a working directory with the given files, and a TMPDIR that must end up empty.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	temporary := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", temporary)
	t.Cleanup(func() {
		if left := names(t, temporary); len(left) > 0 {
			t.Errorf("left in TMPDIR: %q", left)
		}
	})
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func run(t *testing.T, options localrun.Options, args ...string) (*localrun.Result, error) {
	t.Helper()
	job, err := localrun.Parse(append(args, "-input", "in", "-output", "out"))
	if err != nil {
		t.Fatal(err)
	}
	return localrun.Run(t.Context(), job, options)
}

func mustRun(t *testing.T, options localrun.Options, args ...string) *localrun.Result {
	t.Helper()
	result, err := run(t, options, args...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func names(t *testing.T, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}
