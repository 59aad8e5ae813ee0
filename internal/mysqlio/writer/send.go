package writer

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
)

const (
	codeDuplicate = 1062
	// packetOverhead is what the protocol adds to a statement, generously.
	packetOverhead = 64
	// maxScript limits the statements in one request: for each, the server copies all that follow.
	maxScript = 256
	// minWarnings is how many warnings the server must list, at the least.
	minWarnings = 64
)

var (
	// Deprecations and remarks on replication say nothing about the rows.
	harmlessWarnings = []int{1287, 1592, 1681}
	// These errors are no fault of any row: a full disk or table, a shutdown, a
	// lock timeout, a deadlock, a read-only server, a kill, a time limit.
	fatalErrors = []int{1021, 1053, 1114, 1153, 1197, 1205, 1206, 1213, 1290, 1317, 1927, 1969, 3024}

	errUnmatched = errors.New("no row of the table has this key: use mode=upsert to insert it, or add unmatched=skip")
	errMiscount  = errors.New("the server did not take every row")

	rowSuffix = regexp.MustCompile(` at row \d+$`)
)

// A rowError is the server's refusal of one row.
type rowError struct {
	number int64
	cause  error
}

func (e *rowError) Error() string { return e.cause.Error() }

// A sender stores batches inside the session's transaction.
type sender struct {
	*statements
	session *session.Session

	// fast stores a whole batch in a way that may hide which row is bad.
	fast     func(context.Context, *batch) error
	source   string // the name by which LOAD DATA asks the driver for upload
	upload   bytes.Reader
	prepared bool

	unmatched int64 // rows that updated nothing
}

func newSender(s *session.Session, l *Layout) *sender {
	d := &sender{statements: newStatements(l), session: s, source: rand.Text()}
	mysql.RegisterReaderHandler(d.source, func() io.Reader { return &d.upload })
	switch mode := l.target.Mode; {
	case !l.facts.transactional: // nothing can be taken back
	case mode == Update && l.keyIsExact() && !slices.ContainsFunc(l.changed, roundedTwiceInJoins):
		d.fast = d.updateByJoin
	case (mode == Insert || mode == Replace) && l.facts.localInfile && !l.target.InsertOnly:
		d.fast = d.loadData
	}
	return d
}

// roundedTwiceInJoins reports whether MySQL may change the last bit of the column's values.
func roundedTwiceInJoins(c schema.Column) bool {
	return (c.Kind == schema.Float || c.Kind == schema.Double) && c.Scale != schema.AnyScale
}

func (d *sender) close() { mysql.DeregisterReaderHandler(d.source) }

func (d *sender) send(ctx context.Context, b *batch) error {
	if err := d.prepare(ctx); err != nil || len(b.rows) == 0 {
		return err
	}
	if d.fast == nil || d.target.Mode == Update && !d.joinable(b) {
		return d.sendStrictly(ctx, b.rows)
	}
	refusal, err := d.attempt(ctx, func() error { return d.fast(ctx, b) })
	if refusal == nil {
		if code := session.Code(err); code != 0 && !slices.Contains(fatalErrors, code) {
			return d.investigate(ctx, b, err)
		}
		return err
	}
	// Either a row is bad and the write is over, or the fast way does not work here.
	d.fast = nil
	return d.sendStrictly(ctx, b.rows)
}

// investigate looks for the row behind an error that cost us the connection, as
// the driver hangs up when LOAD DATA fails outright. It commits nothing.
func (d *sender) investigate(ctx context.Context, b *batch, cause error) error {
	s, err := session.Open(ctx, d.target.Server)
	if err != nil {
		return cause
	}
	defer s.Close()
	d.session.Close()
	probe := &sender{statements: d.statements, session: s}
	// Without the earlier batches, a row that builds on them can fail for another reason.
	found, ok := errors.AsType[*rowError](probe.send(ctx, b))
	if ok && (!d.facts.orderMatters || session.Code(found.cause) == session.Code(cause)) {
		return found
	}
	return cause
}

