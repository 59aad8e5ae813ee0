package hfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"
)

// fixtures were written by HBase 2.6, through testdata/MakeFixtures.java.
var fixtures = []string{"NONE-NONE", "GZ-PREFIX", "SNAPPY-FAST_DIFF", "LZ4-DIFF", "NONE-ROW_INDEX_V1"}

func readFixture(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name + ".hfile")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func fixtureCells() []Cell {
	cells := make([]Cell, 240)
	for i := range cells {
		row := i / 4
		cells[i] = Cell{
			Row:       append(fmt.Appendf(nil, "r%02d%s", row, strings.Repeat("x", row%3)), byte(200+row%50)),
			Family:    []byte("fam"),
			Qualifier: bytes.Repeat([]byte("q"), i%4/2*(1+row%2)),
			Timestamp: 1700000000000 + int64(row%5*70000-i%2*300),
			Type:      Put,
			Value:     bytes.Repeat([]byte("v"), i/3%4),
		}
		if i%11 == 0 {
			cells[i].Type = DeleteColumn
		}
		if i%7 == 0 {
			cells[i].Tags = []byte("\x00\x04\x40tag")
		}
	}
	return cells
}

func TestFilesThatHBaseWrote(t *testing.T) {
	cells := fixtureCells()
	for _, name := range fixtures {
		t.Run(name, func(t *testing.T) {
			r := open(t, readFixture(t, name))
			info := r.Info()
			if got := string(info.Compression) + "-" + info.Encoding; got != name || info.Bloom != "ROW" || info.IndexLevels < 3 || !info.Tags {
				t.Errorf("Info() = %+v", info)
			}
			if info.Oldest != 0 || info.Newest != 1700000280000 {
				t.Errorf("the time range is %d to %d", info.Oldest, info.Newest)
			}
			ours := open(t, write(t, Options{Tags: true}, cells)).Info()
			if ours.Oldest != info.Oldest || ours.Newest != info.Newest {
				t.Errorf("our writer gives the same cells the time range %d to %d", ours.Oldest, ours.Newest)
			}
			if totals, err := r.Verify(); err != nil || totals.Rows != 60 {
				t.Errorf("Verify() = %+v, %v", totals, err)
			}
			expectScan(t, r, nil, cells)
			for i := range cells {
				expectScan(t, r, cells[i].Row, cells)
			}
		})
	}
}

// withoutChecksums lets a fuzzer's changes reach the code behind the checksums.
func withoutChecksums(file []byte) []byte {
	for block := file[:len(file)-trailerSize]; len(block) > 0; block = block[headerSize+binary.BigEndian.Uint32(block[8:]):] {
		block[24] = checksumNone
	}
	return file
}

func FuzzReader(f *testing.F) {
	for _, name := range fixtures {
		f.Add(withoutChecksums(readFixture(f, name)))
	}
	f.Add(withoutChecksums(write(f, Options{}, numberedCells(3))))
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := NewReader(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		_, _ = r.MayContain([]byte("r30"))
		r.Scan([]byte("r30")).Next()
		scanned, s := int64(0), r.Scan(nil)
		for s.Next() {
			scanned++
		}
		if totals, err := r.Verify(); err == nil && (s.Err() != nil || scanned != totals.Cells) {
			t.Errorf("a file that verifies with %d cells gave %d and %v", totals.Cells, scanned, s.Err())
		}
	})
}

func FuzzDataBlock(f *testing.F) {
	for _, name := range fixtures {
		blocks := open(f, readFixture(f, name)).blocks
		b, err := blocks.read(0, dataMagic, encodedDataMagic)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(b.payload, b.kind == encodedDataMagic, true)
	}
	f.Fuzz(func(t *testing.T, payload []byte, encoded, suffixed bool) {
		d := cellDecoder{suffixes: suffixes{tags: suffixed, sequence: suffixed}}
		b := block{kind: dataMagic, payload: payload}
		if encoded {
			b.kind = encodedDataMagic
		}
		for err := d.reset(b); err == nil && d.more(); {
			left := len(d.data)
			if err = d.next(); err == nil && len(d.data) >= left {
				t.Fatal("a cell took no bytes")
			}
		}
	})
}
