package plan

import (
	"fmt"
	"os"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
)

func TestReplayOfAClusterTaskFindsItsProgramAndInput(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.WriteFile("map.sh", []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	job, err := jobconf.Parse([]string{"-fs", "file:///", "-input", "/logs", "-output", "/out", "-mapper", "./map.sh"})
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Cluster: true}
	p := &Plan{Steps: []*Step{{Original: job}}, options: options, engine: newEngine(options)}
	failure := &status.TaskError{Task: "map 1"}
	p.offerReplay(t.Context(), 0, "", failure)
	want := fmt.Sprintf("riffle run -replay 'map 1' -D fs.defaultFS=file:/// -D mapreduce.job.maps=2 "+
		"-files %s/map.sh -input file:/logs -mapper map.sh", dir)
	if failure.Replay != want {
		t.Errorf("got  %s\nwant %s", failure.Replay, want)
	}
}
