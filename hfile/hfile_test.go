package hfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomCells returns sorted cells whose short names, of few and awkward bytes,
// often are prefixes of each other or equal.
func randomCells(random *rand.Rand, count int, tags bool) []Cell {
	text := func(least, most int) []byte {
		b := make([]byte, least+random.IntN(most-least+1))
		for i := range b {
			b[i] = "\x00a\x7f\x80\xff"[random.IntN(5)]
		}
		return b
	}
	cells := make([]Cell, count)
	for i := range cells {
		cells[i] = Cell{
			Row: text(1, 5), Family: []byte("f"), Qualifier: text(0, 2), Value: text(0, 30),
			Timestamp: random.Int64N(3), Type: []Type{Put, Put, DeleteColumn, DeleteFamily}[random.IntN(4)],
		}
		if tags {
			cells[i].Tags = text(0, 3)
		}
	}
	slices.SortFunc(cells, func(a, b Cell) int { return Compare(&a, &b) })
	return cells
}

func write(t testing.TB, options Options, cells []Cell) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := NewWriter(&file, options)
	if err != nil {
		t.Fatal(err)
	}
	for i := range cells {
		if err := w.Append(&cells[i]); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(t testing.TB, file []byte) *Reader {
	t.Helper()
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expectScan(t *testing.T, r *Reader, from []byte, all []Cell) {
	t.Helper()
	s := r.Scan(from)
	for i := range all {
		want := &all[i]
		if bytes.Compare(want.Row, from) < 0 {
			continue
		}
		if !s.Next() {
			t.Fatalf("the scan from %q ended before %v: %v", from, want, s.Err())
		}
		if got := s.Cell(); Compare(got, want) != 0 || !bytes.Equal(got.Value, want.Value) || !bytes.Equal(got.Tags, want.Tags) {
			t.Fatalf("from %q: got %v %q %q, want %v %q %q", from, got, got.Value, got.Tags, want, want.Value, want.Tags)
		}
	}
	if s.Next() || s.Err() != nil {
		t.Fatalf("after the last cell: %v, %v", s.Cell(), s.Err())
	}
}

func TestRoundTrip(t *testing.T) {
	levels := make(map[int]bool)
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			options := Options{
				Compression: []Compression{None, GZ, Snappy, LZ4}[seed%4],
				BlockSize:   1 << random.IntN(9), IndexBlockSize: 64, NoBloom: seed%5 == 0, Tags: seed%3 == 0,
			}
			cells := randomCells(random, []int{0, 1, 17, 18, 300, 1500}[seed/4], options.Tags)
			r := open(t, write(t, options, cells))
			levels[r.Info().IndexLevels] = true
			if totals, err := r.Verify(); err != nil || totals.Cells != int64(len(cells)) {
				t.Fatalf("Verify() = %+v, %v; want %d cells", totals, err, len(cells))
			}
			expectScan(t, r, nil, cells)
			for _, probe := range randomCells(random, 10, false) {
				expectScan(t, r, probe.Row, cells)
			}
		})
	}
	if !levels[1] || !levels[2] || !levels[3] {
		t.Errorf("the files had indexes of only these depths: %v", levels)
	}
}

func TestCellLargerThanAFrame(t *testing.T) {
	value := make([]byte, 5*maxFrame+7)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	cells := []Cell{{Row: []byte("r"), Family: []byte("f"), Type: Put, Value: value}}
	for _, compression := range []Compression{None, GZ, Snappy, LZ4} {
		expectScan(t, open(t, write(t, Options{Compression: compression}, cells)), nil, cells)
	}
}

// The expected values come from HBase's MurmurHash class.
func TestRowHash(t *testing.T) {
	for row, want := range map[string]rowHash{
		"row1": {155469074, -1581353726}, "abc": {324500635, -211163648}, "\xff": {-1725167783, 548319267},
	} {
		if got := hashRow([]byte(row)); got != want {
			t.Errorf("hashRow(%q) = %v, want %v", row, got, want)
		}
	}
}

func numberedCells(count int) []Cell {
	cells := make([]Cell, count)
	for i := range cells {
		cells[i] = Cell{Row: fmt.Appendf(nil, "row%08d", i), Family: []byte("cf"), Qualifier: []byte("q"), Type: Put, Value: []byte("some value")}
	}
	return cells
}

func TestBloomFilterOfSeveralChunks(t *testing.T) {
	cells := numberedCells(bloomChunkRows + 5000)
	r := open(t, write(t, Options{}, cells))
	if _, err := r.Verify(); err != nil || len(r.bloom.chunks) != 2 {
		t.Fatalf("%d chunks, %v", len(r.bloom.chunks), err)
	}
	wrong := 0
	for i := range 1000 {
		found, err := r.MayContain(fmt.Appendf(nil, "row%08dx", i*114))
		if err != nil {
			t.Fatal(err)
		}
		if found {
			wrong++
		}
	}
	if wrong > 30 {
		t.Errorf("%d false positives in 1000", wrong)
	}
}

