package bulkload

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"time"

	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/streaming"
)

// Stage implements sidecar.Stager. It takes rows in any order, leaves no file
// if it fails, and changes nothing in HBase.
func (s *Store) Stage(ctx context.Context, raw *sidecar.URL, rows *sidecar.Rows, dir string) error {
	return s.stageIn(ctx, raw, rows, dir, streaming.UnderEngine() && raw.Get("hfiles") == "")
}

func (s *Store) stageIn(ctx context.Context, raw *sidecar.URL, rows *sidecar.Rows, dir string, temporary bool) error {
	u, err := s.parseURL(raw)
	if err != nil {
		return err
	}
	if err := u.CheckLines(); err != nil {
		return err
	}
	l, err := readLayout(ctx, u)
	if err != nil {
		return err
	}
	fs, dirPath, err := storage.Resolve(ctx, dir)
	if err != nil {
		return err
	}
	files := newFileSet(l, fs, dirPath, filePrefix())
	files.temporary = temporary
	if err := s.stage(ctx, u, rows, files); err != nil {
		return errors.Join(err, files.discard())
	}
	return nil
}

// filePrefix returns a name that sorts after those of earlier splits,
// earlier reducers, or earlier runs by hand. Files are loaded in name order, and
// the later one wins.
func filePrefix() string {
	partition, err := strconv.Atoi(os.Getenv("mapreduce_task_partition"))
	if err != nil {
		return fmt.Sprintf("rows-%016x", time.Now().UnixNano())
	}
	// Hadoop numbers maps by the size of their splits. The local engine can keep their order.
	inOrder := os.Getenv("riffle_input_in_order") == "true"
	if start, err := strconv.ParseInt(os.Getenv("mapreduce_map_input_start"), 10, 64); err == nil && !inOrder {
		return fmt.Sprintf("map-%012x-%05d", start, partition)
	}
	return fmt.Sprintf("part-%05d", partition)
}

// A lineDecoder has its own copy of the line that its cells point into.
type lineDecoder struct {
	*hbaseio.Decoder
	line []byte
}

func (s *Store) stage(ctx context.Context, u *hbaseio.URL, rows *sidecar.Rows, files *fileSet) error {
	stager := stager{files: files, row: rowBuffer{base: u.Timestamp}}
	defer stager.release()
	// Two decoders take turns, so that a line's cells outlast the next line.
	this, last := &lineDecoder{Decoder: hbaseio.NewDecoder(u)}, &lineDecoder{Decoder: hbaseio.NewDecoder(u)}
	var empty int64
	for rows.Next() {
		this.line = append(this.line[:0], rows.Line()...)
		cells, err := this.Decode(this.line)
		if err != nil {
			return rows.Errorf("%w", err)
		}
		if len(cells) == 0 {
			empty++
			continue
		}
		if err := stager.lend(ctx, cells); err != nil {
			return err
		}
		this, last = last, this
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if err := stager.finish(ctx); err != nil {
		return err
	}
	if err := files.sync(); err != nil {
		return err
	}
	s.Count("Rows staged", files.rows)
	s.Count("Cells staged", totalCells(files.files))
	s.Count("HFiles staged", int64(len(files.files)))
	s.Count("Repeated cells", stager.row.repeats)
	s.Count("Rows with nothing to store", empty)
	return nil
}

// sync makes the directory exist, and the names of its files durable.
func (s *fileSet) sync() error {
	if err := s.fs.MkdirAll(s.dir); err != nil || s.temporary {
		return err
	}
	for _, family := range familiesOf(s.files) {
		if err := s.fs.SyncDir(path.Join(s.dir, family)); err != nil {
			return err
		}
	}
	return s.fs.SyncDir(s.dir)
}
