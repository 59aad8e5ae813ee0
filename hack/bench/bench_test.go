package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestRaceComparesOutputs(t *testing.T) {
	for peer, want := range map[string]string{
		`printf 'a\t2\na\t1\nb\t\n'`: "",
		`printf 'b\na\t1\na\t2\n'`:   "another order",
		`printf 'a\t1\na\t1\nb\n'`:   "differ",
		"true":                       "produced nothing",
		"false | cat":                "exit status 1",
	} {
		e := &Env{ctx: t.Context(), options: &options{runs: 2, cap: time.Hour, work: t.TempDir()}}
		trial := Trial{
			Result: "cat out", SortedBy: 1,
			Ours:  Contender{Run: `printf 'a\t1\na\t2\nb\n' >out`},
			Peers: []Peer{{Name: "peer", Variants: []Contender{{Run: peer + " >out"}}}},
		}
		entrants := trial.entrants()
		e.race(&trial, entrants)
		if want == "" && (e.err != nil || len(entrants[0].samples) != 2 || len(entrants[1].samples) != 2) {
			t.Errorf("%s: %v, after %d and %d runs", peer, e.err, len(entrants[0].samples), len(entrants[1].samples))
		} else if want != "" && (e.err == nil || !strings.Contains(e.err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", peer, e.err, want)
		}
	}
}

func TestRecordMergesAndShowsMisses(t *testing.T) {
	trial := Trial{Limit: time.Second, Peers: []Peer{{Name: "a|<b>", Need: 4, Variants: []Contender{{Variant: "slow"}, {Variant: "fast"}}}}}
	entrants := trial.entrants()
	for i, walls := range [][]float64{{9, 2, 1}, {20}, {7.9, 8.08}} {
		for _, wall := range walls {
			entrants[i].samples = append(entrants[i].samples, sample{Wall: wall})
		}
	}
	dir := t.TempDir()
	for _, name := range []string{"sort", "gzip"} {
		if err := record(dir, results{name: summarize(&trial, entrants, "a machine")}); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(filepath.Join(dir, "benchmarks.md"))
	for _, want := range []string{`| a\|<b> (fast) | 7.99 s | 7.90 s`, "**3.9×** | 4×, **missed**", "2.00 s, where the target is under 1.00 s"} {
		if strings.Count(string(text), want) != 2 {
			t.Errorf("the page should have %q for both workloads:\n%s", want, text)
		}
	}
	svg, _ := os.ReadFile(filepath.Join(dir, "benchmarks.svg"))
	if err := xml.Unmarshal(svg, new(struct{})); err != nil {
		t.Errorf("the chart is not well formed: %v", err)
	}
}

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, area := range areas {
		for _, w := range area.Workloads {
			if seen[w.Name] {
				t.Errorf("two workloads are called %s", w.Name)
			}
			seen[w.Name] = true
		}
	}
}

func TestShuffledIsAPermutation(t *testing.T) {
	for _, n := range []int{1, 2, 3, 64, 1000} {
		seen := map[int]bool{}
		for i := range n {
			if place := shuffled(i, n); place < n {
				seen[place] = true
			}
		}
		if len(seen) != n {
			t.Errorf("%d numbers have %d places", n, len(seen))
		}
	}
}