func TestWriterRefuses(t *testing.T) {
	first := Cell{Row: []byte("m"), Family: []byte("f"), Qualifier: []byte("q"), Timestamp: 5, Type: Put}
	for name, c := range map[string]struct {
		change func(*Cell)
		want   string
	}{
		"lower row":        {func(c *Cell) { c.Row = []byte("a") }, "out of order"},
		"lower qualifier":  {func(c *Cell) { c.Qualifier = nil }, "out of order"},
		"newer":            {func(c *Cell) { c.Timestamp++ }, "out of order"},
		"delete after put": {func(c *Cell) { c.Type = Delete }, "out of order"},
		"other family":     {func(c *Cell) { c.Family = []byte("g") }, "one family"},
		"empty row":        {func(c *Cell) { c.Row = nil }, "1 to 32767"},
		"long row":         {func(c *Cell) { c.Row = bytes.Repeat([]byte("z"), MaxRowLength+1) }, "1 to 32767"},
		"server time":      {func(c *Cell) { c.Row, c.Timestamp = []byte("z"), math.MaxInt64 }, "real timestamp"},
		"no type":          {func(c *Cell) { c.Type = 0 }, "neither a put nor a delete"},
		"tags":             {func(c *Cell) { c.Tags = []byte{1} }, "Options.Tags"},
	} {
		w, _ := NewWriter(io.Discard, Options{})
		second := first
		c.change(&second)
		if err := w.Append(&first); err != nil {
			t.Fatal(err)
		}
		err := w.Append(&second)
		if err == nil || !strings.Contains(err.Error(), c.want) || !errors.Is(w.Close(), err) {
			t.Errorf("%s: got %v, want %q from Append and from Close", name, err, c.want)
		}
	}
}

type failingFile struct{}

var errDisk = errors.New("disk failure")

func (failingFile) Write([]byte) (int, error)         { return 0, errDisk }
func (failingFile) ReadAt([]byte, int64) (int, error) { return 0, errDisk }

func TestIOErrorsAreNotCorruption(t *testing.T) {
	w, _ := NewWriter(failingFile{}, Options{})
	if err := w.Close(); !errors.Is(err, errDisk) {
		t.Errorf("Close() = %v", err)
	}
	if _, err := NewReader(failingFile{}, 1<<20); !errors.Is(err, errDisk) || errors.Is(err, ErrCorrupt) {
		t.Errorf("NewReader() = %v", err)
	}
}

func verify(file []byte) error {
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err == nil {
		_, err = r.Verify()
	}
	return err
}

func TestDamageIsFound(t *testing.T) {
	file := write(t, Options{BlockSize: 1, IndexBlockSize: 1}, numberedCells(20))
	for i := range len(file) - trailerSize {
		damaged := bytes.Clone(file)
		damaged[i] ^= 0x10
		if err := verify(damaged); !errors.Is(err, ErrCorrupt) {
			t.Fatalf("a flipped bit at offset %d gave %v", i, err)
		}
	}
	for _, size := range []int{0, 100, len(file) - trailerSize, len(file) - 1} {
		if err := verify(file[:size]); !errors.Is(err, ErrCorrupt) {
			t.Errorf("a file cut to %d bytes gave %v", size, err)
		}
	}
}

func TestCopyToCopiesOnlyASoundFile(t *testing.T) {
	file := write(t, Options{BlockSize: 100, Compression: GZ}, numberedCells(200))
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var copied bytes.Buffer
	if err := r.CopyTo(&copied); err != nil || !bytes.Equal(copied.Bytes(), file) {
		t.Errorf("copied %d of %d bytes: %v", copied.Len(), len(file), err)
	}
	if err := r.CopyTo(failingFile{}); !errors.Is(err, errDisk) || errors.Is(err, ErrCorrupt) {
		t.Errorf("a failed write gave %v", err)
	}
	file[len(file)/3] ^= 1
	copied.Reset()
	if err := r.CopyTo(&copied); !errors.Is(err, ErrCorrupt) || copied.Len() > len(file)/3 {
		t.Errorf("of a damaged file %d bytes were copied: %v", copied.Len(), err)
	}
}

func TestVerifyFindsAWritersMistakes(t *testing.T) {
	for want, mistake := range map[string]func(*Writer){
		"bloom filter lacks": func(w *Writer) { w.bloom.hashes = w.bloom.hashes[:1] },
		"time range":         func(w *Writer) { w.oldest = 1 },
		"the trailer gives":  func(w *Writer) { w.trailer.cells++ },
		"the index gives":    func(w *Writer) { w.index.leaf.entries[0].key[2] = 'a' },
		"index key":          func(w *Writer) { w.index.leaf.entries[1].key[2] = 'z' },
		"links back":         func(w *Writer) { w.out.previous[dataMagic] = 0 },
	} {
		var file bytes.Buffer
		w, _ := NewWriter(&file, Options{BlockSize: 1})
		for _, c := range numberedCells(5) {
			_ = w.Append(&c)
		}
		mistake(w)
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		if err := verify(file.Bytes()); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNoAllocationPerCell(t *testing.T) {
	cells := numberedCells(50000)
	var file []byte
	writing := testing.AllocsPerRun(1, func() { file = write(t, Options{}, cells) })
	reading := testing.AllocsPerRun(1, func() {
		for s := open(t, file).Scan(nil); s.Next(); {
			continue
		}
	})
	if writing > 500 || reading > 500 {
		t.Errorf("%d cells took %v allocations to write and %v to read", len(cells), writing, reading)
	}
}

func BenchmarkWriter(b *testing.B) {
	cells := numberedCells(200000)
	b.SetBytes(int64(len(cells) * cells[0].KeyValueLength()))
	for b.Loop() {
		w, _ := NewWriter(io.Discard, Options{})
		for i := range cells {
			_ = w.Append(&cells[i])
		}
		if err := w.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
