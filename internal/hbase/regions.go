package hbase

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sort"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/riffle-mr/riffle/hfile"
)

// A Region is the rows from Start up to, and without, Stop. An empty key is the
// table's edge.
type Region struct {
	Name        []byte
	Start, Stop []byte
	Server      string // host:port, or empty between servers
}

// Contains reports whether a row belongs to the region.
func (r Region) Contains(row []byte) bool {
	return bytes.Compare(r.Start, row) <= 0 && before(row, r.Stop)
}

// before reports whether a row precedes a stop key, of which empty is the last.
func before(row, stop []byte) bool { return len(stop) == 0 || bytes.Compare(row, stop) < 0 }

// specifier returns the region as requests carry it.
func (r Region) specifier() *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: r.Name}
}

func (r Region) String() string { return Printable(r.Name) }

// FindRegion returns the index of a row's region in the result of Regions.
func FindRegion(regions []Region, row []byte) int {
	return sort.Search(len(regions)-1, func(i int) bool { return before(row, regions[i].Stop) })
}

// Regions returns the table's regions as they are now, in key order, each
// starting where the last one stops.
func (t *Table) Regions(ctx context.Context) (regions []Region, err error) {
	err = t.client.persist(ctx, recoveryPatience, func(ctx context.Context) error {
		regions, err = t.readRegions(ctx)
		return err
	})
	return regions, err
}

func (t *Table) readRegions(ctx context.Context) ([]Region, error) {
	if err := t.checkEnabled(ctx); err != nil {
		return nil, err
	}
	// A space sorts before every character that may continue a table's name.
	name := t.Name.String()
	regions, err := t.client.scanRegions(ctx, &pb.Scan{StartRow: []byte(name + ",,"), StopRow: []byte(name + " ,,")}, allRows)
	if err != nil {
		return nil, err
	}
	var next []byte
	for i, region := range regions {
		if !bytes.Equal(region.Start, next) || (len(region.Stop) == 0) != (i == len(regions)-1) {
			return nil, t.gapAt(next)
		}
		next = region.Stop
	}
	if len(regions) == 0 {
		return nil, t.gapAt(nil)
	}
	return regions, nil
}

// cachedRegion returns the region that held a row when the regions were last read.
func (t *Table) cachedRegion(ctx context.Context, row []byte) (region Region, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.regions == nil {
		if t.regions, err = t.readRegions(ctx); err != nil {
			return Region{}, err
		}
	}
	return t.regions[FindRegion(t.regions, row)], nil
}

func (t *Table) forgetRegions() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.regions = nil
}

// locate returns the region of one row, without reading those of the whole table.
func (t *Table) locate(ctx context.Context, row []byte) (Region, error) {
	if err := t.checkEnabled(ctx); err != nil {
		return Region{}, err
	}
	// A region's name is "table,start key,time.hash." and must itself fit in a
	// row key, so no start key is as long as the part of the row that is kept.
	const afterAllTimes = ",:"
	prefix := t.Name.String() + ","
	kept := row[:min(len(row), hfile.MaxRowLength-len(prefix)-len(afterAllTimes))]
	// Split parents, which are skipped, may lie before the region sought.
	const candidates = 8
	regions, err := t.client.scanRegions(ctx, &pb.Scan{
		StartRow: []byte(prefix + string(kept) + afterAllTimes),
		StopRow:  []byte(prefix + ","),
		Reversed: new(true),
	}, candidates)
	if err != nil {
		return Region{}, err
	}
	for _, region := range regions {
		if region.Contains(row) {
			return region, nil
		}
	}
	if regions, err = t.readRegions(ctx); err != nil {
		return Region{}, err
	}
	return regions[FindRegion(regions, row)], nil
}

func (t *Table) gapAt(row []byte) error {
	return transientf("hbase:meta lists no single region of table %s for row %q; check the table with hbck", t.Name, Printable(row))
}

// checkEnabled reads the table's state, which hbase:meta keeps in a row named
// like the table.
func (t *Table) checkEnabled(ctx context.Context) error {
	const enabled, disabled, disabling = 0, 1, 2 // of HBase's TableState
	row := []byte(t.Name.String())
	cells, err := t.client.scanMeta(ctx, &pb.Scan{
		StartRow: row,
		StopRow:  row,
		Column:   []*pb.Column{{Family: []byte("table"), Qualifier: [][]byte{[]byte("state")}}},
	}, allRows)
	if err != nil {
		return err
	}
	if len(cells) == 0 {
		return tableError(t.Name, ErrNoTable)
	}
	switch state, _ := protowire.ConsumeVarint(cells[0].Value[min(1, len(cells[0].Value)):]); state {
	case enabled:
		return nil
	case disabled, disabling:
		return tableError(t.Name, ErrDisabled)
	}
	return transientf("HBase table %s is still being created or enabled", t.Name)
}

// scanRegions returns the live regions among some rows of hbase:meta.
func (c *Client) scanRegions(ctx context.Context, scan *pb.Scan, rows uint32) ([]Region, error) {
	const infoColumn, serverColumn = "regioninfo", "server"
	scan.Column = []*pb.Column{{Family: []byte("info"), Qualifier: [][]byte{[]byte(infoColumn), []byte(serverColumn)}}}
	cells, err := c.scanMeta(ctx, scan, rows)
	if err != nil {
		return nil, err
	}
	var regions []Region
	for _, cell := range cells {
		if string(cell.Qualifier) == serverColumn {
			if last := len(regions) - 1; last >= 0 && bytes.Equal(regions[last].Name, cell.Row) {
				regions[last].Server = string(cell.Value)
			}
			continue
		}
		var info pb.RegionInfo
		if err := proto.Unmarshal(bytes.TrimPrefix(cell.Value, []byte(protobufMagic)), &info); err != nil {
			return nil, fmt.Errorf("hbase:meta, row %s: %w", Printable(cell.Row), err)
		}
		if !info.GetOffline() && !info.GetSplit() {
			regions = append(regions, Region{Name: cell.Row, Start: info.StartKey, Stop: info.EndKey})
		}
	}
	return regions, nil
}

// scanMeta returns the cells of a range of hbase:meta, or of its first rows.
func (c *Client) scanMeta(ctx context.Context, scan *pb.Scan, rows uint32) (cells []hfile.Cell, err error) {
	err = c.withRole(ctx, metaServer, func(address string) error {
		scanner := regionScanner{client: c, region: Region{Name: []byte("hbase:meta,,1"), Server: address}, scan: scan, rows: rows}
		defer scanner.close(ctx)
		for {
			reply, err := scanner.next(ctx)
			if err != nil {
				return err
			}
			for block := reply.cells; len(block) > 0; {
				var cell hfile.Cell
				if block, err = cutCell(block, &cell); err != nil {
					return err
				}
				cells = append(cells, cell)
			}
			if reply.regionDone || rows != allRows && !reply.midRow {
				return nil
			}
		}
	})
	return cells, err
}

// cutCell decodes the first cell of a block and returns the rest of the block.
func cutCell(block []byte, cell *hfile.Cell) ([]byte, error) {
	if len(block) >= cellPrefix {
		if end := cellPrefix + int64(binary.BigEndian.Uint32(block)); end <= int64(len(block)) {
			if _, err := cell.DecodeKeyValue(block[cellPrefix:end]); err == nil {
				return block[end:], nil
			}
		}
	}
	return nil, errMalformedCell
}

// cellPrefix is the width of the length before each cell of a block.
const cellPrefix = 4

var errMalformedCell = errors.New("an HBase server sent a malformed cell")
