package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/scratch"
)

// bench goes on after a workload fails, and fails at the end. A missed target
// is a result like any other.
func bench(ctx context.Context, o *options, names []string) error {
	workloads, err := choose(names)
	switch {
	case err != nil:
		return err
	case o.list:
		list()
		return nil
	case o.runs <= 0:
		return record(cmp.Or(o.out, "docs"), nil)
	}
	without, err := regexp.Compile("(?i)" + cmp.Or(o.without, "^$"))
	if err != nil {
		return fmt.Errorf("-without: %w", err)
	}
	work, err := o.setUp()
	if err != nil {
		return err
	}
	defer func() { _ = work.Remove() }() // The next run sweeps up what is left.

	var failed []string
	for _, w := range workloads {
		e := &Env{ctx: ctx, options: o}
		if e.do(w, without); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if e.err != nil {
			log.Printf("  FAILED: %v", e.err)
			failed = append(failed, w.Name)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("these workloads failed: %s", strings.Join(failed, " "))
	}
	return nil
}

func choose(patterns []string) ([]Workload, error) {
	var chosen []Workload
	unused := slices.Clone(patterns)
	for _, area := range areas {
		for _, w := range area.Workloads {
			matches := func(pattern string) bool {
				ok, _ := path.Match(pattern, w.Name) // A malformed pattern matches nothing.
				return ok || pattern == area.Name
			}
			if len(patterns) == 0 || slices.ContainsFunc(patterns, matches) {
				chosen = append(chosen, w)
			}
			unused = slices.DeleteFunc(unused, matches)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no area or workload is called %s; see -list", unused[0])
	}
	return chosen, nil
}

func list() {
	for _, area := range areas {
		fmt.Printf("%s: %s\n", area.Name, area.Title)
		for _, w := range area.Workloads {
			fmt.Printf("  %-24s %s\n", w.Name, w.Title)
		}
	}
}

// setUp makes the directories, and the environment that scripts inherit.
func (o *options) setUp() (*scratch.Dir, error) {
	root, rootErr := os.Getwd()
	bin, binErr := filepath.Abs(o.bin)
	cache, cacheErr := os.UserCacheDir()
	o.cache = filepath.Join(cache, "riffle", "bench")
	if err := errors.Join(rootErr, binErr, cacheErr, os.MkdirAll(o.cache, 0o700),
		os.Setenv("ROOT", root), os.Setenv("PATH", bin+":"+os.Getenv("PATH"))); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(filepath.Join(bin, "riffle")); err != nil {
		return nil, fmt.Errorf("%w; run make build first", err)
	}
	// Scripts and Hadoop's options name the data without quotes.
	if !regexp.MustCompile(`^[\w./+@-]+$`).MatchString(o.cache) {
		return nil, fmt.Errorf("the path of the cache, %q, has spaces or punctuation; set XDG_CACHE_HOME to a plain one", o.cache)
	}
	work, err := scratch.New(o.cache, "work-")
	if err == nil {
		o.work = work.Path
	}
	return work, err
}

func (e *Env) do(w Workload, without *regexp.Regexp) {
	log.Printf("%s: %s", w.Name, w.Title)
	trial := w.Prepare(e)
	entrants := slices.DeleteFunc(trial.entrants(), func(c *entrant) bool { return c.peer != nil && without.MatchString(c.name()) })
	if e.options.print {
		e.printCommands(&trial, entrants)
		return
	}
	e.race(&trial, entrants)
	cleaner := Env{ctx: context.WithoutCancel(e.ctx), options: e.options, exports: e.exports}
	cleaner.Shell(trial.Cleanup)
	e.Fail(cleaner.err)
	machine := e.machine()
	if e.err != nil {
		return
	}
	r := summarize(&trial, entrants, machine)
	for _, peer := range r.Peers {
		log.Printf("  = %s the speed of %s: %s against %s", times(r.ratio(peer)), peer.Name, seconds(r.Ours.Wall), seconds(peer.Wall))
	}
	for _, miss := range r.misses() {
		log.Printf("  MISSED: %s", miss)
	}
	if e.options.out != "" {
		e.Fail(record(e.options.out, results{w.Name: r}))
	}
}

func (e *Env) printCommands(trial *Trial, entrants []*entrant) {
	if e.err != nil {
		return
	}
	fmt.Printf("# %s. Run each in an empty directory, with %s on PATH.\n%s", trial.Size, e.options.bin, e.exports)
	for _, c := range entrants {
		fmt.Printf("# %s\n%s\n", c.name(), strings.TrimSpace(c.Setup+"\n"+c.Run))
	}
	if trial.Cleanup != "" {
		fmt.Printf("# Afterwards\n%s\n", trial.Cleanup)
	}
}
