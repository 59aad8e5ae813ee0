package bulkload

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/streaming"
)

// InspectCommand returns the verb that shows and verifies HFiles.
func InspectCommand() *cobra.Command {
	var cells bool
	command := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Show and verify HFiles, or a directory of FAMILY/HFILE",
		Long: `Show and verify HFiles, or a directory of FAMILY/HFILE, local or hdfs://.

Every checksum is checked, and the order of the cells, the index, the row bloom
filter and what the file says of itself. The exit status is 1 if any file fails.`,
		Example: "  hbase-io inspect hdfs:///user/me/hfiles\n  hbase-io inspect --cells hfiles/cf/part-00000-000000",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			return inspect(command.Context(), command.OutOrStdout(), names, cells)
		},
	}
	command.Flags().BoolVar(&cells, "cells", false, "print the cells as format=cells does, a delete marker's type in a fifth field")
	return command
}

func inspect(ctx context.Context, stdout io.Writer, names []string, cells bool) error {
	out := bufio.NewWriterSize(stdout, 1<<20)
	show := showSummary
	if cells {
		show = showCells
	}
	var failures []error
	for _, name := range names {
		files, err := findFiles(ctx, name)
		failures = append(failures, err)
		for _, f := range files {
			failures = append(failures, f.read(func(r *hfile.Reader) error { return f.explain(show(out, f, r)) }))
			if err := errors.Join(out.Flush(), context.Cause(ctx)); err != nil {
				return err
			}
		}
	}
	err := errors.Join(failures...)
	if err != nil && cells {
		streaming.MarkBroken(stdout)
	}
	return err
}

func findFiles(ctx context.Context, name string) ([]*file, error) {
	fs, path, err := storage.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	info, err := fs.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []*file{{fs: fs, path: path, size: info.Size()}}, nil
	}
	files, err := listFiles(ctx, name)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no FAMILY/HFILE", name)
	}
	return files, err
}

func showSummary(out *bufio.Writer, f *file, r *hfile.Reader) error {
	info := r.Info()
	line := func(label, format string, args ...any) {
		fmt.Fprintf(out, "  %-12s %s\n", label, fmt.Sprintf(format, args...))
	}
	fmt.Fprintln(out, f.uri())
	line("size", "%d bytes", f.size)
	line("cells", "%d", info.Cells)
	if info.Cells > 0 {
		line("family", "%s", hbase.Printable(info.First.Family))
		line("first row", "%s", hbase.Printable(info.First.Row))
		line("last row", "%s", hbase.Printable(info.Last.Row))
		line("oldest", "%s", showTime(info.Oldest))
		line("newest", "%s", showTime(info.Newest))
	}
	line("compression", "%s", info.Compression)
	line("encoding", "%s", hbase.Printable([]byte(info.Encoding)))
	line("bloom filter", "%s", hbase.Printable([]byte(info.Bloom)))
	line("index levels", "%d", info.IndexLevels)
	totals, err := r.Verify()
	if err != nil {
		line("verified", "no")
		return err
	}
	line("data blocks", "%d", totals.DataBlocks)
	line("rows", "%d", totals.Rows)
	line("verified", "yes")
	return nil
}

func showTime(millis int64) string {
	return fmt.Sprintf("%d (%s)", millis, time.UnixMilli(millis).UTC().Format(time.RFC3339))
}

func showCells(out *bufio.Writer, _ *file, r *hfile.Reader) error {
	if _, err := r.Verify(); err != nil {
		return err
	}
	cells := r.Scan(nil)
	for cells.Next() {
		cell := cells.Cell()
		line := hbaseio.AppendCell(out.AvailableBuffer(), cell)
		if cell.Type != hfile.Put {
			line = append(append(line, '\t'), cell.Type.String()...)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return cells.Err()
}
