package hbaseio

import (
	"bytes"
	"encoding/binary"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/streaming"
)

// A spool holds checked lines, and gives them back sorted.
//
// Sorting brings the lines of a repeated key together, to be settled here. The
// order of puts could not settle them: batches overtake each other, and a delete
// marker hides a put with the same timestamp even if the put comes later. Servers
// also take sorted rows faster than shuffled ones.
type spool struct {
	url    *URL
	sorter *sorter.Sorter
	key    []byte
}

func newSpool(u *URL, memory int64) *spool {
	return &spool{url: u, sorter: sorter.New(sorter.Options{Memory: memory})}
}

// add holds a line, given the first of its cells.
func (s *spool) add(line []byte, first *hfile.Cell) error {
	if !s.url.Cells {
		return s.sorter.Add(first.Row, line)
	}
	s.key = appendCellIdentity(append(s.key[:0], first.Row...), first)
	return s.sorter.Add(s.key, line)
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
