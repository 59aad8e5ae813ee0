package reader

import (
	"context"
	"fmt"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
)

// Estimate returns about how many rows a read will give, without counting
// them. It is 0 for a query or a condition, where the server's guess can be
// wrong by any factor.
func (src Source) Estimate(ctx context.Context) (int64, error) {
	if src.Query != "" || src.Where != "" {
		return 0, nil
	}
	s, err := session.OpenReadOnly(ctx, src.Server)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	shape, err := src.describe(ctx, s)
	if err != nil {
		return 0, err
	}
	if src.Range == "" {
		return shape.Rows, nil
	}
	plan, err := s.Record(ctx, "EXPLAIN FORMAT=TRADITIONAL "+src.selectSQL("1"))
	if err != nil || plan["type"] != "range" {
		return 0, err
	}
	// InnoDB tends to double a range's rows, which an integer key's width bounds.
	if key, _ := shape.all.Pick(shape.Key); len(shape.Key) == 1 && len(key) == 1 && key[0].Kind == schema.Integer && plan["key"] == "PRIMARY" {
		width, _ := s.Record(ctx, src.selectSQL(fmt.Sprintf("MAX(%[1]s) - MIN(%[1]s) + 1 AS n", key[0].SQL())))
		if n := width.Int("n"); n > 0 {
			return min(n, plan.Int("rows")), nil
		}
	}
	return plan.Int("rows"), nil
}
