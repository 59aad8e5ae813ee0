package bulkload

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/streaming"
)

func newTestStore() *Store { return NewStore(sidecar.Monitor{Counters: new(status.Counters)}) }

func (s *Store) counter(name string) int64 {
	return (&status.Result{Counters: s.monitor.Counters.List()}).Counter(hbaseio.CounterGroup, name)
}

func parseRaw(t testing.TB, url string) *sidecar.URL {
	t.Helper()
	raw, err := sidecar.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

// cutAt is the layout of a table with default families and the given boundaries.
func cutAt(boundaries ...string) layout {
	regions := make([]hbase.Region, len(boundaries)+1)
	for i, boundary := range boundaries {
		regions[i].Stop, regions[i+1].Start = []byte(boundary), []byte(boundary)
	}
	return layout{regions: regions}
}

// stageText stages lines without asking HBase for anything.
func stageText(t testing.TB, s *Store, options, lines string, files *fileSet) {
	t.Helper()
	u, err := s.parseURL(parseRaw(t, "hbase://unused.invalid/t?timestamp=7&"+options))
	if err == nil {
		err = s.stage(t.Context(), u, sidecar.NewRows("input", strings.NewReader(lines)), files)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func examined(t *testing.T, dir string) []*file {
	t.Helper()
	files, err := listFiles(t.Context(), dir)
	if err == nil {
		err = examineAll(t.Context(), files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// contents returns each cell's value by its key. A later file wins.
func contents(t *testing.T, files []*file) map[string]string {
	t.Helper()
	values := make(map[string]string)
	for _, f := range files {
		err := f.read(func(r *hfile.Reader) error { _, err := r.Verify(); return err })
		err = cmp.Or(err, f.eachCell(t.Context(), func(c *hfile.Cell) error {
			values[c.String()] = string(c.Value) + string(c.Tags)
			return nil
		}))
		if err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func randomKey(random *rand.Rand) string {
	key := make([]byte, 1+random.IntN(3))
	for i := range key {
		key[i] = "\x00\t\n\\a\x80\xff"[random.IntN(7)]
	}
	return string(key)
}

// The model is a map in which a later line replaces an earlier one.
func TestStageAgainstAModel(t *testing.T) {
	columns := [][2]string{{"g", "b"}, {"f", "z"}, {"f", ""}, {"ff", "a"}}
	for seed := range uint64(18) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			keys := make([]string, random.IntN(600))
			for i := range keys {
				keys[i] = randomKey(random)
			}
			// All in order, in order up to the middle, or in no order.
			slices.Sort(keys[:len(keys)*int(seed%3)/2])

			var lines []byte
			want, rows, given := make(map[string]string), make(map[string]bool), 0
			for i, key := range keys {
				lines = streaming.AppendField(lines, []byte(key))
				for _, column := range columns {
					cell := hfile.Cell{Row: []byte(key), Family: []byte(column[0]), Qualifier: []byte(column[1]), Timestamp: 7, Type: hfile.Put}
					if random.IntN(3) == 0 {
						lines = append(lines, "\t"+streaming.Null...)
						continue
					}
					lines = fmt.Appendf(lines, "\t%d", i)
					want[cell.String()], rows[key] = fmt.Sprint(i), true
					given++
				}
				lines = append(lines, '\n')
			}

			s, dir, to := newTestStore(), t.TempDir(), cutAt("\t", "a\x00", "\xff")
			stageText(t, s, "columns=g:b,f:z,f:,ff:a", string(lines), newFileSet(to, storage.Local, dir, "part"))
			files := examined(t, dir)
			if got := contents(t, files); !maps.Equal(got, want) || totalCells(files) != int64(len(want)) {
				t.Errorf("got %d cells, want %d:\n%v\n%v", totalCells(files), len(want), got, want)
			}
			stores := make(map[string]bool)
			for _, f := range files {
				region := hbase.FindRegion(to.regions, f.first)
				store := fmt.Sprint(f.family, region)
				if stores[store] || !to.regions[region].Contains(f.last) {
					t.Errorf("%s is not the one file of a region and family", f.path)
				}
				stores[store] = true
			}
			got := []int64{s.counter("Rows staged"), s.counter("Cells staged"), s.counter("Repeated cells")}
			if counts := []int64{int64(len(rows)), int64(len(want)), int64(given - len(want))}; !slices.Equal(got, counts) {
				t.Errorf("rows, cells and repeats are %v, want %v", got, counts)
			}
		})
	}
}

func TestRowsInOrderNeedNoSorter(t *testing.T) {
	s := stager{files: newFileSet(cutAt(), storage.Local, t.TempDir(), "part")}
	defer s.release()
	for i, row := range []string{"a", "a", "c", "b"} {
		err := s.add(t.Context(), []hfile.Cell{{Row: []byte(row), Family: []byte("f"), Type: hfile.Put}})
		if sorting := s.sorter != nil; err != nil || sorting != (row == "b") {
			t.Errorf("at row %d, sorting is %t: %v", i+1, sorting, err)
		}
	}
}

func TestVersionsAndDeletes(t *testing.T) {
	dir := t.TempDir()
	lines := "r\tf:q\t1\told\nr\tf:q\t3\tnew\nr\tf:gone\t\tx\nr\tf:gone\t\t\\N\nr\tf:back\t\t\\N\nr\tf:back\t\ty\n"
	stageText(t, newTestStore(), "format=cells&nulls=delete", lines, newFileSet(cutAt(), storage.Local, dir, "part"))
	want := map[string]string{
		`"r"/"f":"q"/1/Put`: "old", `"r"/"f":"q"/3/Put`: "new", `"r"/"f":"gone"/7/DeleteColumn`: "", `"r"/"f":"back"/7/Put`: "y",
	}
	if got := contents(t, examined(t, dir)); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOneKeyOnManyLinesTakesLittleMemory(t *testing.T) {
	s := stager{files: newFileSet(cutAt(), storage.Local, t.TempDir(), "part")}
	cells := []hfile.Cell{{Row: []byte("hot"), Family: []byte("f"), Type: hfile.Put}}
	for i := range 50000 {
		cells[0].Value = fmt.Appendf(cells[0].Value[:0], "%040d", i)
		if err := s.add(t.Context(), cells); err != nil || len(s.row.packed) > 2*compactionSize {
			t.Fatalf("after %d lines the row holds %d bytes: %v", i, len(s.row.packed), err)
		}
	}
	if err := s.finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := contents(t, s.files.files); len(got) != 1 || got[`"hot"/"f":""/0/Put`] != string(cells[0].Value) || s.row.repeats != 49999 {
		t.Errorf("got %v and %d repeats", got, s.row.repeats)
	}
}

func numberedLines(count, columns int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "row%010d%s\n", i, strings.Repeat("\t01234567", columns))
	}
	return lines.String()
}

func TestFilesRollBetweenRows(t *testing.T) {
	dir := t.TempDir()
	to := cutAt()
	to.table = &hbase.Table{Attributes: map[string]string{"MAX_FILESIZE": "1000"}, Families: []hbase.Family{{Name: "f"}}}
	stageText(t, newTestStore(), "columns=f:a,f:b,f:c", numberedLines(30, 3), newFileSet(to, storage.Local, dir, "part"))
	files := examined(t, dir)
	if len(files) != 4 || len(rangeStarts(files)) != 3 || totalCells(files) != 90 {
		t.Errorf("got %d files in %d ranges, with %d cells", len(files), len(rangeStarts(files))+1, totalCells(files))
	}
}

func TestFitCutsAndMerges(t *testing.T) {
	dir := t.TempDir()
	for task := range maxFilesPerStore + 1 {
		lines := fmt.Sprintf("a\t%d\t\\N\nm%d\t1\t\\N\n", task, task)
		if task < 2 {
			lines += fmt.Sprintf("z\t%d\t%[1]d\n", task)
		}
		stageText(t, newTestStore(), "columns=f:q,g:q", lines, newFileSet(cutAt(), storage.Local, dir, fmt.Sprintf("part-%02d", task)))
	}
	files := examined(t, dir)
	l := loader{pending: files}
	defer l.release()
	batches, err := l.fit(t.Context(), cutAt("b", "y"))
	if err != nil {
		t.Fatal(err)
	}
	if sizes := []int{len(batches[0]), len(batches[1]), len(batches[2])}; !slices.Equal(sizes, []int{1, 1, 4}) {
		t.Errorf("the regions get %v files", sizes)
	}
	if got, want := contents(t, l.pending), contents(t, files); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCuttingAForeignFileKeepsTagsAndMarkers(t *testing.T) {
	const fixture = "../../hfile/testdata/SNAPPY-FAST_DIFF.hfile"
	info, err := os.Stat(fixture)
	if err != nil {
		t.Fatal(err)
	}
	original := &file{fs: storage.Local, path: fixture, family: "fam", size: info.Size()}
	if err := original.examine(); err != nil {
		t.Fatal(err)
	}
	l := loader{pending: []*file{original}}
	defer l.release()
	if _, err := l.fit(t.Context(), cutAt("r30")); err != nil {
		t.Fatal(err)
	}
	if got := contents(t, l.pending); len(l.pending) != 2 || !maps.Equal(got, contents(t, []*file{original})) {
		t.Errorf("%d files hold %v", len(l.pending), got)
	}
}

func TestChooseBoundaries(t *testing.T) {
	dir := t.TempDir()
	stageText(t, newTestStore(), "columns=f:a,g:b", numberedLines(100, 2), newFileSet(cutAt("row0000000010"), storage.Local, dir, "part"))
	for regions, want := range map[int]string{0: "", 1: "", 2: "row0000000010", 4: "row0000000025 row0000000050 row0000000075"} {
		got, err := chooseBoundaries(t.Context(), examined(t, dir), regions)
		if err != nil || string(bytes.Join(got, []byte(" "))) != want {
			t.Errorf("for %d regions: got %q, %v; want %s", regions, got, err, want)
		}
	}
}

func TestUnusableDirectories(t *testing.T) {
	staged := t.TempDir()
	stageText(t, newTestStore(), "columns=f:a", "r\t1\n", newFileSet(cutAt(), storage.Local, staged, "part"))
	sound, err := os.ReadFile(filepath.Join(staged, "f", "part-000000"))
	if err != nil {
		t.Fatal(err)
	}
	damaged := bytes.Clone(sound)
	damaged[headerBytes] ^= 1
	unused, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer unused.Close()
	for _, c := range []struct {
		name    string
		content []byte
		want    string
	}{
		{"part-00000", []byte("r\t1\n"), "no FAMILY/HFILE"},
		{"_temporary/f/x", sound, "still running or has failed"},
		{"table/f/x", sound, "a directory stands where an HFile belongs"},
		{"g/x", sound, `its cells are of the family "f"`},
		{"f/x", sound[:len(sound)-1], "cut off"},
		{"f/x", damaged, "a checksum is wrong; nothing was loaded"},
	} {
		dir := t.TempDir()
		name := filepath.Join(dir, c.name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, c.content, 0o600)); err != nil {
			t.Fatal(err)
		}
		// Each is found before HBase is asked for anything.
		err := newTestStore().Commit(t.Context(), parseRaw(t, "hbase://"+unused.Addr().String()+"/t?create=true"), dir)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

const headerBytes = 33

func TestInspect(t *testing.T) {
	dir := t.TempDir()
	stageText(t, newTestStore(), "columns=f:q&nulls=delete", "a\\tb\t1\nz\xff\t\\N\n", newFileSet(cutAt(), storage.Local, dir, "part"))
	var summary, cells strings.Builder
	if err := cmp.Or(inspect(t.Context(), &summary, []string{dir}, false), inspect(t.Context(), &cells, []string{dir + "/f/part-000000"}, true)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`first row    a\x09b`, `last row     z\xFF`, "rows         2", "verified     yes"} {
		if !strings.Contains(summary.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &summary)
		}
	}
	if want := "a\\tb\tf:q\t7\t1\nz\xff\tf:q\t7\t\tDeleteColumn\n"; cells.String() != want {
		t.Errorf("got %q, want %q", &cells, want)
	}
	if err := inspect(t.Context(), &summary, []string{"inspect.go"}, false); err == nil || !strings.Contains(err.Error(), "not an HFile") {
		t.Errorf("a text file gave %v", err)
	}
}

func BenchmarkStage(b *testing.B) {
	for name, columns := range map[string]string{"one": "f:a", "ten": "f:c1,f:c2,f:c3,f:c4,f:c5,f:c6,f:c7,f:c8,f:c9,f:c10"} {
		b.Run(name, func(b *testing.B) {
			width := strings.Count(columns, ":")
			lines := numberedLines(1_000_000/width, width)
			b.SetBytes(int64(len(lines)))
			for b.Loop() {
				set := newFileSet(cutAt(), storage.Local, b.TempDir(), "part")
				stageText(b, newTestStore(), "columns="+columns, lines, set)
				if err := set.discard(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
