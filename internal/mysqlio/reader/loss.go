package reader

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/sqltext"
)

// lossCheck returns an expression that is NULL, or the name of a column whose
// text has a code that Unicode lacks. The server sends "?" for those without a
// warning. It returns "" if no column's character set has such codes.
func lossCheck(columns schema.Columns) string {
	risky := columns.Without(func(c schema.Column) bool {
		return c.Kind != schema.Text || strings.HasPrefix(c.Charset, "utf") ||
			slices.Contains([]string{"", "binary", "latin1", "ucs2"}, c.Charset)
	})
	if len(risky) == 0 {
		return ""
	}
	return "CASE " + risky.Join(" ", func(c schema.Column) string {
		return fmt.Sprintf("WHEN CAST(CONVERT(CONVERT(%[1]s USING utf8mb4) USING %[2]s) AS BINARY) <> CAST(%[1]s AS BINARY) THEN %[3]s",
			c.SQL(), c.Charset, sqltext.Literal(c.Name))
	}) + " END"
}

func lossError(column, where string) error {
	return fmt.Errorf("column %s has a character that Unicode lacks%s; add charset=binary to the URL to carry text as it is stored", column, where)
}

// A markWatcher notes whether a question mark, and so perhaps a loss, has passed.
type markWatcher struct {
	w    io.Writer
	seen bool
}

func (m *markWatcher) Write(block []byte) (int, error) {
	m.seen = m.seen || bytes.IndexByte(block, '?') >= 0
	return m.w.Write(block)
}

// checkQueryLoss looks for losses in a query that has been read. A table's read
// carries the check along, but a query cannot be nested and keep its order.
func checkQueryLoss(ctx context.Context, s *session.Session, query string, columns schema.Columns) error {
	// The columns go by position, since two may have one name.
	numbered := slices.Clone(columns)
	for i := range numbered {
		numbered[i].Name = strconv.Itoa(i)
	}
	with := fmt.Sprintf("WITH riffle_query (%s) AS %s ", numbered.Join(", ", schema.Column.SQL), nested(query))
	charsets, err := s.Record(ctx, with+"SELECT "+numbered.Join(", ", func(c schema.Column) string {
		return "CHARSET(q." + c.SQL() + ") AS " + c.SQL()
	})+" FROM (SELECT 1) AS one LEFT JOIN (SELECT * FROM riffle_query LIMIT 0) AS q ON TRUE")
	if session.Code(err) != 0 { // SHOW and the like cannot be nested
		return nil
	}
	for i, c := range numbered {
		numbered[i].Charset = charsets[c.Name]
	}
	check := lossCheck(numbered)
	if check == "" {
		return err
	}
	found, err := s.Record(ctx, fmt.Sprintf("%sSELECT %s AS lost FROM riffle_query WHERE %[2]s IS NOT NULL LIMIT 1", with, check))
	if found == nil {
		return err
	}
	return lossError(columns[found.Int("lost")].Name, "")
}
