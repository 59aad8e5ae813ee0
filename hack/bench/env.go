package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
)

// An Env is what a workload prepares itself with. It remembers the first
// failure and does nothing after it, so Prepare reads from top to bottom.
//
// Scripts have Riffle's executables on PATH, the checkout in $ROOT, and a
// directory that is deleted after the run in $TMPDIR.
type Env struct {
	ctx     context.Context
	options *options
	exports string // shell lines that every script starts with
	err     error
}

// Fail stops the workload if err is not nil.
func (e *Env) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Rows returns a full-size count times -scale.
func (e *Env) Rows(full int) int { return max(int(float64(full)*e.options.scale), 1) }

// Size words the size of an input: its rows and, if a file is given, its bytes.
func (e *Env) Size(rows int, file string) string {
	size := humanize.Comma(int64(rows)) + " rows"
	if info, err := os.Stat(file); err == nil && !info.IsDir() {
		size += ", " + humanize.Bytes(uint64(info.Size()))
	}
	return size
}

// A Generator appends row i, without its line end, to dst.
type Generator func(dst []byte, i int, random *rand.Rand) []byte

// Data returns the path of a file of rows, which is the same on every machine.
// It is cached by name and count: rename it when the generator changes.
func (e *Env) Data(name string, rows int, generate Generator) string {
	path := e.cached(fmt.Sprintf("%s-%d.txt", name, rows), func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		w, random := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(1, 2))
		for i := 0; i < rows && err == nil; i++ {
			_, err = w.Write(append(generate(w.AvailableBuffer(), i, random), '\n'))
		}
		return errors.Join(err, w.Flush(), file.Sync(), file.Close())
	})
	// Otherwise whoever runs first would pay for filling the page cache.
	e.Shell("cat " + path + " >/dev/null")
	return path
}

// Made returns the path of a cached file or directory. If there is none by that
// name yet, script creates it as $OUT.
func (e *Env) Made(name, script string) string {
	return e.cached(name, func(path string) error {
		e.Shell("OUT=" + path + "\n" + script)
		return e.err
	})
}

func (e *Env) cached(name string, create func(path string) error) string {
	path := filepath.Join(e.options.cache, name)
	if _, err := os.Stat(path); err == nil || e.err != nil {
		return path
	}
	e.inTempDir(func(dir string) error {
		partial := filepath.Join(dir, name)
		if err := create(partial); err != nil {
			return err
		}
		return os.Rename(partial, path)
	})
	return path
}

// Services starts services by their names in hack/services, and gives every
// later script of the workload their variables and launchers.
func (e *Env) Services(names ...string) {
	e.exports += e.Shell(`"$ROOT"/hack/services up `+strings.Join(names, " ")+` >&2; "$ROOT"/hack/services env`) + "\n"
}

// Shell runs a script, untimed, and returns its output without surrounding space.
func (e *Env) Shell(script string) string {
	var output strings.Builder
	e.inTempDir(func(dir string) error {
		_, err := e.run(dir, script, &output)
		return err
	})
	return strings.TrimSpace(output.String())
}

// inTempDir works beside the cache, since /tmp may be memory or another disk.
func (e *Env) inTempDir(work func(dir string) error) {
	if e.err != nil {
		return
	}
	dir, err := os.MkdirTemp(e.options.work, "")
	if err == nil {
		err = errors.Join(work(dir), os.RemoveAll(dir))
	}
	e.Fail(err)
}

// run starts bash itself, rather than through package proc, for the resource
// usage of the ended process.
func (e *Env) run(dir, script string, stdout io.Writer) (*os.ProcessState, error) {
	cmd := exec.CommandContext(e.ctx, "bash", "-e", "-o", "pipefail", "-c", e.exports+script)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, &stderr
	cmd.Env = append(cmd.Environ(), "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", script, err, stderr.Bytes()[max(stderr.Len()-3000, 0):])
	}
	return cmd.ProcessState, nil
}

// quote makes text one word of a script.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
