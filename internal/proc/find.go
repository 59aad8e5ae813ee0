package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Find returns the absolute path of a program. Like Hadoop's PipeMapRed, it
// looks in the working directory dir first; then in the directories of extra;
// then on PATH. The error of a missing program wraps [exec.ErrNotFound].
func Find(name, dir string, extra ...string) (string, error) {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates[0] = filepath.Join(dir, name)
	}
	bare := !strings.Contains(name, "/")
	if bare {
		for _, other := range extra {
			candidates = append(candidates, filepath.Join(other, name))
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return filepath.Abs(path)
		}
	}
	if bare {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: %w", name, exec.ErrNotFound)
}
