// Package reader turns a table or a query into rows, whole or in key ranges.
package reader

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/sqltext"
)

// A Source says what to read: a table or a query.
type Source struct {
	Server  session.Config
	Table   string
	Query   string
	Columns []string // none for all
	Where   string   // SQL
	Range   string   // SQL: one of the conditions that Ranges returned
	SplitBy []string // none for the table's key
	Splits  int      // 0 to choose by size
	RawText bool     // leave text in its column's character set
}

// A Shape is what a source's rows look like.
type Shape struct {
	Columns schema.Columns
	Key     []string // the table's primary key
	Rows    int64    // the server's estimate for the whole table; 0 for a query

	all   schema.Columns // those that are not selected too
	table *schema.Table  // nil for a query
}

// Describe checks everything about the source that can be checked without reading it.
func (src Source) Describe(ctx context.Context) (*Shape, error) {
	s, err := session.OpenReadOnly(ctx, src.Server)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return src.describe(ctx, s)
}

func (src Source) describe(ctx context.Context, s *session.Session) (shape *Shape, err error) {
	shape = new(Shape)
	if src.Query != "" {
		shape.all, err = src.queryColumns(ctx)
	} else {
		err = shape.loadTable(ctx, s, src.Table)
	}
	if err != nil {
		return nil, err
	}
	if shape.Columns, err = shape.all.Pick(src.Columns); err != nil {
		return nil, fmt.Errorf("%s has %w", src.name(), err)
	}
	if _, err := src.splitKey(shape); err != nil {
		return nil, err
	}
	if src.Where != "" {
		// Without our brackets around it, a condition cannot close them and escape its range.
		if err := s.Check(ctx, "SELECT 1 FROM "+src.from()+" WHERE "+src.Where); err != nil {
			return nil, fmt.Errorf("in the where option: %w", err)
		}
	}
	if shape.table != nil {
		err = s.Check(ctx, src.selectSQL(shape.Columns.Join(", ", schema.Column.SQL)))
	}
	return shape, err
}

func (shape *Shape) loadTable(ctx context.Context, s *session.Session, name string) (err error) {
	if shape.table, err = schema.Load(ctx, s, name); err != nil {
		return err
	}
	shape.all, shape.Key = shape.table.Columns, shape.table.PrimaryKey()
	// The plan's estimate is current, where MySQL's TABLE_ROWS may be a day old.
	// Without one, as for a view that we may not look into, the table counts as small.
	plan, _ := s.Record(ctx, "EXPLAIN FORMAT=TRADITIONAL SELECT 1 FROM "+shape.table.SQL())
	shape.Rows = plan.Int("rows")
	return nil
}

// queryColumns starts the query with a limit of no rows, on a connection that it then drops.
func (src Source) queryColumns(ctx context.Context) (schema.Columns, error) {
	config := src.Server
	config.Booleans = true
	s, err := session.OpenReadOnly(ctx, config)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if _, err := s.Exec(ctx, "SET sql_select_limit = 0"); err != nil {
		return nil, err
	}
	result, err := s.Stream(ctx, src.Query)
	if err != nil {
		return nil, fmt.Errorf("in the query: %w", err)
	}
	if len(result.Columns()) == 0 {
		return nil, errNoResult
	}
	return schema.OfResult(result), nil
}

func (src Source) name() string {
	if src.Query != "" {
		return "the query"
	}
	return "table " + src.Table
}

// nested and selectSQL end the user's SQL with a newline, in case it ends in a comment.
func nested(query string) string { return "(" + strings.TrimRight(query, "; \t\r\n") + "\n)" }

func (src Source) from() string {
	if src.Query != "" {
		return nested(src.Query) + " AS query"
	}
	return sqltext.Name(src.Table)
}

func (src Source) selectSQL(list string, conditions ...string) string {
	sql := "SELECT " + list + " FROM " + src.from()
	conditions = slices.DeleteFunc(append([]string{src.Where, src.Range}, conditions...), func(c string) bool { return c == "" })
	if len(conditions) > 0 {
		sql += " WHERE (" + strings.Join(conditions, "\n) AND (") + "\n)"
	}
	return sql
}
