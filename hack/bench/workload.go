package main

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// An Area is a group of workloads, and a section of the generated page. Each
// area has a file of its own, which calls register from init.
type Area struct {
	Name      string // selects it on the command line
	Title     string
	Note      string // Markdown: who the peers are, and how they are tuned
	Workloads []Workload
}

// A Workload is one piece of work that Riffle and its peers all do.
type Workload struct {
	Name  string // unique; selects it on the command line
	Title string
	// Prepare makes the data and says what to run. It is not timed.
	Prepare func(e *Env) Trial
}

// A Trial is a workload that is ready to run. Its scripts are for bash, with
// -e and pipefail. Every run starts in a new empty directory, which is shared
// by its Setup, Run and Result.
type Trial struct {
	Size string // of the input, as e.Size words it

	// Setup runs before every run of every contender.
	Setup string
	// Result prints what a contender produced. It runs once for each, and all
	// must print the same lines, at least one, in any order.
	Result string
	// SortedBy, if not 0, is a field (from 1) whose order must be the same too.
	SortedBy int
	// Cleanup runs once at the end, even after a failure.
	Cleanup string

	Ours  Contender
	Peers []Peer
	// Limit, if set, is the time that Ours must stay under.
	Limit time.Duration
	// Server asks for the share of the CPU time that servers took.
	Server bool
}

// A Contender is one way to do the work. Only Run is timed.
type Contender struct {
	Variant string // tells apart the settings of one peer
	Setup   string // runs after the trial's
	Run     string
	Result  string // replaces the trial's
}

// A Peer is another tool. The fastest of its variants counts.
type Peer struct {
	Name string
	// Need is the least that its time divided by ours may be; 0 only reports it.
	Need     float64
	Variants []Contender
}

var areas []Area

func register(area Area) {
	areas = append(areas, area)
	// The engine comes first, and the rest in the order of their files.
	rank := func(a Area) int { return -slices.Index([]string{"shapes", "hadoop", "local"}, a.Name) }
	slices.SortStableFunc(areas, func(a, b Area) int { return cmp.Compare(rank(a), rank(b)) })
}

// entrant is a contender with the scripts that it inherits from its trial.
type entrant struct {
	Contender
	peer    *Peer // nil for ours
	samples []sample
}

func (t *Trial) entrants() []*entrant {
	var all []*entrant
	add := func(c Contender, peer *Peer) {
		c.Setup, c.Result = strings.TrimSpace(t.Setup+"\n"+c.Setup), cmp.Or(c.Result, t.Result)
		all = append(all, &entrant{Contender: c, peer: peer})
	}
	add(t.Ours, nil)
	for i := range t.Peers {
		for _, variant := range t.Peers[i].Variants {
			add(variant, &t.Peers[i])
		}
	}
	return all
}

func (e *entrant) name() string {
	if e.peer == nil {
		return withVariant("Riffle", e.Variant)
	}
	return withVariant(e.peer.Name, e.Variant)
}

func withVariant(name, variant string) string {
	if variant == "" {
		return name
	}
	return name + " (" + variant + ")"
}
