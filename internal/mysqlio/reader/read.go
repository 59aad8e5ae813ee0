package reader

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/sqltext"
	"github.com/riffle-mr/riffle/streaming"
)

const (
	blockSize      = 128 << 10
	maxConnections = 16
	// The driver allocates for every value, and so little stays alive that the
	// collector would run all the time. Ballast spaces its runs out; a higher
	// GOGC would too, but would multiply the memory that a very long row takes.
	ballastSize = 8 << 20
)

var errNoResult = errors.New("the query returns no columns; run other statements with mysql-io exec")

// Read writes the source's rows to w, in blocks of whole lines. If the source
// asks for several splits, they are read at once and their blocks interleave.
func (src Source) Read(ctx context.Context, w io.Writer) error {
	defer runtime.KeepAlive(make([]byte, ballastSize))
	if src.Splits <= 1 {
		return src.readRange(ctx, w)
	}
	ranges, err := src.Ranges(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConnections)
	shared := &sharedWriter{w: w}
	for _, condition := range ranges {
		part := src
		part.Range = condition
		group.Go(func() error { return part.readRange(ctx, shared) })
	}
	return group.Wait()
}

type sharedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *sharedWriter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(p)
}

func (src Source) readRange(ctx context.Context, w io.Writer) error {
	s, err := session.OpenReadOnly(ctx, src.Server)
	if err != nil {
		return err
	}
	defer s.Close()
	if src.Query != "" {
		return src.readQuery(ctx, s, w)
	}
	table, err := schema.Load(ctx, s, src.Table)
	if err != nil {
		return err
	}
	columns, err := table.Columns.Pick(src.Columns)
	if err != nil {
		return fmt.Errorf("%s has %w", src.name(), err)
	}
	list := columns.Join(", ", schema.Column.SQL)
	if check := lossCheck(columns); check != "" && !src.RawText {
		list += ", " + check
	}
	result, err := src.start(ctx, s, src.selectSQL(list))
	if err != nil {
		return err
	}
	return copyRows(w, result, columns)
}

// readQuery wraps the query only if it must: a derived table loses its order,
// and can hold neither SHOW nor two columns of one name.
func (src Source) readQuery(ctx context.Context, s *session.Session, w io.Writer) error {
	query := src.Query
	if len(src.Columns) > 0 {
		names := make([]string, len(src.Columns))
		for i, name := range src.Columns {
			names[i] = sqltext.Name(name)
		}
		query = src.selectSQL(strings.Join(names, ", "))
	} else if src.Where != "" || src.Range != "" {
		query = src.selectSQL("*")
	}
	// The check that may follow must see the same rows.
	if _, err := s.Exec(ctx, "START TRANSACTION"); err != nil {
		return err
	}
	result, err := src.start(ctx, s, query)
	if err != nil {
		return err
	}
	if len(result.Columns()) == 0 {
		return errNoResult
	}
	columns, marks := schema.OfResult(result), &markWatcher{w: w}
	if err := copyRows(marks, result, columns); err != nil || !marks.seen || src.RawText {
		return err
	}
	if err := result.Close(); err != nil {
		return err
	}
	if err := checkQueryLoss(ctx, s, query, columns); err != nil {
		return fmt.Errorf("checking the query's text: %w", err)
	}
	return nil
}

func (src Source) start(ctx context.Context, s *session.Session, query string) (*session.Result, error) {
	if src.RawText {
		if _, err := s.Exec(ctx, "SET character_set_results = NULL"); err != nil {
			return nil, err
		}
	}
	return s.Stream(ctx, query)
}

func copyRows(w io.Writer, result *session.Result, columns schema.Columns) error {
	values := make([]driver.Value, len(result.Columns()))
	loss := values[len(columns):]
	block := make([]byte, 0, 2*blockSize)
	for rows := 0; ; rows++ {
		if err := result.Next(values); err != nil {
			if !errors.Is(err, io.EOF) {
				return fmt.Errorf("after %d rows: %w", rows, err)
			}
			_, err = w.Write(block)
			return err
		}
		if len(loss) > 0 && loss[0] != nil {
			return lossError(fmt.Sprintf("%s", loss[0]), fmt.Sprintf(", in the row starting %.60q", appendRow(nil, columns, values)))
		}
		if block = appendRow(block, columns, values); len(block) >= blockSize {
			if _, err := w.Write(block); err != nil {
				return err
			}
			block = block[:0]
		}
	}
}

// Execute runs any one statement, and commits it. It writes a line of column
// names and the rows, or else a line with the number of rows affected.
func Execute(ctx context.Context, server session.Config, statement string, w io.Writer) error {
	s, err := session.Open(ctx, server)
	if err != nil {
		return err
	}
	defer s.Close()
	result, err := s.Stream(ctx, statement)
	if err != nil {
		return err
	}
	columns := schema.OfResult(result)
	if len(columns) == 0 {
		if err := result.Close(); err != nil {
			return err
		}
		count, err := s.Record(ctx, "SELECT ROW_COUNT() AS n")
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(w, "%d rows affected\n", max(count.Int("n"), 0))
		return err
	}
	header := columns.Join("\t", func(c schema.Column) string { return string(streaming.AppendField(nil, []byte(c.Name))) })
	if _, err := fmt.Fprintln(w, header); err != nil {
		return err
	}
	return copyRows(w, result, columns)
}
