// Package session is one connection to MySQL or MariaDB, set up so that no
// setting of the server can alter a value or shorten a result.
//
// It uses the driver directly. The pool in database/sql would cost a lock for
// each row, and could replace a connection that holds a transaction.
package session

import (
	"bufio"
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/riffle-mr/riffle/internal/sqltext"
)

const (
	connectTimeout = 8 * time.Second
	readBuffer     = 256 << 10

	// UTC is the default time zone: the one in which no two instants print alike.
	UTC = "+00:00"
	// ServerZone stands for the time zone that the server is set to.
	ServerZone = "server"
)

// The two network timeouts and the idle timeout are a year, their maximum: a
// slow mapper is no reason to hang up, and TCP keep-alives find dead peers.
const settings = `SET NAMES utf8mb4,
	sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO', sql_notes = 1, sql_safe_updates = 0,
	sql_auto_is_null = 0, sql_select_limit = 18446744073709551615, autocommit = 1,
	net_read_timeout = 31536000, net_write_timeout = 31536000, wait_timeout = 31536000`

// Config says where and how to connect.
type Config struct {
	Network, Address string // "tcp" and host:port, or "unix" and a path
	User, Password   string
	Database         string
	TLS              *tls.Config // nil for none
	TLSOptional      bool        // go on unencrypted if the server has no TLS
	TimeZone         string

	// Scripts lets one request hold several statements.
	Scripts bool
	// Booleans makes results report TINYINT(1) as BOOLEAN. It loses values
	// other than 0 and 1, so it is only for looking at a result's columns.
	Booleans bool
}

type connection interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
	driver.ConnPrepareContext
}

// A Session is a connection. It is not safe for concurrent use.
type Session struct {
	conn   connection
	config Config
}

// Open connects, and fails within seconds if it cannot.
func Open(ctx context.Context, config Config) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := connect(ctx, config)
	if err != nil {
		return nil, config.explainConnect(err)
	}
	s := &Session{conn: conn, config: config}
	setup := settings
	if config.TimeZone != ServerZone {
		setup += ", time_zone = " + sqltext.Literal(config.TimeZone)
	}
	if _, err := s.Exec(ctx, setup); err != nil {
		s.Close()
		return nil, config.explainConnect(err)
	}
	return s, nil
}

// OpenReadOnly is [Open] for a session that can change nothing, and whose
// every statement sees one snapshot without taking row locks.
func OpenReadOnly(ctx context.Context, config Config) (*Session, error) {
	s, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	if _, err := s.Exec(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func connect(ctx context.Context, config Config) (connection, error) {
	c := mysql.NewConfig()
	c.Net, c.Addr, c.DBName = config.Network, config.Address, config.Database
	c.User, c.Passwd = config.User, config.Password
	c.TLS, c.AllowFallbackToPlaintext = config.TLS, config.TLSOptional
	c.MultiStatements = config.Scripts
	c.MaxAllowedPacket = 0 // adopt the server's
	c.ClientFoundRows = true
	c.Logger = &mysql.NopLogger{}
	c.DialFunc = dialBuffered
	if err := c.Apply(mysql.TinyInt1IsBool(config.Booleans)); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(c)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return conn.(connection), nil
}

// bufferedConn saves system calls: the driver reads 4 KiB at a time.
type bufferedConn struct {
	net.Conn
	buffer *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.buffer.Read(p) }

func dialBuffered(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return bufferedConn{conn, bufio.NewReaderSize(conn, readBuffer)}, nil
}

// Close hangs up. The server abandons any open result and rolls back any open transaction.
func (s *Session) Close() { _ = s.conn.Close() }

// Exec runs a statement and returns the number of rows that it matched.
func (s *Session) Exec(ctx context.Context, statement string) (int64, error) {
	result, err := s.conn.ExecContext(ctx, statement, nil)
	if err != nil {
		return 0, s.explain(err)
	}
	return result.RowsAffected()
}

// ExecScript runs several statements and returns the number of rows that each matched.
func (s *Session) ExecScript(ctx context.Context, script string) ([]int64, error) {
	result, err := s.conn.ExecContext(ctx, script, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	return result.(mysql.Result).AllRowsAffected(), nil
}

// Check has the server check a statement's syntax, names and privileges without running it.
func (s *Session) Check(ctx context.Context, statement string) error {
	prepared, err := s.conn.PrepareContext(ctx, statement)
	if err != nil {
		return s.explain(err)
	}
	return prepared.Close()
}

// A Result is the open result of a query. To abandon it, close the session.
type Result struct {
	driver.Rows
	session *Session
}

// Next fills values with the next row, which it lends until the next call. It
// returns [io.EOF] only when the server has confirmed the end of the result.
func (r *Result) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return r.session.explain(err)
	}
	return nil
}

// Stream starts a query in the binary protocol, where a FLOAT keeps all its
// digits and the server is spared from spelling numbers and dates.
func (s *Session) Stream(ctx context.Context, query string) (*Result, error) {
	prepared, err := s.conn.PrepareContext(ctx, query)
	if Code(err) == codeCannotPrepare {
		return s.query(ctx, query)
	}
	if err != nil {
		return nil, s.explain(err)
	}
	if prepared.NumInput() > 0 {
		return nil, errors.New("the SQL has a ? placeholder: write the value in its place")
	}
	rows, err := prepared.(driver.StmtQueryContext).QueryContext(ctx, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	return &Result{rows, s}, nil
}

func (s *Session) query(ctx context.Context, query string) (*Result, error) {
	rows, err := s.conn.QueryContext(ctx, query, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	return &Result{rows, s}, nil
}

// A Record is a row of a small result, by column name. It lacks the columns that are NULL.
type Record map[string]string

// Records returns the whole result of a query.
func (s *Session) Records(ctx context.Context, query string) ([]Record, error) {
	result, err := s.query(ctx, query)
	if err != nil {
		return nil, err
	}
	names := result.Columns()
	values := make([]driver.Value, len(names))
	var records []Record
	for {
		if err := result.Next(values); errors.Is(err, io.EOF) {
			return records, result.Close()
		} else if err != nil {
			return nil, err
		}
		record := make(Record, len(names))
		for i, value := range values {
			if text, ok := value.([]byte); ok {
				record[names[i]] = string(text)
			} else if value != nil {
				record[names[i]] = fmt.Sprint(value)
			}
		}
		records = append(records, record)
	}
}

// Record returns the first row of a query's result, or nil if there is none.
func (s *Session) Record(ctx context.Context, query string) (Record, error) {
	records, err := s.Records(ctx, query)
	if len(records) == 0 {
		return nil, err
	}
	return records[0], err
}

// Int returns a column as a number, or 0 if it is not one.
func (r Record) Int(column string) int64 {
	n, _ := strconv.ParseInt(r[column], 10, 64)
	return n
}
