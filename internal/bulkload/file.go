package bulkload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/storage"
)

// parallelFiles is how many files are read, or regions loaded, at once.
const parallelFiles = 8

// A file is one HFile. It is open only while it is being read.
type file struct {
	fs     storage.FS
	path   string
	family string
	size   int64
	cells  int64

	// Set by examine.
	first, last []byte // rows
	tags        bool
	compression hfile.Compression

	// Set by the loader.
	verified bool
	passing  bool   // the next read should be the last
	upload   string // the URI of the copy that the current session has made, if any
	loaded   bool
	refusals int    // in a row, by refuser
	refuser  string // a region on a server
}

func (f *file) uri() string { return f.fs.URI(f.path) }

// explain puts the file's name before an error, and keeps nil as nil.
func (f *file) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.uri(), err)
}

func (f *file) read(use func(*hfile.Reader) error) error {
	src, err := f.fs.Open(f.path)
	if err != nil {
		return err
	}
	defer src.Close()
	if local, ok := src.(*os.File); ok && f.passing {
		src = &storage.PassingFile{File: local}
	}
	r, err := hfile.NewReader(src, f.size)
	if err != nil {
		return f.explain(err)
	}
	return use(r)
}

// eachCell visits the cells in order. Of several with one key it visits the
// first, which is the one that HBase would return.
func (f *file) eachCell(ctx context.Context, visit func(*hfile.Cell) error) error {
	return f.read(func(r *hfile.Reader) error {
		var key, lastKey []byte
		cells := r.Scan(nil)
		for n := 0; cells.Next(); n++ {
			if key = cells.Cell().AppendKey(key[:0]); string(key) == string(lastKey) {
				continue
			}
			key, lastKey = lastKey, key
			if err := cmp.Or(visit(cells.Cell()), interrupted(ctx, n)); err != nil {
				return err
			}
		}
		return f.explain(cells.Err())
	})
}

// examine reads what the file says of itself.
func (f *file) examine() error {
	return f.read(func(r *hfile.Reader) error {
		info := r.Info()
		f.cells, f.tags, f.compression = info.Cells, info.Tags, info.Compression
		f.first, f.last = slices.Clone(info.First.Row), slices.Clone(info.Last.Row)
		if f.cells > 0 && string(info.First.Family) != f.family {
			return f.explain(fmt.Errorf("its cells are of the family %q, so it belongs in a directory of that name", info.First.Family))
		}
		return nil
	})
}

// verify finds damage, since a server adopts a file without reading its cells.
// HDFS guards against it itself; a local disk, or a copy by hand, does not.
func (f *file) verify() error {
	if f.verified || f.fs != storage.Local {
		return nil
	}
	return f.copyTo(io.Discard)
}

// copyTo verifies the file on the way.
func (f *file) copyTo(dst io.Writer) error {
	err := f.read(func(r *hfile.Reader) error { return f.explain(r.CopyTo(dst)) })
	f.verified = err == nil
	return err
}

// forEachFile works on several files at a time, until one fails.
func forEachFile(ctx context.Context, files []*file, work func(context.Context, *file) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	for _, f := range files {
		group.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return work(ctx, f)
		})
	}
	return group.Wait()
}

func examineAll(ctx context.Context, files []*file) error {
	return forEachFile(ctx, files, func(_ context.Context, f *file) error { return f.examine() })
}

// listFiles finds the files in DIR/FAMILY/, in name order within each family.
func listFiles(ctx context.Context, dir string) ([]*file, error) {
	fileSystem, root, err := storage.Resolve(ctx, dir)
	if err != nil {
		return nil, err
	}
	entries, err := fileSystem.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; a directory on HDFS is written hdfs:///PATH", fileSystem.URI(root))
	} else if err != nil {
		return nil, err
	}
	var files []*file
	var stray string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "_temporary":
			return nil, fmt.Errorf("%s holds _temporary, so the job that writes it is still running or has failed", dir)
		case !entry.IsDir() && entry.Size() > 0 && !storage.IsHidden(name):
			stray = name
		case entry.IsDir() && name != "_logs" && name[0] != '.': // A family's name may start with _.
			family, err := listFamily(fileSystem, path.Join(root, name))
			if err != nil {
				return nil, err
			}
			files = append(files, family...)
		}
	}
	if len(files) == 0 && stray != "" {
		return nil, fmt.Errorf("%s holds %s but no FAMILY/HFILE: name the directory above the families' own, or use write for rows of text", dir, stray)
	}
	return files, nil
}

func listFamily(fileSystem storage.FS, dir string) ([]*file, error) {
	entries, err := fileSystem.ReadDir(dir)
	var files []*file
	for _, entry := range entries {
		if storage.IsHidden(entry.Name()) {
			continue
		}
		f := &file{fs: fileSystem, path: path.Join(dir, entry.Name()), family: path.Base(dir), size: entry.Size()}
		if entry.IsDir() {
			return nil, f.explain(errors.New("a directory stands where an HFile belongs: name the directory that holds FAMILY/HFILE"))
		}
		files = append(files, f)
	}
	return files, err
}

func familiesOf(files []*file) []string {
	var families []string
	for _, f := range files {
		families = append(families, f.family)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

func sum(files []*file, of func(*file) int64) (total int64) {
	for _, f := range files {
		total += of(f)
	}
	return total
}

func totalSize(files []*file) int64 { return sum(files, func(f *file) int64 { return f.size }) }

func totalCells(files []*file) int64 { return sum(files, func(f *file) int64 { return f.cells }) }
