package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/riffle-mr/riffle/streaming/streamingtest"
)

func check(t *testing.T, input string, want []string) {
	t.Helper()
	result, err := streamingtest.Run(newJob(), input)
	got := strings.FieldsFunc(result.Output, func(r rune) bool { return r == '\n' })
	slices.Sort(got)
	if err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%.100q: got %d rows, %.200q, %v; want %d rows", input, len(got), result.Output, err, len(want))
	}
}

func TestFamilyAsPeopleSaveIt(t *testing.T) {
	data, err := os.ReadFile("../../examples/family.txt")
	if err != nil {
		t.Fatal(err)
	}
	family := string(data)
	excel, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.NewReplacer(" ", "\t", "\n", "\r\n").Replace(family))
	if err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{
		family,
		excel,
		strings.TrimPrefix(family, "child parent\n"),
		strings.Replace(family, "child parent", "\uFEFFCHILD Parent", 1),
		strings.Replace(family, "Lucy Mary", "\n\uFEFFchild,parent\r\nLucy Mary", 1),
		strings.NewReplacer(" ", "; ", "\n", "\r").Replace(family),
		`"` + strings.NewReplacer(" ", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(family)) + `"`,
	} {
		check(t, input, []string{"Tom\tAlice", "Tom\tJesse", "Jone\tAlice", "Jone\tJesse", "Tom\tMary", "Tom\tBen", "Jone\tMary", "Jone\tBen"})
	}
}

func TestPeopleNamedLikeColumnsAreKept(t *testing.T) {
	check(t, "child Lucy\nchild parent\nLucy parent\nTom child\nparent Ben\n", []string{"child\tparent", "Tom\tLucy", "Lucy\tBen"})
}

func TestBadLinesAreShown(t *testing.T) {
	for input, want := range map[string]string{
		"Parent,Child\n":              `record 1, "Parent,Child": the header says that the parent comes first`,
		"parent_id child_id\n":        "swap the columns",
		"Tom Lucy\nOur family tree\n": `record 2, "Our family tree": expected two names`,
	} {
		if _, err := streamingtest.Run(newJob(), input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

// checkAgainstNestedLoops compares the job with the definition of a self-join.
func checkAgainstNestedLoops(t *testing.T, rows [][2]string) {
	t.Helper()
	var input strings.Builder
	var want []string
	for _, a := range rows {
		fmt.Fprintf(&input, "%s %s\n", a[0], a[1])
		for _, b := range rows {
			if a[1] == b[0] {
				want = append(want, a[0]+"\t"+b[1])
			}
		}
	}
	check(t, input.String(), want)
}

func TestRandomFamilies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	person := func() string { return strings.Repeat("x", 9*random.IntN(3)) + fmt.Sprint(random.IntN(8)) }
	for range 50 {
		rows := make([][2]string, random.IntN(60))
		for i := range rows {
			rows[i] = [2]string{person(), person()}
		}
		checkAgainstNestedLoops(t, rows)
	}
}

func TestBothSidesSpill(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	long := strings.Repeat("x", pageSize/2)
	rows := [][2]string{{"a", "Zoe"}, {"Zoe", "b"}, {"c", "Hub"}, {"Hub", "d"}}
	for i := range 2 {
		rows = append(rows, [2]string{fmt.Sprint("c", i, long), "Hub"}, [2]string{"Hub", fmt.Sprint("p", i, long)})
	}
	checkAgainstNestedLoops(t, rows)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}

	t.Setenv("TMPDIR", dir+"/missing")
	if _, err := streamingtest.Run(newJob(), long+long+" Hub\n"); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("with nowhere to spill: got %v", err)
	}
}
