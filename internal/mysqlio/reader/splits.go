package reader

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
)

const (
	rowsPerSplit     = 250_000
	maxDefaultSplits = 4
)

// Ranges returns SQL conditions that divide the source's rows about equally.
// There are fewer than asked for if the key has too few values, and the only
// one is "" if the source cannot or need not be divided.
func (src Source) Ranges(ctx context.Context) ([]string, error) {
	s, err := session.OpenReadOnly(ctx, src.Server)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	shape, err := src.describe(ctx, s)
	if err != nil {
		return nil, err
	}
	k, err := src.splitKey(shape)
	if err != nil {
		return nil, err
	}
	count := src.splitCount(shape)
	if count == 1 || len(k.columns) == 0 || src.Range != "" {
		return []string{src.Range}, nil
	}
	if bounds, err := src.denseBounds(ctx, s, shape, k, count); bounds != nil || err != nil {
		return k.ranges(bounds, false), err
	}
	return src.walkedRanges(ctx, s, k, count)
}

func (src Source) splitCount(shape *Shape) int64 {
	switch {
	case src.Splits > 0:
		return int64(src.Splits)
	case shape.table == nil:
		return maxDefaultSplits
	}
	return min(1+shape.Rows/rowsPerSplit, maxDefaultSplits)
}

// denseBounds spares the common table, whose integer primary key has few gaps,
// a pass over its index: ranges of equal width are then of about equal size.
// It returns nil for any other source.
func (src Source) denseBounds(ctx context.Context, s *session.Session, shape *Shape, k key, count int64) ([]bound, error) {
	column := k.columns[0]
	if src.Where != "" || column.Kind != schema.Integer || len(shape.Key) != 1 || !slices.Equal(shape.Key, k.columns.Names()) {
		return nil, nil
	}
	ends, err := s.Record(ctx, src.selectSQL(fmt.Sprintf("MIN(%[1]s) AS low, MAX(%[1]s) AS high", column.SQL())))
	low, found := new(big.Int).SetString(ends["low"], 10)
	if !found {
		return nil, err
	}
	high, _ := new(big.Int).SetString(ends["high"], 10)
	span := high.Sub(high, low)
	if !span.IsInt64() || span.Int64() > shape.Rows+shape.Rows/4 || span.Int64() < count {
		return nil, nil
	}
	var bounds []bound
	for i := int64(1); i < count; i++ {
		offset := big.NewInt((span.Int64()+1)*i/count - 1)
		bounds = append(bounds, bound{offset.Add(offset, low).String()})
	}
	return bounds, nil
}

// walkedRanges counts the rows, then steps through them in key order.
func (src Source) walkedRanges(ctx context.Context, s *session.Session, k key, count int64) ([]string, error) {
	list := "COUNT(*) AS total"
	if k.hasNull() != "" {
		list += ", SUM(" + k.hasNull() + ") AS nulls"
	}
	counts, err := s.Record(ctx, src.selectSQL(list))
	if err != nil {
		return nil, err
	}
	rows := counts.Int("total")
	nullsApart := 2*counts.Int("nulls")*count > rows // they are half a split or more
	if nullsApart {
		count--
	}
	rows -= counts.Int("nulls")
	count = min(count, rows)

	var bounds []bound
	for i := int64(1); i < count; i++ {
		next, err := src.step(ctx, s, k, bounds, rows*i/count-rows*(i-1)/count)
		if err != nil {
			return nil, err
		}
		if next == nil {
			break
		}
		bounds = append(bounds, next)
	}
	return k.ranges(bounds, nullsApart), nil
}

// step returns the key that is the given number of rows past the last bound,
// or nil if there is none.
func (src Source) step(ctx context.Context, s *session.Session, k key, bounds []bound, rows int64) (bound, error) {
	var list []string
	for i, c := range k.columns {
		list = append(list, fmt.Sprintf("%s AS `bound %d`", k.speller(c), i))
	}
	var after string
	if len(bounds) > 0 {
		after = k.after(bounds[len(bounds)-1])
	}
	record, err := s.Record(ctx, fmt.Sprintf("%s ORDER BY %s LIMIT 1 OFFSET %d",
		src.selectSQL(strings.Join(list, ", "), k.hasNoNull(), after), k.columns.Join(", ", k.operand), rows-1))
	if len(record) < len(k.columns) {
		return nil, err
	}
	next := make(bound, len(k.columns))
	for i := range next {
		next[i] = record["bound "+strconv.Itoa(i)]
	}
	return next, nil
}
