package bulkload

import (
	"bytes"
	"cmp"
	"context"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sorter"
)

// sortMemory is for rows out of order, unless riffle's -memory says otherwise.
const sortMemory = 256 << 20

// A stager turns cells in any order into a fileSet. While rows come in order it
// writes them straight through. The first row that does not sends everything,
// what was written included, to the sorter.
type stager struct {
	files *fileSet
	row   rowBuffer

	sorter *sorter.Sorter // nil while rows are in order
}

// add takes some cells of one row. A later cell replaces one with the same key.
func (s *stager) add(ctx context.Context, cells []hfile.Cell) error {
	if err := s.lend(ctx, cells); err != nil {
		return err
	}
	return s.row.keep()
}

// lend is add for cells that stay valid until the next call has returned. The
// usual row, which comes whole and in order, is then written without a copy.
func (s *stager) lend(ctx context.Context, cells []hfile.Cell) error {
	order := bytes.Compare(cells[0].Row, s.row.key)
	if order == 0 {
		err := s.row.keep()
		s.row.lent = cells
		return err
	}
	if err := s.endRow(); err != nil {
		return err
	}
	if order < 0 && s.sorter == nil {
		if err := s.startSorting(ctx); err != nil {
			return err
		}
	}
	s.row.reset(cells[0].Row)
	s.row.lent = cells
	return nil
}

func (s *stager) endRow() error {
	if len(s.row.packed) == 0 && len(s.row.lent) == 0 {
		return nil
	}
	if s.sorter != nil || len(s.row.packed) > 0 {
		if err := s.row.keep(); err != nil {
			return err
		}
	}
	if s.sorter != nil {
		return s.sorter.Add(s.row.key, s.row.packed)
	}
	return s.writeRow()
}

func (s *stager) writeRow() error {
	s.row.arrange()
	if err := s.files.beginRow(s.row.key); err != nil {
		return err
	}
	for _, i := range s.row.order {
		if err := s.files.append(&s.row.cells[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *stager) startSorting(ctx context.Context) error {
	s.sorter = sorter.New(sorter.Options{Memory: sidecar.Memory(sortMemory)})
	s.row.reset(nil)
	if err := s.files.close(); err != nil {
		return err
	}
	if err := s.addFiles(ctx, s.files.files); err != nil {
		return err
	}
	if err := s.endRow(); err != nil {
		return err
	}
	return s.files.discard()
}

func (s *stager) addFiles(ctx context.Context, files []*file) error {
	one := make([]hfile.Cell, 1)
	for _, f := range files {
		err := f.eachCell(ctx, func(cell *hfile.Cell) error {
			one[0] = *cell
			return s.add(ctx, one)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// finish writes what is left, and closes the files.
func (s *stager) finish(ctx context.Context) error {
	if err := s.endRow(); err != nil {
		return err
	}
	if s.sorter != nil {
		if err := s.writeSorted(ctx); err != nil {
			return err
		}
	}
	return s.files.close()
}

func (s *stager) writeSorted(ctx context.Context) error {
	records, err := s.sorter.Sort()
	if err != nil {
		return err
	}
	defer records.Close()
	s.row.reset(nil)
	for n := 0; records.Next(); n++ {
		if !bytes.Equal(records.Key(), s.row.key) {
			if n > 0 {
				err = s.writeRow()
			}
			s.row.reset(records.Key())
		}
		s.row.packed = append(s.row.packed, records.Value()...)
		if err = cmp.Or(err, s.row.limit(), interrupted(ctx, n)); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil {
		return err
	}
	return s.writeRow()
}

// interrupted looks at ctx now and then in a loop whose turns n counts.
func interrupted(ctx context.Context, n int) error {
	if n%4096 != 0 {
		return nil
	}
	return context.Cause(ctx)
}

// release frees the sorter.
func (s *stager) release() {
	if s.sorter != nil {
		_ = s.sorter.Close() // The result is complete, or has failed for another reason.
	}
}
