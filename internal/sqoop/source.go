package sqoop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqltext"
	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

const conditionsMark = "$CONDITIONS"

// A source is the rows that an import reads.
type source struct {
	url        *sidecar.URL // of all rows and columns
	from       string       // the same in SQL
	all        columns
	primaryKey []string

	selected   columns
	conditions []string
	splitBy    string // a column of all, or "" for mysql-io's choice
}

// withoutMark makes a query whole. mysql-io puts each split's condition around
// it, where no OR of the user's can undo it.
func withoutMark(query string) string {
	return strings.TrimRight(strings.ReplaceAll(query, conditionsMark, "(1 = 1)"), "; \t\r\n")
}

func (r *run) openSource(ctx context.Context) (src *source, err error) {
	query := withoutMark(r.Get("query"))
	src = &source{url: r.db.server.With("query", query), from: "(" + query + "\n) AS query"}
	if query == "" {
		src.from = quoteNames(sqltext.BareName(r.Get("table")))
		if src.url, err = r.db.table(r.Get("table")); err != nil {
			return nil, err
		}
	}
	description, err := r.describe(ctx, r.db.forCall(src.url), sidecar.Reading)
	if err != nil {
		return nil, err
	}
	src.all, src.primaryKey = r.columnsOf(description), description.Key
	if !r.Has("columns") {
		src.selected = slices.Clone(src.all)
	}
	for _, name := range nameList(r.Get("columns")) {
		i, err := src.all.index(name)
		if err != nil {
			return nil, fmt.Errorf("--columns: %w", err)
		}
		src.selected = append(src.selected, src.all[i])
	}
	if len(src.selected) == 0 {
		return nil, errors.New("--columns names no column")
	}
	if where := strings.TrimSpace(r.Get("where")); where != "" {
		src.conditions = append(src.conditions, where)
	}
	if name := r.Get("split-by"); name != "" {
		r.chooseSplit(src, name)
	}
	return src, nil
}

func (r *run) chooseSplit(src *source, name string) {
	i, err := src.all.index(name)
	names := src.all.names()
	switch slices.Sort(names); {
	case err != nil:
		r.Warn(fmt.Sprintf("--split-by is ignored, which changes no row: %v", err))
	case len(slices.CompactFunc(names, strings.EqualFold)) < len(src.all):
		r.Warn("the query is read in one piece, since two of its columns have one name")
	default:
		src.splitBy = src.all[i].Name
	}
}

// where returns the conditions as one. Each may end in a comment.
func (src *source) where() string {
	if len(src.conditions) < 2 {
		return strings.Join(src.conditions, "")
	}
	return "(" + strings.Join(src.conditions, "\n) AND (") + "\n)"
}

// input returns the URL that reads the source in so many splits; 0 leaves their number to mysql-io.
func (src *source) input(splits int) *sidecar.URL {
	u := src.url
	if !slices.Equal(src.selected, src.all) {
		u = u.With("columns", quoteNames(src.selected.names()...))
	}
	if where := src.where(); where != "" {
		u = u.With("where", where)
	}
	if src.splitBy != "" {
		u = u.With("split-by", quoteNames(src.splitBy))
	} else if u.Get("query") != "" {
		splits = 1
	}
	if splits > 0 {
		u = u.With("splits", strconv.Itoa(splits))
	}
	return u
}

// bound keeps to the range that --boundary-query gives.
func (r *run) bound(ctx context.Context, src *source) error {
	if !r.Has("boundary-query") {
		return nil
	}
	name := src.splitBy
	if !r.Has("split-by") && len(src.primaryKey) > 0 {
		name = src.primaryKey[0]
	}
	i, err := src.all.index(name)
	if err != nil {
		return errors.New("--boundary-query needs the column that it bounds: name one of the rows' columns with --split-by")
	}
	query := withoutMark(r.Get("boundary-query"))
	ends, err := r.db.firstRow(ctx, query)
	if err != nil {
		return fmt.Errorf("--boundary-query: %w", err)
	}
	if len(ends) != 2 {
		return errors.New("--boundary-query must return one row, with the least and the greatest value")
	}
	c := src.all[i]
	if c.Kind == value.Text {
		// Sqoop compares as the bounds are typed: '9' is between 1 and 10, but not between '1' and '10'.
		bounds, err := r.db.client.Describe(ctx, r.db.forCall(r.db.server.With("query", query)), sidecar.Reading)
		if err != nil {
			return fmt.Errorf("--boundary-query: %w", err)
		}
		c.Kind = value.KindOf(bounds.Columns[0].Type)
	}
	low, high := fieldLiteral(c, ends[0]), fieldLiteral(c, ends[1])
	r.Warn(fmt.Sprintf("--boundary-query leaves out any row whose %s is below %s or above %s", c.Name, low, high))
	src.conditions = append(src.conditions, fmt.Sprintf("%s BETWEEN %s AND %s OR %[1]s IS NULL", quoteNames(c.Name), low, high))
	return nil
}

func fieldLiteral(c value.Column, field []byte) string {
	if streaming.IsNull(field) {
		return "NULL"
	}
	return literal(c, string(streaming.AppendUnescaped(nil, field)))
}
