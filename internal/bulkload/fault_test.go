//go:build services

package bulkload

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// A tripwire is a file system that causes a fault at the worst moment: a file's
// URI is asked for when its region has been chosen and the request is about to go.
type tripwire struct {
	storage.FS
	fault func()
}

func (w tripwire) URI(path string) string {
	w.fault()
	return w.FS.URI(path)
}

const faultRows = 300

// stageForFault makes a table of two regions, and stages rows for it in dir.
func stageForFault(t *testing.T, dir string) (*hbasepeer.Table, []*file) {
	t.Helper()
	table := hbasepeer.Create(t, testenv.HBase(t), "bulk", "f,VERSIONS=5 g,VERSIONS=5", "row0000000100")
	t.Cleanup(func() {
		fs, path, err := storage.Resolve(context.Background(), dir)
		if err != nil || fs.RemoveAll(path) != nil {
			t.Errorf("%s is left behind", dir)
		}
	})
	rows := sidecar.NewRows("input", strings.NewReader(numberedLines(faultRows, 2)))
	if err := newTestStore().Stage(t.Context(), parseRaw(t, table.URL("columns=f:q,g:q")), rows, dir); err != nil {
		t.Fatal(err)
	}
	return table, examined(t, dir)
}

func onHDFS(t *testing.T) string { return testenv.HDFS(t) + "/tmp/" + testenv.Unique("bulkload") }

// loadAndCheck loads the files, and checks that the table has each cell once
// and that the directory is whole.
func loadAndCheck(t *testing.T, table *hbasepeer.Table, dir string, files []*file, route func(string) string) *loader {
	t.Helper()
	u, err := newTestStore().parseURL(parseRaw(t, table.URL("")))
	if err != nil {
		t.Fatal(err)
	}
	u.Cluster.Route = route
	l := &loader{pending: files}
	defer l.release()
	if l.table, err = u.Open(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer l.table.Close()
	if err := l.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	cells := table.Dump("versions")
	for i, cell := range cells {
		if want := fmt.Sprintf("row%010d %c:q", i/2, "fg"[i%2]); cell.Row+" "+cell.Column != want {
			t.Fatalf("cell %d is %v, want %s", i, cell, want)
		}
	}
	if kept := totalCells(examined(t, dir)); len(cells) != 2*faultRows || kept != 2*faultRows {
		t.Errorf("the table has %d cells and the directory %d, want %d", len(cells), kept, 2*faultRows)
	}
	return l
}

func TestARegionChangesDuringTheLoad(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		verb, row string
		rewritten int64
	}{
		"split": {"split", "row0000000200", 2},
		"move":  {"move", "row0000000200", 0},
		"merge": {"merge", "row0000000100", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := onHDFS(t)
			table, files := stageForFault(t, dir)
			faultErr := errors.New("the fault did not strike")
			fault := sync.OnceFunc(func() { _, faultErr = hbasepeer.Do(testenv.HBase(t), c.verb, table.Name, c.row) })
			for _, f := range files {
				f.fs = tripwire{f.fs, fault}
			}
			if l := loadAndCheck(t, table, dir, files, nil); faultErr != nil || l.rewritten != c.rewritten {
				t.Errorf("%d files were rewritten, want %d; fault: %v", l.rewritten, c.rewritten, faultErr)
			}
		})
	}
}

// The servers copy files on HDFS, and move the uploads of local ones.
func TestALostReply(t *testing.T) {
	t.Parallel()
	for name, newDir := range map[string]func(*testing.T) string{"copied": onHDFS, "moved": (*testing.T).TempDir} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newDir(t)
			table, files := stageForFault(t, dir)
			proxies := make(map[string]*testenv.Proxy)
			for _, region := range table.Regions() {
				proxies[region.Server] = testenv.NewProxy(t, region.Server)
				proxies[region.Server].DropReplyTo("BulkLoadHFile")
			}
			l := loadAndCheck(t, table, dir, files, func(address string) string {
				if proxy := proxies[address]; proxy != nil {
					return proxy.Addr
				}
				return address
			})
			if !l.doubtful.Load() {
				t.Error("no reply was lost")
			}
		})
	}
}
