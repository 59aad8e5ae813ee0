package writer

import (
	"context"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/sqltext"
)

// facts are what the server and the table are like, beyond their columns.
type facts struct {
	mariaDB       bool
	localInfile   bool
	maxPacket     int
	hidesWarnings bool

	engine        string // "" for a view
	transactional bool
	orderMatters  bool // the table has triggers, or refers to itself

	referenced bool   // another table has a foreign key to this one; looked up for Replace only
	cascade    string // one that a deletion here would change
}

func loadFacts(ctx context.Context, s *session.Session, t Target) (facts, error) {
	record, err := s.Record(ctx, fmt.Sprintf(`SELECT
		VERSION() AS version, @@local_infile + 0 AS local_infile, @@max_allowed_packet AS packet, @@max_error_count AS warnings,
		t.ENGINE AS engine, (SELECT TRANSACTIONS FROM information_schema.ENGINES e WHERE e.ENGINE = t.ENGINE) AS transactions,
		(SELECT COUNT(*) FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %[1]s AND EVENT_OBJECT_TABLE = %[2]s) +
		(SELECT COUNT(*) FROM information_schema.KEY_COLUMN_USAGE
			WHERE TABLE_SCHEMA = %[1]s AND TABLE_NAME = %[2]s AND REFERENCED_TABLE_NAME = %[2]s) AS ordered
		FROM information_schema.TABLES t WHERE TABLE_SCHEMA = %[1]s AND TABLE_NAME = %[2]s`,
		sqltext.Literal(t.Server.Database), sqltext.Literal(t.Table)))
	if err != nil {
		return facts{}, err
	}
	f := facts{
		mariaDB:       strings.Contains(record["version"], "MariaDB"),
		localInfile:   record.Int("local_infile") != 0,
		maxPacket:     int(record.Int("packet")),
		hidesWarnings: record.Int("warnings") < minWarnings,
		engine:        record["engine"],
		transactional: record["transactions"] == "YES",
		orderMatters:  record.Int("ordered") > 0,
	}
	if t.Mode == Replace {
		err = f.loadReferences(ctx, s, t)
	}
	return f, err
}

func (f *facts) loadReferences(ctx context.Context, s *session.Session, t Target) error {
	references, err := s.Records(ctx, fmt.Sprintf(`SELECT
		CONCAT(CONSTRAINT_SCHEMA, '.', TABLE_NAME) AS child, CONSTRAINT_NAME AS name, DELETE_RULE AS rule
		FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE UNIQUE_CONSTRAINT_SCHEMA = %[1]s AND REFERENCED_TABLE_NAME = %[2]s
		AND NOT (CONSTRAINT_SCHEMA = %[1]s AND TABLE_NAME = %[2]s)`,
		sqltext.Literal(t.Server.Database), sqltext.Literal(t.Table)))
	for _, r := range references {
		f.referenced = true
		if r["rule"] != "RESTRICT" && r["rule"] != "NO ACTION" {
			f.cascade = fmt.Sprintf("%s, whose foreign key %s is ON DELETE %s", r["child"], r["name"], r["rule"])
		}
	}
	return err
}

// permit refuses a write that could do damage beyond undoing.
func (f facts) permit(t Target) error {
	switch {
	case f.cascade != "":
		return fmt.Errorf("mode=replace on table %s would also change %s: use mode=upsert", t.Table, f.cascade)
	case f.transactional || t.AllowPartial:
		return nil
	case f.engine == "":
		return fmt.Errorf("%s is a view, whose tables may be unable to roll back: write to the table, or add allow-partial=true", t.Table)
	}
	return fmt.Errorf("table %s is %s, which cannot roll back, so a failure would leave part of the rows in it: "+
		"convert it to InnoDB, or add allow-partial=true", t.Table, f.engine)
}
