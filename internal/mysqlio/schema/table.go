package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/sqltext"
)

const (
	codeNoSuchTable = 1146
	tablesShown     = 12
)

// An Index is an index of a table.
type Index struct {
	Name    string
	Columns []string // an expression has an empty name
	Unique  bool
}

// A Table is a table or a view of the session's database.
type Table struct {
	Name    string
	Columns Columns // in order, invisible and generated ones included
	Indexes []Index // the primary key first, then the unique ones
}

// SQL returns the table's quoted name.
func (t *Table) SQL() string { return sqltext.Name(t.Name) }

// PrimaryKey returns the names of the primary key's columns, if there is one.
func (t *Table) PrimaryKey() []string {
	if len(t.Indexes) > 0 && t.Indexes[0].Name == "PRIMARY" {
		return t.Indexes[0].Columns
	}
	return nil
}

// UniqueKeys returns the primary key and the unique indexes.
func (t *Table) UniqueKeys() []Index {
	return slices.DeleteFunc(slices.Clone(t.Indexes), func(index Index) bool { return !index.Unique })
}

// Load reads a table's definition.
func Load(ctx context.Context, s *session.Session, name string) (*Table, error) {
	t := &Table{Name: name}
	columns, err := s.Records(ctx, "SHOW FULL COLUMNS FROM "+t.SQL())
	if session.Code(err) == codeNoSuchTable {
		return nil, fmt.Errorf("%w%s", err, listTables(ctx, s))
	}
	if err != nil {
		return nil, err
	}
	for _, record := range columns {
		t.Columns = append(t.Columns, tableColumn(record))
	}
	parts, err := s.Records(ctx, "SHOW INDEX FROM "+t.SQL())
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if part["Seq_in_index"] == "1" {
			t.Indexes = append(t.Indexes, Index{Name: part["Key_name"], Unique: part["Non_unique"] == "0"})
		}
		last := &t.Indexes[len(t.Indexes)-1]
		last.Columns = append(last.Columns, part["Column_name"])
	}
	return t, nil
}

func tableColumn(record session.Record) Column {
	c := NewColumn(record["Field"], record["Type"])
	c.Charset, _, _ = strings.Cut(record["Collation"], "_")
	c.Nullable = record["Null"] == "YES"
	extra := record["Extra"]
	c.AutoIncrement = strings.Contains(extra, "auto_increment")
	c.Generated = strings.Contains(extra, "VIRTUAL GENERATED") || strings.Contains(extra, "STORED GENERATED")
	_, hasDefault := record["Default"]
	c.Required = !c.Nullable && !hasDefault && !c.AutoIncrement && !c.Generated && !strings.HasPrefix(c.Type, "enum")
	return c
}

// listTables returns a hint for a mistyped table name, or nothing.
func listTables(ctx context.Context, s *session.Session) string {
	records, _ := s.Records(ctx, fmt.Sprintf(
		"SELECT TABLE_NAME AS name FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() ORDER BY 1 LIMIT %d", tablesShown+1))
	if len(records) == 0 {
		return ""
	}
	names := make([]string, len(records))
	for i, record := range records {
		names[i] = record["name"]
	}
	if len(names) > tablesShown {
		names[tablesShown] = "..."
	}
	return "; the tables are " + strings.Join(names, ", ")
}
