package bulkload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/storage"
)

// A fileSet writes sorted cells as HFiles, one for each region and family
// unless it outgrows the table's limit. Only those of one region are ever open.
type fileSet struct {
	layout layout
	fs     storage.FS
	dir    string
	prefix string // of the files' names; it sets them apart from those of other tasks
	tags   bool
	// temporary files are loaded and deleted at once, so waiting for a local
	// disk to take them would be the slowest part of the load, and for nothing.
	temporary bool

	maxFileSize int64
	region      hbase.Region
	open        []*openFile
	files       []*file // every one begun, in key order within each family
	rows        int64
}

type openFile struct {
	*file
	familyName []byte
	out        io.WriteCloser
	writer     *hfile.Writer
}

func newFileSet(l layout, fs storage.FS, dir, prefix string) *fileSet {
	return &fileSet{layout: l, fs: fs, dir: dir, prefix: prefix, maxFileSize: l.maxFileSize(), region: l.regions[0]}
}

// beginRow comes before the first cell of each row. Files end only here, so
// that no row is cut in two.
func (s *fileSet) beginRow(row []byte) error {
	s.rows++
	if len(s.region.Stop) > 0 && bytes.Compare(row, s.region.Stop) >= 0 {
		s.region = s.layout.regions[hbase.FindRegion(s.layout.regions, row)]
		return s.close()
	}
	for i := len(s.open) - 1; i >= 0; i-- {
		if s.open[i].writer.Size() >= s.maxFileSize {
			if err := s.closeFile(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *fileSet) append(cell *hfile.Cell) error {
	for _, f := range s.open {
		if bytes.Equal(f.familyName, cell.Family) {
			f.cells++
			return f.explain(f.writer.Append(cell))
		}
	}
	if err := s.create(string(cell.Family)); err != nil {
		return err
	}
	return s.append(cell)
}

func (s *fileSet) create(family string) error {
	options, err := s.layout.fileOptions(family)
	if err != nil {
		return err
	}
	options.Tags = s.tags
	name := fmt.Sprintf("%s-%06d", s.prefix, len(s.files))
	f := &openFile{file: &file{fs: s.fs, path: path.Join(s.dir, family, name), family: family}, familyName: []byte(family)}
	if err := s.fs.MkdirAll(path.Dir(f.path)); err != nil {
		return err
	}
	if s.temporary && s.fs == storage.Local {
		out := new(storage.PassingFile)
		out.File, err = os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		f.out = out
	} else {
		f.out, err = s.fs.Create(f.path)
	}
	if err != nil {
		return err
	}
	s.files, s.open = append(s.files, f.file), append(s.open, f)
	f.writer, err = hfile.NewWriter(f.out, options)
	return err
}

func (s *fileSet) closeFile(i int) error {
	f := s.open[i]
	s.open = slices.Delete(s.open, i, i+1)
	err := cmp.Or(f.writer.Close(), f.out.Close())
	f.size = f.writer.Size()
	return f.explain(err)
}

// close finishes the open files.
func (s *fileSet) close() error {
	for len(s.open) > 0 {
		if err := s.closeFile(0); err != nil {
			return err
		}
	}
	return nil
}

// discard removes every file, finished or not.
func (s *fileSet) discard() (err error) {
	for _, f := range s.open {
		_ = f.out.Close() // Its content is not wanted.
	}
	for _, f := range s.files {
		err = errors.Join(err, s.fs.RemoveAll(f.path))
	}
	s.open, s.files, s.rows, s.region = nil, nil, 0, s.layout.regions[0]
	return err
}
