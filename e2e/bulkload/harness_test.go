//go:build services

package bulkload

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestMain(m *testing.M) {
	// Most of the time goes on waiting for HBase and YARN.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	m.Run()
}

// A scene is a table, a local directory and one on HDFS, for one test. Its
// scripts know them as $TABLE (a URL), $NAME, the working directory and $DFS.
type scene struct {
	*hbasepeer.Table
	t   *testing.T
	dir string
	dfs string
}

// newScene makes the table, unless the schema is empty.
func newScene(t *testing.T, schema string, splits ...string) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{t: t, dir: t.TempDir(), dfs: testenv.HDFS(t) + "/tmp/" + testenv.Unique("bulkload")}
	if schema == "" {
		s.Table = hbasepeer.Unused(t, testenv.HBase(t), "bulk")
	} else {
		s.Table = hbasepeer.Create(t, testenv.HBase(t), "bulk", schema, splits...)
	}
	t.Cleanup(func() {
		if fs, path, err := storage.Resolve(context.Background(), s.dfs); err != nil || fs.RemoveAll(path) != nil {
			t.Errorf("%s is left behind", s.dfs)
		}
	})
	return s
}

func (s *scene) write(name, content string) {
	s.t.Helper()
	if err := os.WriteFile(s.dir+"/"+name, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) try(script string) (output string, err error) {
	bash := exec.CommandContext(s.t.Context(), "bash", "-ec", script)
	bash.Dir, bash.Env = s.dir, slices.Concat(os.Environ(), testenv.QuickJVM(), []string{
		"PATH=" + testenv.Bin(s.t, "riffle", "hbase-io", "bulk-prep") + ":" + os.Getenv("PATH"),
		"TABLE=" + strings.TrimSuffix(s.URL(""), "?"), "NAME=" + s.Name, "DFS=" + s.dfs, "TMPDIR=" + s.dir,
		"EXAMPLES=" + testenv.Root() + "/examples", "PREP=-mapper bulk-prep-mapper -reducer bulk-prep-reducer",
	})
	out, err := bash.CombinedOutput()
	return string(out), err
}

// run runs a script that must succeed and say the phrases.
func (s *scene) run(script string, phrases ...string) string {
	s.t.Helper()
	output, err := s.try(script)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	s.expectSaid(output, phrases)
	return output
}

// refuse runs a script that must fail and say the phrases.
func (s *scene) refuse(script string, phrases ...string) string {
	s.t.Helper()
	output, err := s.try(script)
	if err == nil {
		s.t.Fatalf("%s succeeded:\n%s", script, output)
	}
	s.expectSaid(output, phrases)
	return output
}

func (s *scene) expectSaid(output string, phrases []string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			s.t.Errorf("%q is missing from:\n%s", phrase, output)
		}
	}
}

// lines spells cells as "ROW COLUMN VALUE".
func lines(cells []hbasepeer.Cell) (lines []string) {
	for _, cell := range cells {
		lines = append(lines, cell.Row+" "+cell.Column+" "+cell.Value)
	}
	return lines
}

func (s *scene) expectLines(what string, got, want []string) {
	s.t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			s.t.Fatalf("%s gives %d cells, want %d; from cell %d: got %.80q, want %.80q",
				what, len(got), len(want), i, got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
		}
	}
}

// expect checks every version of every cell, so that a doubled one shows.
func (s *scene) expect(want ...string) {
	s.t.Helper()
	s.expectLines("a scan", lines(s.Dump("versions")), want)
}

// expectStoreFiles also checks that nothing came by a put, which would be in
// memory and not in a file. A server counts each load as one write.
func (s *scene) expectStoreFiles(want ...int64) {
	s.t.Helper()
	var got []int64
	for _, region := range s.Regions() {
		if got = append(got, region.StoreFiles); region.Writes > region.StoreFiles {
			s.t.Errorf("the region at %q has had %d writes", region.Start, region.Writes)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the regions have %v files, want %v", got, want)
	}
}

// numbered returns a file of rows in no order, and their cells in f:q.
func numbered(count int) (file string, cells []string) {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "row%05d\tv%[1]d\n", i*7919%count)
		cells = append(cells, fmt.Sprintf("row%05d f:q v%[1]d", i))
	}
	return text.String(), cells
}
