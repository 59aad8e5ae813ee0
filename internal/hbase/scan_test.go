package hbase

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/riffle-mr/riffle/hfile"
)

func block(cells ...hfile.Cell) (encoded []byte) {
	for _, cell := range cells {
		encoded = cell.AppendKeyValue(binary.BigEndian.AppendUint32(encoded, uint32(cell.KeyValueLength())))
	}
	return encoded
}

// However replies are cut and wherever scanners fail, each cell arrives once.
// A real server cannot be told where to cut.
func TestFetcherDeliversEachCellOnce(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var cells []hfile.Cell
		for row := range 12 {
			for column := range 1 + random.IntN(6) {
				cells = append(cells, hfile.Cell{
					Row: fmt.Appendf(nil, "%02d", row), Family: []byte("f"), Qualifier: []byte{byte(column)},
					Timestamp: random.Int64N(9), Type: hfile.Put,
				})
			}
		}

		blocks := make(chan []byte, len(cells))
		f := fetcher{blocks: blocks}
		for next := 0; next < len(cells); {
			if random.IntN(4) == 0 {
				f.abandonScanner()
				next = slices.IndexFunc(cells, func(c hfile.Cell) bool { return bytes.Compare(c.Row, f.from) >= 0 })
			}
			end := min(next+random.IntN(8), len(cells))
			reply := scanReply{cells: block(cells[next:end]...), regionDone: end == len(cells)}
			if end > next && !reply.regionDone {
				reply.midRow = bytes.Equal(cells[end-1].Row, cells[end].Row) || random.IntN(2) == 0
			}
			if random.IntN(5) == 0 {
				f.heldSize += maxHeld // as if the row were huge
			}
			if err := f.accept(t.Context(), reply); err != nil {
				t.Fatal(err)
			}
			next = end
		}
		close(blocks)

		var got []byte
		for delivered := range blocks {
			got = append(got, delivered...)
		}
		if !bytes.Equal(got, block(cells...)) {
			t.Fatalf("seed %d: the cells delivered are not those of the table", seed)
		}
	}
}

func FuzzFindLastRow(f *testing.F) {
	f.Add(block(hfile.Cell{Row: []byte("a"), Family: []byte("f")}, hfile.Cell{Row: []byte("b"), Value: []byte("v")}))
	f.Fuzz(func(t *testing.T, data []byte) {
		offset, _, last, err := findLastRow(data)
		if err != nil || len(data) == 0 {
			return
		}
		var first hfile.Cell
		if _, err := cutCell(data[offset:], &first); err != nil || !bytes.Equal(first.Row, last.Row) {
			t.Errorf("offset %d is not in the last row (%v)", offset, err)
		}
	})
}
