package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// results holds the latest result of each workload, by name.
type results map[string]result

type result struct {
	Size    string   `json:"size"`
	Date    string   `json:"date"`
	Machine string   `json:"machine"`
	Limit   float64  `json:"limit,omitempty"`
	Ours    figure   `json:"ours"`
	Peers   []figure `json:"peers"`
}

// A figure is the medians of one contender.
type figure struct {
	Name string  `json:"name"`
	Need float64 `json:"need,omitempty"`
	Runs int     `json:"runs"`
	// First is the time of the first run, for which the machine is least ready.
	First float64 `json:"first"`
	sample
}

func (r result) ratio(peer figure) float64 { return peer.Wall / r.Ours.Wall }

// summarize keeps the fastest variant of each peer.
func summarize(trial *Trial, entrants []*entrant, machine string) result {
	r := result{Size: trial.Size, Date: time.Now().Format(time.DateOnly), Machine: machine, Limit: trial.Limit.Seconds()}
	for i, e := range entrants {
		f := figure{Name: e.name(), Runs: len(e.samples), First: e.samples[0].Wall, sample: e.median()}
		if e.peer == nil {
			r.Ours = f
			continue
		}
		f.Need = e.peer.Need
		if e.peer != entrants[i-1].peer {
			r.Peers = append(r.Peers, f)
		} else if best := &r.Peers[len(r.Peers)-1]; f.Wall < best.Wall {
			*best = f
		}
	}
	return r
}

// misses words each target that the result does not reach.
func (r result) misses() []string {
	var misses []string
	if r.Limit > 0 && r.Ours.Wall >= r.Limit {
		misses = append(misses, fmt.Sprintf("%s, where the target is under %s", seconds(r.Ours.Wall), seconds(r.Limit)))
	}
	for _, peer := range r.Peers {
		if ratio := r.ratio(peer); ratio < peer.Need {
			misses = append(misses, fmt.Sprintf("%s the speed of %s, where the target is %.3g×", times(ratio), peer.Name, peer.Need))
		}
	}
	return misses
}

// record merges fresh results into those in dir, and writes the page and its
// chart again.
func record(dir string, fresh results) error {
	all := results{}
	data, err := os.ReadFile(filepath.Join(dir, "benchmarks.json"))
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("reading the results in %s: %w", dir, err)
	}
	kept := results{} // A workload that is gone takes its result with it.
	for _, area := range areas {
		for _, w := range area.Workloads {
			for _, source := range []results{all, fresh} {
				if r, ok := source[w.Name]; ok {
					kept[w.Name] = r
				}
			}
		}
	}
	if data, err = json.MarshalIndent(kept, "", "  "); err != nil {
		return err
	}
	sections := kept.sections()
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "benchmarks.json"), append(data, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "benchmarks.md"), []byte(page(sections)), 0o644),
		os.WriteFile(filepath.Join(dir, "benchmarks.svg"), []byte(chart(sections)), 0o644),
	)
}

// A section is an area with its results.
type section struct {
	Area
	entries    []entry
	unmeasured []string
}

type entry struct {
	Workload
	result
}

func (rs results) sections() []section {
	var sections []section
	for _, area := range areas {
		s := section{Area: area}
		for _, w := range area.Workloads {
			if r, ok := rs[w.Name]; ok {
				s.entries = append(s.entries, entry{w, r})
			} else {
				s.unmeasured = append(s.unmeasured, "`"+w.Name+"`")
			}
		}
		sections = append(sections, s)
	}
	return sections
}

func (e *Env) machine() string {
	script := `sysctl -n machdep.cpu.brand_string hw.memsize | paste -s - | awk -F '\t' '{ printf "%s, %.0f GiB", $1, $2 / 2^30 }'`
	if runtime.GOOS == "linux" {
		script = `awk -F ': +' '/^model name/ { cpu = $2 ", " } /^MemTotal/ { printf "%s%.0f GiB", cpu, $2 / 2^20 }' /proc/cpuinfo /proc/meminfo`
	}
	return fmt.Sprintf("%d cores, %s of memory, %s/%s, %s", runtime.NumCPU(), e.Shell(script), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
