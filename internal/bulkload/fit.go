package bulkload

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/storage"
)

// maxFilesPerStore is how many files one family of a region is given. HBase's
// own loader fails beyond the same number; here they are merged.
const maxFilesPerStore = 32

// fit returns the pending files of each region. It first replaces those that
// cross a boundary, and those that would crowd a region, by local copies that do not.
func (l *loader) fit(ctx context.Context, to layout) ([][]*file, error) {
	batches := make([][]*file, len(to.regions))
	for _, f := range l.pending {
		pieces := []*file{f}
		if !to.regions[hbase.FindRegion(to.regions, f.first)].Contains(f.last) {
			var err error
			if pieces, err = l.rewrite(ctx, to, pieces, cut); err != nil {
				return nil, err
			}
		}
		for _, piece := range pieces {
			i := hbase.FindRegion(to.regions, piece.first)
			batches[i] = append(batches[i], piece)
		}
	}
	for i, batch := range batches {
		for _, family := range familiesOf(batch) {
			inFamily := func(f *file) bool { return f.family == family }
			crowd := slices.DeleteFunc(slices.Clone(batches[i]), func(f *file) bool { return !inFamily(f) })
			if len(crowd) <= maxFilesPerStore || totalSize(crowd)/to.maxFileSize() >= maxFilesPerStore/2 {
				continue
			}
			merged, err := l.rewrite(ctx, to, crowd, merge)
			if err != nil {
				return nil, err
			}
			batches[i] = append(slices.DeleteFunc(slices.Clone(batches[i]), inFamily), merged...)
		}
	}
	l.pending = slices.Concat(batches...)
	return batches, nil
}

// A transfer writes the cells of some files of one family to a fileSet.
type transfer func(ctx context.Context, from []*file, to *fileSet) error

func (l *loader) rewrite(ctx context.Context, to layout, files []*file, write transfer) (_ []*file, err error) {
	if l.scratch == nil {
		if l.scratch, err = scratch.New("", scratchPrefix); err != nil {
			return nil, err
		}
	}
	l.sets++
	set := newFileSet(to, storage.Local, l.scratch.Path, fmt.Sprintf("rewritten-%06d", l.sets))
	set.temporary, set.tags = true, slices.ContainsFunc(files, func(f *file) bool { return f.tags })
	if err := write(ctx, files, set); err != nil {
		_ = set.discard() // The directory goes when the loader is released.
		return nil, fmt.Errorf("fitting %s to the table's regions: %w", files[0].uri(), err)
	}
	l.rewritten += int64(len(files))
	return set.files, examineAll(ctx, set.files)
}

// cut copies one file, whose cells are in order.
func cut(ctx context.Context, from []*file, to *fileSet) error {
	var row []byte
	err := from[0].eachCell(ctx, func(cell *hfile.Cell) error {
		if !bytes.Equal(cell.Row, row) {
			row = append(row[:0], cell.Row...)
			if err := to.beginRow(row); err != nil {
				return err
			}
		}
		return to.append(cell)
	})
	if err != nil {
		return err
	}
	return to.close()
}

func merge(ctx context.Context, from []*file, to *fileSet) error {
	s := stager{files: to, row: rowBuffer{keepMarkers: true}}
	defer s.release()
	if err := s.addFiles(ctx, from); err != nil {
		return err
	}
	return s.finish(ctx)
}
