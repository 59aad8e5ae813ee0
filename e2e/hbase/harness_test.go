//go:build services

package hbase

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for servers, so more may run than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	m.Run()
}

type cell = hbasepeer.Cell

func newTable(t *testing.T, schema string, splits ...string) *hbasepeer.Table {
	t.Helper()
	return hbasepeer.Create(t, testenv.HBase(t), "io", schema, splits...)
}

// A shell is a script that finds the project's executables on its PATH.
type shell struct {
	*exec.Cmd
	t      *testing.T
	stderr bytes.Buffer
}

// script prepares a script, in which the arguments are $1, $2 and so on.
func script(t *testing.T, text string, args ...string) *shell {
	s := &shell{t: t, Cmd: exec.CommandContext(t.Context(), "bash", append([]string{"-o", "pipefail", "-ec", text, "bash"}, args...)...)}
	bin := testenv.Bin(t, "hbase-io")
	s.Env = slices.Concat(os.Environ(), testenv.QuickJVM(), []string{"PATH=" + bin + ":" + os.Getenv("PATH")})
	s.Dir, s.Stderr = t.TempDir(), &s.stderr
	return s
}

// job is script for one that needs riffle and city-count too.
func job(t *testing.T, text string, args ...string) *shell {
	testenv.Bin(t, "riffle", "city-count")
	return script(t, text, args...)
}

func write(t *testing.T, url, rows string) *shell {
	s := script(t, `hbase-io write "$1"`, url)
	s.Stdin = strings.NewReader(rows)
	return s
}

func read(t *testing.T, url string) string {
	t.Helper()
	return script(t, `hbase-io read "$1"`, url).succeeds()
}

func (s *shell) succeeds() (stdout string) {
	s.t.Helper()
	output, err := s.Output()
	if err != nil {
		s.t.Fatalf("%v: %v\n%s", s.Args[4:], err, &s.stderr)
	}
	return string(output)
}

func (s *shell) fails(phrases ...string) {
	s.t.Helper()
	if s.Run() == nil {
		s.t.Fatalf("%v succeeded", s.Args[4:])
	}
	s.said(phrases...)
}

func (s *shell) said(phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s.stderr.String(), phrase) {
			s.t.Errorf("%v did not say %q:\n%s", s.Args[4:], phrase, &s.stderr)
		}
	}
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	line := 0
	for line < min(len(gotLines), len(wantLines))-1 && gotLines[line] == wantLines[line] {
		line++
	}
	t.Errorf("got %d lines, want %d; line %d is %.100q, want %.100q", len(gotLines)-1, len(wantLines)-1, line+1, gotLines[line], wantLines[line])
}

func expectValues(t *testing.T, table *hbasepeer.Table, want map[string]string) {
	t.Helper()
	if got := table.Values(); !maps.Equal(got, want) {
		t.Errorf("the table holds\n%.200q, want\n%.200q", got, want)
	}
}

func rowKey(n int) string { return fmt.Sprintf("row%06d", n) }

// numberedRows returns rows in key order, each with a value of its own.
func numberedRows(count, valueSize int) string {
	var rows strings.Builder
	for n := range count {
		fmt.Fprintf(&rows, "%s\t%0*d\n", rowKey(n), valueSize, n)
	}
	return rows.String()
}

// expectRows checks, through the Java client, that a table of one column holds
// these rows and no second version of any.
func expectRows(t *testing.T, table *hbasepeer.Table, want string) {
	t.Helper()
	var got strings.Builder
	for _, cell := range table.Dump("versions") {
		got.WriteString(cell.Row + "\t" + cell.Value + "\n")
	}
	expectText(t, got.String(), want)
}
