package hbaseio

import (
	"fmt"
	"slices"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

const (
	// intakeMemory is the most that a write keeps in memory. The rest waits on disk.
	intakeMemory = 64 << 20
	// laneMemory is about what the batches of one lane take on their way.
	laneMemory = 8 << 20
)

// An intake checks the lines of a write and holds them until all have arrived.
//
// One sorted stream would keep one region busy at a time, so the regions are dealt
// to lanes that are sent side by side. If the regions have changed since the
// start, that costs only speed.
type intake struct {
	url     *URL
	decoder *Decoder
	regions []hbase.Region
	lanes   []*spool

	count    int64 // lines held
	empty    int64 // lines dropped for having no cell
	families []string
	keys     KeySample
}

func newIntake(u *URL, regions []hbase.Region) *intake {
	in := &intake{url: u, decoder: NewDecoder(u), regions: regions}
	memory := min(intakeMemory, sidecar.Memory(intakeMemory))
	lanes := min(len(regions), max(1, int(memory/laneMemory)))
	for range lanes {
		in.lanes = append(in.lanes, newSpool(u, memory/int64(lanes)))
	}
	return in
}

func (in *intake) add(line []byte) error {
	cells, err := in.decoder.Decode(line)
	if err != nil {
		return err
	}
	if len(cells) == 0 {
		in.empty++
		return nil
	}
	for i := range cells {
		if err := in.checkSize(&cells[i]); err != nil {
			return err
		}
	}
	first := &cells[0]
	if in.url.Regions > 1 {
		in.keys.Add(first.Row, in.url.Regions)
	}
	if in.url.Cells && !slices.Contains(in.families, string(first.Family)) {
		if in.families = append(in.families, string(first.Family)); len(in.families) > maxFamilies {
			return fmt.Errorf("the cells name more than %d column families; the second field must be family:qualifier", maxFamilies)
		}
	}
	in.count++
	return in.lanes[hbase.FindRegion(in.regions, first.Row)%len(in.lanes)].add(line, first)
}

// maxFamilies stops fields in the wrong order from becoming families.
const maxFamilies = 100

func (in *intake) checkSize(cell *hfile.Cell) error {
	// A server counts the length that precedes the cell too.
	if size := cell.KeyValueLength() + 4; size > in.url.MaxCellSize {
		return fmt.Errorf("the cell %s has %d bytes, above the limit of %d; if the servers' hbase.server.keyvalue.maxsize allows more, set the option max-cell-size",
			ColumnName(hbase.Column{Family: cell.Family, Qualifier: cell.Qualifier}), size, in.url.MaxCellSize)
	}
	return nil
}

func (in *intake) close() {
	for _, lane := range in.lanes {
		lane.close()
	}
}
