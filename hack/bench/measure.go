package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/riffle-mr/riffle/internal/lines"
)

// A sample is one run, or the medians of several. Times are in seconds.
type sample struct {
	Wall      float64 `json:"wall"`
	CPU       float64 `json:"cpu"`
	PeakBytes float64 `json:"peakBytes"`
	ServerCPU float64 `json:"serverCPU,omitempty"`
}

// race runs each entrant several times in a row, and checks its last output.
// Taking turns would time the machine instead: a virtual one gives freed memory
// back to its host within seconds, and is slow to get it again.
func (e *Env) race(trial *Trial, entrants []*entrant) {
	var ours digest
	for _, c := range entrants {
		for done := false; !done && e.err == nil; {
			e.inTempDir(func(dir string) error {
				if err := e.measure(dir, c, trial.Server); err != nil {
					return err
				}
				runs := len(c.samples)
				if done = runs == e.options.runs || c.median().Wall*float64(runs+1) > e.options.cap.Seconds(); !done {
					return nil
				}
				got, err := e.digest(dir, c.Result, trial.SortedBy)
				if c.peer == nil {
					ours = got
				}
				if err != nil {
					return err
				}
				return got.compare(ours, c.name())
			})
		}
	}
}

func (e *Env) measure(dir string, c *entrant, server bool) error {
	if _, err := e.run(dir, c.Setup, nil); err != nil {
		return err
	}
	// Linux starts a child's peak memory at its parent's, so ours is reset.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	syscall.Sync() // Nobody should pay for what the run before left to write or discard.
	busy, start := machineCPU(), time.Now()
	state, err := e.run(dir, c.Run, nil)
	if err != nil {
		return err
	}
	s := sample{Wall: time.Since(start).Seconds(), CPU: (state.UserTime() + state.SystemTime()).Seconds()}
	others := max(machineCPU()-busy-s.CPU, 0)
	if server {
		s.ServerCPU = others
	}
	s.PeakBytes = float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		s.PeakBytes *= 1024
	}
	c.samples = append(c.samples, s)
	log.Printf("  %-44s %8.3f s  %8.2f s CPU  %6.0f MiB  %6.2f s CPU elsewhere", c.name(), s.Wall, s.CPU, s.PeakBytes/(1<<20), others)
	return nil
}

// machineCPU returns the seconds that all processors have been busy, or 0 on a
// system without /proc.
func machineCPU() float64 {
	stat, _ := os.ReadFile("/proc/stat")
	var user, nice, system, idle, waiting, irq, softIRQ float64
	if _, err := fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &irq, &softIRQ); err != nil {
		return 0
	}
	const ticksPerSecond = 100
	return (user + nice + system + irq + softIRQ) / ticksPerSecond
}

func (e *entrant) median() sample {
	of := func(field func(sample) float64) float64 {
		var values []float64
		for _, s := range e.samples {
			values = append(values, field(s))
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	if len(e.samples) == 0 {
		return sample{}
	}
	return sample{
		Wall:      of(func(s sample) float64 { return s.Wall }),
		CPU:       of(func(s sample) float64 { return s.CPU }),
		PeakBytes: of(func(s sample) float64 { return s.PeakBytes }),
		ServerCPU: of(func(s sample) float64 { return s.ServerCPU }),
	}
}

// A digest stands for an output, so that gigabytes compare without a sort.
type digest struct {
	lines   int64
	content uint64 // of the lines, in any order
	order   uint64 // of one field's sequence
}

var digestSeed = maphash.MakeSeed()

func (e *Env) digest(dir, script string, sortedBy int) (digest, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return digest{}, err
	}
	done := make(chan error)
	go func() {
		_, err := e.run(dir, script, w)
		done <- errors.Join(err, w.Close())
	}()
	d, err := digestOf(r, sortedBy)
	return d, errors.Join(err, r.Close(), <-done)
}

func digestOf(r io.Reader, sortedBy int) (digest, error) {
	var d digest
	in := lines.NewReader(r, lines.LF)
	for in.Next() {
		// A part file has a tab after a key with no value.
		line := bytes.TrimSuffix(in.Line(), []byte("\t"))
		d.lines++
		d.content += maphash.Bytes(digestSeed, line)
		if sortedBy > 0 {
			var field []byte
			for range sortedBy {
				field, line, _ = bytes.Cut(line, []byte("\t"))
			}
			d.order = d.order*0x100000001b3 + maphash.Bytes(digestSeed, field)
		}
	}
	return d, in.Err()
}

func (d digest) compare(ours digest, name string) error {
	switch {
	case d.lines == 0:
		return fmt.Errorf("%s produced nothing", name)
	case d.lines != ours.lines || d.content != ours.content:
		return fmt.Errorf("the %d lines of %s differ from the %d of Riffle", d.lines, name, ours.lines)
	case d.order != ours.order:
		return fmt.Errorf("%s has the same lines as Riffle, in another order", name)
	}
	return nil
}
