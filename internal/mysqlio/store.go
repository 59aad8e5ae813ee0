// Package mysqlio is the side-car for mysql:// URLs. It turns URLs into the
// requests of its packages reader and writer. docs/mysql.md lists the options.
package mysqlio

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/writer"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
)

// Store is the [sidecar.Store] for MySQL and MariaDB.
type Store struct{ Counters *status.Counters }

const counterGroup = "MySQL"

// Describe returns the columns with their SQL types, and the key.
func (Store) Describe(ctx context.Context, u *sidecar.URL, access sidecar.Access) (*sidecar.Description, error) {
	if access == sidecar.Writing {
		target, err := parseTarget(u)
		if err != nil {
			return nil, err
		}
		layout, err := target.Describe(ctx)
		if err != nil {
			return nil, err
		}
		d := description(layout.Fields, layout.Key.Names())
		d.Partial, d.WriteOptions = !layout.Atomic(), writeOptions
		return d, nil
	}
	src, err := parseSource(u)
	if err != nil {
		return nil, err
	}
	shape, err := src.Describe(ctx)
	if err != nil {
		return nil, err
	}
	return description(shape.Columns, shape.Key), nil
}

func description(columns schema.Columns, key []string) *sidecar.Description {
	d := &sidecar.Description{Key: key}
	for _, c := range columns {
		d.Columns = append(d.Columns, sidecar.Column{
			Name: c.Name, Type: c.Type, Nullable: c.Nullable, Binary: c.Kind == schema.Binary || c.Kind == schema.Opaque,
		})
	}
	return d
}

// Splits returns the URL once for each key range.
func (Store) Splits(ctx context.Context, u *sidecar.URL) ([]*sidecar.URL, error) {
	src, err := parseSource(u)
	if err != nil {
		return nil, err
	}
	ranges, err := src.Ranges(ctx)
	if err != nil {
		return nil, err
	}
	splits := make([]*sidecar.URL, len(ranges))
	for i, condition := range ranges {
		if splits[i] = u.Without("splits", "split-by"); condition != "" {
			splits[i] = splits[i].With("range", condition)
		}
	}
	return splits, nil
}

// Read streams the rows of a table, a query or a split.
func (s Store) Read(ctx context.Context, u *sidecar.URL, w io.Writer) error {
	src, err := parseSource(u)
	if err != nil {
		return err
	}
	counter := &lineCounter{w: w}
	defer func() { s.Counters.Add(counterGroup, "Rows read", counter.lines) }()
	return src.Read(ctx, counter)
}

type lineCounter struct {
	w     io.Writer
	lines int64
}

func (c *lineCounter) Write(block []byte) (int, error) {
	c.lines += int64(bytes.Count(block, []byte("\n")))
	return c.w.Write(block)
}

// Estimate gauges a read by the number of rows that the server expects.
func (Store) Estimate(ctx context.Context, u *sidecar.URL, _ []byte) (sidecar.Gauge, error) {
	src, err := parseSource(u)
	if err != nil {
		return nil, err
	}
	rows, err := src.Estimate(ctx)
	if rows == 0 {
		return nil, err
	}
	return func(earlier int64, _ []byte) float64 { return float64(earlier) / float64(rows) }, err
}

// Write stores the rows in one transaction.
func (s Store) Write(ctx context.Context, u *sidecar.URL, rows *sidecar.Rows) error {
	target, err := parseTarget(u)
	if err != nil {
		return err
	}
	if target.Mode == writer.Replace && rows.Bare() {
		return errors.New("mode=replace cannot take standard input, where a killed producer looks like the end of the rows: " +
			"name files, or wrap the producer as in mysql-io write URL -- COMMAND")
	}
	unmatched, err := target.Write(ctx, rows)
	if err != nil {
		return err
	}
	s.Counters.Add(counterGroup, "Rows written", rows.Count()-unmatched)
	if target.SkipUnmatched {
		s.Counters.Add(counterGroup, "Rows unmatched", unmatched)
	}
	return nil
}
