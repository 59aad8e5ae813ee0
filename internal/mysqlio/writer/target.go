// Package writer stores rows in a table, in one transaction.
//
// Rows pass three stages. The encoder checks each value for what the server
// would alter without a word. The orderer sends shuffled keys through the
// sorter. The sender, on its own goroutine, tries the fastest statement on each
// batch and, at any warning, takes it back and repeats it with strict
// statements, halving until the row at fault stands alone.
package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
)

// A Mode says what becomes of the rows that a table already has.
type Mode string

// The modes.
const (
	Insert  Mode = "insert"  // they stay, and a duplicate key is an error
	Upsert  Mode = "upsert"  // one with the same key is updated
	Update  Mode = "update"  // likewise, but nothing is inserted
	Replace Mode = "replace" // all are deleted
)

// A Target says where and how to write.
type Target struct {
	Server  session.Config
	Table   string
	Columns []string // none for all
	Mode    Mode

	Key           []string // what Update matches rows by; none for a unique key
	SkipUnmatched bool     // Update may meet rows that match nothing
	AllowPartial  bool     // accept a table that cannot roll back
	InsertOnly    bool     // never use LOAD DATA
	RawText       bool     // text arrives in its column's character set
}

// A Layout is a target checked against its table.
type Layout struct {
	Fields schema.Columns // what a row holds
	Key    schema.Columns // what identifies a row, if the fields cover a key

	target  Target
	table   *schema.Table
	stored  schema.Columns // the fields that are not generated
	changed schema.Columns // those that Upsert and Update assign
	facts   facts
}

// Describe checks everything about the target that can be checked without writing.
func (t Target) Describe(ctx context.Context) (*Layout, error) {
	s, err := session.Open(ctx, t.Server)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return t.describe(ctx, s)
}

func (t Target) describe(ctx context.Context, s *session.Session) (l *Layout, err error) {
	l = &Layout{target: t}
	if l.table, err = schema.Load(ctx, s, t.Table); err != nil {
		return nil, err
	}
	if err := l.chooseColumns(); err != nil {
		return nil, err
	}
	if err := l.chooseKey(); err != nil {
		return nil, err
	}
	if l.facts, err = loadFacts(ctx, s, t); err != nil {
		return nil, err
	}
	if err := l.facts.permit(t); err != nil {
		return nil, err
	}
	if t.Mode == Replace {
		if err := s.Check(ctx, "DELETE FROM "+l.table.SQL()); err != nil {
			return nil, err
		}
	}
	nulls := row{text: []byte(strings.Repeat("\t\\N", len(l.stored))[1:])}
	return l, s.Check(ctx, string(newStatements(l).strict([]row{nulls})))
}

func (l *Layout) chooseColumns() (err error) {
	if l.Fields, err = l.table.Columns.Pick(l.target.Columns); err != nil {
		return fmt.Errorf("table %s has %w", l.table.Name, err)
	}
	for i, c := range l.Fields {
		if l.Fields.Index(c.Name) != i {
			return fmt.Errorf("the columns option names %s twice", c.Name)
		}
		if l.target.RawText && (c.Kind == schema.Text || c.Kind == schema.Enum) {
			l.Fields[i].Kind = schema.Binary
		}
	}
	if l.stored = l.Fields.Without(func(c schema.Column) bool { return c.Generated }); len(l.stored) == 0 {
		return errors.New("the columns option names only generated columns, which cannot be written")
	}
	for _, c := range l.table.Columns {
		if c.Required && !l.stored.Has(c.Name) && l.target.Mode != Update {
			return fmt.Errorf("column %s of table %s has no default: add it to the columns option", c.Name, l.table.Name)
		}
	}
	return nil
}

func (l *Layout) chooseKey() (err error) {
	names, unique := l.target.Key, l.table.UniqueKeys()
	if i := slices.IndexFunc(unique, func(key schema.Index) bool { return l.stored.Has(key.Columns...) }); i >= 0 && len(names) == 0 {
		names = unique[i].Columns
	}
	if len(names) > 0 {
		if l.Key, err = l.stored.Pick(names); err != nil {
			return fmt.Errorf("option key: the rows have %w", err)
		}
	}
	l.changed = l.stored.Without(func(c schema.Column) bool { return l.Key.Has(c.Name) })
	switch mode := l.target.Mode; {
	case mode == Update && len(l.Key) == 0:
		return fmt.Errorf("mode=update finds no primary or unique key of table %s among the columns: name the columns to match with key=", l.table.Name)
	case mode == Update && len(l.changed) == 0:
		return errors.New("mode=update has nothing to set: every column is part of the key")
	case mode == Upsert && !l.keyIsUnique():
		return fmt.Errorf("mode=upsert needs a primary or unique key of table %s among the columns, or every row would count as new", l.table.Name)
	case mode == Upsert && len(l.changed) == 0:
		l.changed = l.Key
	}
	return nil
}

// Atomic reports whether a failed write leaves the table as it was.
func (l *Layout) Atomic() bool { return l.facts.transactional }

func (l *Layout) keyIsUnique() bool {
	return slices.ContainsFunc(l.table.UniqueKeys(), func(key schema.Index) bool { return l.Key.Has(key.Columns...) })
}

// keyIsExact reports whether two rows name the same row of the table only if
// their sort keys are equal. Under a collation, "a" and "A" need not.
func (l *Layout) keyIsExact() bool {
	return l.keyIsUnique() && !slices.ContainsFunc(l.Key, func(c schema.Column) bool { return c.Kind != schema.Integer })
}

// mayReorder reports whether sorting the rows by key cannot change the outcome.
func (l *Layout) mayReorder() bool {
	if len(l.Key) == 0 || l.facts.orderMatters || !l.facts.transactional {
		return false
	}
	if l.target.Mode == Insert || l.target.Mode == Replace {
		// Generated ids follow the order of the input.
		return !slices.ContainsFunc(l.table.Columns, func(c schema.Column) bool { return c.AutoIncrement && !l.Key.Has(c.Name) })
	}
	return l.keyIsExact() && len(l.table.UniqueKeys()) == 1
}
