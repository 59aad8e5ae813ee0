// Package testenv gives tests the project's executables, the addresses of the
// servers that hack/services runs, and a way to break a connection to one.
package testenv

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// pairedJobs each run under the names JOB-mapper and JOB-reducer too.
var pairedJobs = []string{"selfjoin", "city-count", "bulk-prep"}

// The environment from before any test changed it.
var (
	startEnvironment    = os.Environ()
	cacheDir, errNoHome = os.UserCacheDir()
)

var builds sync.Map // from a list of packages to the function that builds it once

// Root returns the top directory of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Bin returns a directory with up-to-date executables, laid out as by `make
// build`: those of the named directories of cmd, or else all. Test processes
// share it, so a test must not write there.
func Bin(t testing.TB, commands ...string) string {
	t.Helper()
	packages := []string{"./cmd/..."}
	if len(commands) > 0 {
		packages = nil
		for _, command := range commands {
			packages = append(packages, "./cmd/"+command)
		}
	}
	once, _ := builds.LoadOrStore(strings.Join(packages, " "), sync.OnceValues(func() (string, error) { return build(packages) }))
	dir, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func build(packages []string) (string, error) {
	dir := filepath.Join(cacheDir, "riffle", fmt.Sprintf("bin-%08x", crc32.ChecksumIEEE([]byte(Root()))))
	if err := errors.Join(errNoHome, os.MkdirAll(dir, 0o755), dependOnSources()); err != nil {
		return "", err
	}
	lock, err := lockFile(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()

	// Without the VCS stamp, an executable whose sources are unchanged is not linked again.
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-o", dir + "/"}, packages...)...)
	cmd.Dir, cmd.Env = Root(), append([]string{"CGO_ENABLED=0"}, startEnvironment...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	for _, job := range pairedJobs {
		for _, role := range []string{"-mapper", "-reducer"} {
			if err := os.Symlink(job, filepath.Join(dir, job+role)); err != nil && !errors.Is(err, fs.ErrExist) {
				return "", err
			}
		}
	}
	return dir, nil
}

// dependOnSources looks at every Go file. That is how `go test` learns that a
// cached result is stale when code that the test does not import has changed.
func dependOnSources() error {
	return filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") {
			_, _ = os.Stat(path)
		}
		return nil
	})
}

// lockFile waits until no other process holds path. Closing the file releases it.
func lockFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
