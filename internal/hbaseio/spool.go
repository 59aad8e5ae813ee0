package hbaseio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/streaming"
)

// spoolMemory is what a write keeps in memory. The rest waits on disk.
const spoolMemory = 64 << 20

// A spool holds the checked lines of a write, and gives them back sorted.
//
// Sorting brings the lines of a repeated key together, to be settled here. The
// order of puts could not settle them: batches overtake each other, and a delete
// marker hides a put with the same timestamp even if the put comes later. Servers
// also take sorted rows faster than shuffled ones.
type spool struct {
	url     *URL
	decoder *Decoder
	sorter  *sorter.Sorter
	// passes is how many times the write sweeps the key space, each time with
	// its own share of the rows. One sweep would load one server at a time.
	passes uint32
	key    []byte

	count    int64 // lines held
	empty    int64 // lines dropped for having no cell
	families []string
	keys     KeySample
}

func newSpool(u *URL, servers int) *spool {
	const passesPerServer, maxPasses = 8, 256
	return &spool{
		url:     u,
		decoder: NewDecoder(u),
		sorter:  sorter.New(sorter.Options{Memory: spoolMemory}),
		passes:  uint32(min(max(1, passesPerServer*(servers-1)), maxPasses)),
	}
}

func (s *spool) add(line []byte) error {
	cells, err := s.decoder.Decode(line)
	if err != nil {
		return err
	}
	if len(cells) == 0 {
		s.empty++
		return nil
	}
	for i := range cells {
		if err := s.checkSize(&cells[i]); err != nil {
			return err
		}
	}
	first := &cells[0]
	if s.url.Regions > 1 {
		s.keys.Add(first.Row, s.url.Regions)
	}
	s.key = append(append(s.key[:0], byte(crc32.ChecksumIEEE(first.Row)%s.passes)), first.Row...)
	if s.url.Cells {
		s.key = appendCellIdentity(s.key, first)
		if !slices.Contains(s.families, string(first.Family)) {
			s.families = append(s.families, string(first.Family))
		}
	}
	s.count++
	return s.sorter.Add(s.key, line)
}

func (s *spool) checkSize(cell *hfile.Cell) error {
	// A server counts the length that precedes the cell too.
	if size := cell.KeyValueLength() + 4; size > s.url.MaxCellSize {
		return fmt.Errorf("the cell %s has %d bytes, and servers accept %d by default; if hbase.server.keyvalue.maxsize allows more, set the option max-cell-size",
			ColumnName(hbase.Column{Family: cell.Family, Qualifier: cell.Qualifier}), size, defaultMaxCellSize)
	}
	return nil
}

// appendCellIdentity extends a row key to one that is equal only for the same
// version of the same column. The closing length tells where the row key ended.
func appendCellIdentity(key []byte, cell *hfile.Cell) []byte {
	key = append(append(key, 0), cell.Family...)
	key = append(append(key, ':'), cell.Qualifier...)
	key = binary.BigEndian.AppendUint64(key, uint64(cell.Timestamp))
	return binary.BigEndian.AppendUint16(key, uint16(len(cell.Row)))
}

// drain calls visit once for each key, with a line that does what all the key's
// lines would do one after the other, and their number.
func (s *spool) drain(visit func(line []byte, merged int64) error) error {
	sorted, err := s.sorter.Sort()
	if err != nil {
		return err
	}
	var line, spare []byte
	var merged int64
	for sorted.Next() {
		if merged > 0 && bytes.Equal(sorted.Key(), s.key) {
			line, spare = s.appendOverlay(spare[:0], line, sorted.Value()), line
			merged++
			continue
		}
		if merged > 0 {
			if err := visit(line, merged); err != nil {
				return err
			}
		}
		s.key, line, merged = append(s.key[:0], sorted.Key()...), append(line[:0], sorted.Value()...), 1
	}
	if err := sorted.Err(); err != nil || merged == 0 {
		return err
	}
	return visit(line, merged)
}

// appendOverlay appends the later line, with the earlier one's fields where the
// later one would leave the table alone.
func (s *spool) appendOverlay(dst, earlier, later []byte) []byte {
	if s.url.Cells || s.url.DeleteNulls {
		return append(dst, later...)
	}
	for more := true; more; {
		var under, over []byte
		under, earlier, _ = streaming.CutField(earlier)
		if over, later, more = streaming.CutField(later); streaming.IsNull(over) {
			over = under
		}
		dst = append(append(dst, over...), '\t')
	}
	return dst[:len(dst)-1]
}

func (s *spool) close() { _ = s.sorter.Close() }
