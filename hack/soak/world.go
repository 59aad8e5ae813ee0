package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A world is what the soak makes, here and on the servers, and removes again.
type world struct {
	options
	name     string // of its databases, tables and directories
	dir      string
	sites    []*site
	cleanups []func() error
}

// A site belongs to one worker, whose faults therefore hit no other's run.
type site struct {
	*world
	name    string
	dir     string
	disk    string // holds TMPDIR and the local output
	mounted bool   // disk is a tmpfs of its own
	proxy   *proxy
	sources []source
	targets []target
	spans   map[string]span // by source and target
}

// A source is a store that holds the input.
type source struct {
	name, url     string
	remote, table bool
}

// A target is a store that takes the output.
type target struct {
	name          string
	remote, table bool
	// piecemeal says that a failed publish may leave some of the rows.
	piecemeal bool
	// requests are text from those that publish, whose replies are worth losing.
	requests []string
	modes    []mode
	// reset makes it hold the rows, unless its modes do with what is there.
	reset func(context.Context, rows) error
	read  func(context.Context) (rows, error)
	// strays lists what stands beside it and should not.
	strays func() ([]string, error)
}

// A mode is one way to write to a target.
type mode struct {
	args     []string
	old      rows // what the target holds at first
	replaces bool
}

// Old rows: one that no job writes, and with it one that every job does.
var (
	bystander = rows{"other\told"}
	rivals    = rows{rowKey(0) + "\told", bystander[0]}
)

func (w *world) atClose(cleanup func() error) { w.cleanups = append(w.cleanups, cleanup) }

func (w *world) close() (err error) {
	for _, cleanup := range slices.Backward(w.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

func (w *world) open(ctx context.Context) (err error) {
	w.name = "soak_" + strings.ToLower(rand.Text()[:8])
	if w.dir, err = os.MkdirTemp("", "riffle-soak-"); err != nil {
		return err
	}
	w.atClose(func() error { return os.RemoveAll(w.dir) })
	if err := os.WriteFile(w.script(), taskScript, 0o700); err != nil {
		return err
	}
	for i := range w.workers {
		s := &site{world: w, name: fmt.Sprintf("%s_%d", w.name, i), proxy: newProxy(), spans: map[string]span{}}
		w.atClose(s.proxy.close)
		for _, add := range []func(context.Context) error{s.addDisk, s.addFiles, s.addHDFS, s.addMySQL, s.addHBase} {
			if err := add(ctx); err != nil {
				return err
			}
		}
		w.sites = append(w.sites, s)
	}
	return nil
}

func (w *world) script() string { return filepath.Join(w.dir, "task.sh") }

func (s *site) tempDir() string { return filepath.Join(s.disk, "tmp") }

func (s *site) addDisk(ctx context.Context) error {
	s.dir = filepath.Join(s.world.dir, s.name)
	s.disk = filepath.Join(s.dir, "disk")
	if err := os.MkdirAll(s.disk, 0o700); err != nil {
		return err
	}
	size := fmt.Sprintf("size=%d,mode=700", diskSize)
	if s.mounted = s.tmpfs && exec.CommandContext(ctx, "mount", "-t", "tmpfs", "-o", size, "soak", s.disk).Run() == nil; s.mounted {
		s.atClose(exec.Command("umount", "--lazy", s.disk).Run)
	}
	return os.Mkdir(s.tempDir(), 0o700)
}

// service returns a server's URL from the environment, without its scheme.
func service(variable, scheme string) (string, error) {
	address, ok := strings.CutPrefix(os.Getenv(variable), scheme+"://")
	if !ok {
		return "", fmt.Errorf(`%s is not set; run: hack/services up && eval "$(hack/services env)"`, variable)
	}
	return address, nil
}