// prepare waits for the first batch, so that a slow producer keeps no table locked.
func (d *sender) prepare(ctx context.Context) error {
	if d.prepared {
		return nil
	}
	d.prepared = true
	// With autocommit off, no statement can commit even if the server has ended the transaction.
	steps := []string{"SET autocommit = 0"}
	if d.facts.hidesWarnings {
		steps = append(steps, fmt.Sprintf("SET max_error_count = %d", minWarnings))
	}
	if empty := "DELETE FROM " + d.table.SQL(); d.target.Mode == Replace && d.facts.referenced {
		steps = append(steps, empty)
	} else if d.target.Mode == Replace {
		// The account sees no foreign key in tables that it has no rights to.
		// With the checks off, the deletion cannot cascade into those.
		steps = append(steps, "SET foreign_key_checks = 0", empty, "SET foreign_key_checks = 1")
	}
	for _, step := range steps {
		if _, err := d.session.Exec(ctx, step); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}

// attempt runs a step. If the server refuses it or warns, attempt takes it back
// and returns why. After any other error the transaction is unusable.
func (d *sender) attempt(ctx context.Context, step func() error) (refusal, err error) {
	if _, err := d.session.Exec(ctx, "SAVEPOINT attempt"); err != nil {
		return nil, err
	}
	unmatched := d.unmatched
	if refusal = step(); refusal == nil {
		if refusal = d.warning(ctx); refusal == nil {
			return nil, nil
		}
	}
	d.unmatched = unmatched
	code := session.Code(refusal)
	if slices.Contains(fatalErrors, code) || code == 0 && !errors.Is(refusal, errUnmatched) && !errors.Is(refusal, errMiscount) {
		return nil, refusal
	}
	if _, err := d.session.Exec(ctx, "ROLLBACK TO attempt"); err != nil {
		return nil, refusal
	}
	return refusal, nil
}

// warning returns the last statement's first warning about a row.
func (d *sender) warning(ctx context.Context) error {
	warnings, err := d.session.Records(ctx, "SHOW WARNINGS")
	for _, w := range warnings {
		if code := int(w.Int("Code")); !slices.Contains(harmlessWarnings, code) {
			return &session.ServerError{Code: code, Message: w["Message"]}
		}
	}
	return err
}

func (d *sender) loadData(ctx context.Context, b *batch) error {
	d.upload.Reset(b.text)
	stored, err := d.session.Exec(ctx, d.load(d.source))
	if err == nil && stored != int64(len(b.rows)) {
		return errMiscount
	}
	return err
}

// joinable allows for quoting, which at most triples an encoded row and adds "_binary" to a field.
func (d *sender) joinable(b *batch) bool {
	return b.distinct && len(b.rows) > 1 && 4*len(b.text)+8*len(b.rows)*len(d.stored) < d.facts.maxPacket/2
}

func (d *sender) updateByJoin(ctx context.Context, b *batch) error {
	matched, err := d.session.Exec(ctx, string(d.joinedUpdate(b.rows)))
	if err != nil {
		return err
	}
	return d.skip(int64(len(b.rows)) - matched)
}

func (d *sender) skip(unmatched int64) error {
	if unmatched != 0 && !d.target.SkipUnmatched {
		return errUnmatched
	}
	d.unmatched += unmatched
	return nil
}

// sendStrictly stores the rows, or else those before the first bad one, which it names.
func (d *sender) sendStrictly(ctx context.Context, rows []row) error {
	sql := d.strict(rows)
	if len(sql)+packetOverhead <= d.facts.maxPacket && (d.target.Mode != Update || len(rows) <= maxScript) {
		refusal, err := d.attempt(ctx, func() error { return d.runStrict(ctx, string(sql)) })
		switch {
		case refusal == nil:
			return err
		case len(rows) == 1:
			return &rowError{rows[0].number, d.explain(refusal, rows[0])}
		case !d.facts.transactional:
			return &rowError{rows[0].number, fmt.Errorf("among the %d rows from here: %w", len(rows), refusal)}
		}
	} else if len(rows) == 1 {
		return &rowError{rows[0].number, fmt.Errorf("the row needs a statement of %d bytes: raise the server's max_allowed_packet, which is %d",
			len(sql), d.facts.maxPacket)}
	}
	half := len(rows) / 2
	if err := d.sendStrictly(ctx, rows[:half]); err != nil {
		return err
	}
	return d.sendStrictly(ctx, rows[half:])
}

func (d *sender) runStrict(ctx context.Context, sql string) error {
	matched, err := d.session.ExecScript(ctx, sql)
	if err != nil || d.target.Mode != Update {
		return err
	}
	return d.skip(int64(len(slices.DeleteFunc(matched, func(n int64) bool { return n > 0 }))))
}

// explain adds the columns to a refusal that does not name them.
func (d *sender) explain(refusal error, r row) error {
	server, ok := errors.AsType[*session.ServerError](refusal)
	if !ok {
		fields := bytes.Split(r.text, []byte("\t"))
		var key []string
		for _, c := range d.Key {
			key = append(key, c.Name+" = "+excerpt(fields[d.stored.Index(c.Name)]))
		}
		return fmt.Errorf("%s: %w", strings.Join(key, ", "), refusal)
	}
	server.Message = rowSuffix.ReplaceAllString(server.Message, "")
	for _, key := range d.table.UniqueKeys() {
		named := strings.HasSuffix(server.Message, "'"+key.Name+"'") || strings.HasSuffix(server.Message, "."+key.Name+"'")
		if server.Code == codeDuplicate && named {
			return fmt.Errorf("column %s: %w%s", strings.Join(key.Columns, ", "), server, duplicateAdvice[d.target.Mode])
		}
	}
	return server
}

var duplicateAdvice = map[Mode]string{
	Insert:  "; mode=upsert updates such rows, and mode=replace empties the table first",
	Replace: "; an earlier row of the input has the same key",
}
