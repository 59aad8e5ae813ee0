//go:build services

package hbase

import (
	"bufio"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// The faults of a bulk load that need a private cluster are here, to share it.
// The others are in e2e/bulkload and internal/bulkload.

// startLoad starts a commit, and returns its output once a region has adopted a file.
func startLoad(t *testing.T, commit *exec.Cmd) *bufio.Scanner {
	t.Helper()
	commit.Env = append(commit.Env, "RIFFLE_PROGRESS=1")
	progress, err := commit.StdoutPipe()
	if err != nil || commit.Start() != nil {
		t.Fatal("cannot start the load")
	}
	lines, begun := bufio.NewScanner(progress), regexp.MustCompile(`"phase":"load".*"done":[1-9]`)
	for lines.Scan() && !begun.Match(lines.Bytes()) {
		continue
	}
	return lines
}

// testBulkServerKilled kills a server that is adopting files. It leaves both
// servers running.
func testBulkServerKilled(t *testing.T, cluster *testenv.Cluster) {
	table := hbasepeer.Create(t, cluster.HBase, "bulk", "f,VERSIONS=5", rowKey(250), rowKey(500), rowKey(750))
	url, dir, rows := table.URL("columns=f:a&mode=bulk"), t.TempDir(), numberedRows(1000, 10)
	// A region adopts its files one by one, so thirty keep it busy.
	stage := script(t, `rows=$(cat); for i in $(seq 0 29); do echo "$rows" | awk "NR % 30 == $i" | hbase-io stage "$1" "$2"; done`, url, dir)
	stage.Stdin = strings.NewReader(rows)
	stage.succeeds()
	servers := make(map[string]bool)
	for _, region := range table.Regions() {
		servers[region.Server] = true
	}
	if len(servers) != 2 {
		t.Fatalf("the table is on %v, so the kill might miss it", servers)
	}
	commit := script(t, `exec hbase-io commit "$1" "$2" 2>&1`, url, dir)
	output := startLoad(t, commit.Cmd)
	// The pause keeps the load from ending first.
	if err := commit.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	if loaded := strings.Count(read(t, table.URL("columns=f:a")), "\n"); loaded == 1000 {
		t.Error("the load ended before the server could be killed")
	} else {
		t.Logf("%d rows were loaded before the kill", loaded)
	}
	cluster.KillRegionServer(t, 2)
	if err := commit.Process.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	var last string
	for output.Scan() {
		last = output.Text()
	}
	if err := commit.Wait(); err != nil {
		t.Fatalf("%v: %s", err, last)
	}
	expectRows(t, table, rows)
	cluster.StartRegionServer(t, 2)
}

// testBulkManyRegions adds a column to the table of testManyRegions. The first
// load is killed when it has begun.
func testBulkManyRegions(t *testing.T, cluster *testenv.Cluster) {
	testenv.Bin(t, "bulk-prep")
	url, dir := cluster.HBase+"/many?columns=f:b&mode=bulk", t.TempDir()+"/hfiles"
	prepare := job(t, `ulimit -n 256; cat >rows.tsv
		riffle run -quiet -input rows.tsv -output "$1&hfiles=$2&load=false" -mapper bulk-prep-mapper -reducer bulk-prep-reducer
		ls "$2"/f | grep -c .`, url, dir)
	prepare.Stdin = strings.NewReader(numberedRows(5000, 1))
	expectText(t, prepare.succeeds(), "500\n")

	const load = `ulimit -n 256; exec hbase-io commit "$1" "$2" 2>&1`
	interrupted := script(t, load, url, dir)
	startLoad(t, interrupted.Cmd)
	if err := interrupted.Process.Kill(); err != nil || interrupted.Wait() == nil {
		t.Fatal("the load ended before it could be killed")
	}

	script(t, load, url, dir).succeeds()
	if count, err := hbasepeer.Do(cluster.HBase, "count", "many"); err != nil || count[0][0] != "5000" || count[0][1] != "10000" {
		t.Errorf("the Java client counts %v rows and cells (%v), want 5000 and 10000", count, err)
	}
}
