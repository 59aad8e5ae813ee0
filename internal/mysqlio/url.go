package mysqlio

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os/user"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/reader"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/mysqlio/writer"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqltext"
)

const (
	defaultPort = "3306"
	maxSplits   = 10_000
)

var (
	serverOptions = []string{"time-zone", "tls", "tls-ca", "tls-cert", "tls-key", "socket"}
	rowOptions    = []string{"columns", "charset"}
	readOptions   = []string{"where", "query", "split-by", "splits", "range"}
	writeOptions  = []string{"mode", "key", "unmatched", "allow-partial", "load-data"}

	errNoTable = errors.New("the URL names no table: it looks like mysql://user@host:port/database/table")
)

// parseServer returns how to connect and the table, if the URL names one. It
// refuses options other than the server's and the given ones.
func parseServer(u *sidecar.URL, options ...string) (config session.Config, table string, err error) {
	if err := u.Allow(slices.Concat(options, serverOptions)...); err != nil {
		return config, "", err
	}
	if strings.Contains(u.Host, ",") {
		return config, "", fmt.Errorf("%s lists several hosts: name one", u.Table())
	}
	host, port, err := net.SplitHostPort(u.Host)
	if err != nil {
		host = strings.Trim(u.Host, "[]")
	}
	host = cmp.Or(host, "localhost")
	config = session.Config{
		Network: "tcp", Address: net.JoinHostPort(host, cmp.Or(port, defaultPort)),
		User: u.User, TimeZone: cmp.Or(u.Get("time-zone"), session.UTC),
	}
	if socket := u.Get("socket"); socket != "" {
		config.Network, config.Address = "unix", socket
	}
	if strings.EqualFold(config.TimeZone, "UTC") { // a fresh server knows no zone by name
		config.TimeZone = session.UTC
	}
	if config.User == "" {
		current, err := user.Current()
		if err != nil {
			return config, "", fmt.Errorf("the URL names no user: %w", err)
		}
		config.User = current.Username
	}
	config.Database, table, _ = strings.Cut(u.Path, "/")
	if config.TLS, config.TLSOptional, err = parseTLS(u, host); err != nil {
		return config, "", err
	}
	config.Password, err = u.Password()
	return config, table, err
}

func parseSource(u *sidecar.URL) (reader.Source, error) {
	server, table, err := parseServer(u, slices.Concat(rowOptions, readOptions)...)
	if err != nil {
		return reader.Source{}, err
	}
	splits, splitsErr := u.Int("splits", 0, 1, maxSplits)
	raw, charsetErr := rawText(u)
	src := reader.Source{
		Server: server, Table: table, Query: u.Get("query"), Columns: sqltext.SplitNames(u.Get("columns")),
		Where: u.Get("where"), Range: u.Get("range"), SplitBy: sqltext.SplitNames(u.Get("split-by")), Splits: int(splits), RawText: raw,
	}
	switch {
	case src.Query == "" && table == "":
		return src, errNoTable
	case src.Query != "" && table != "":
		return src, errors.New("the URL has both a table and a query: end the path at the database, or filter the table with where")
	case src.Query != "" && src.Splits > 1 && len(src.SplitBy) == 0:
		return src, errors.New("a query has no key to split by: name one of its columns with split-by")
	}
	return src, cmp.Or(splitsErr, charsetErr)
}

func parseTarget(u *sidecar.URL) (writer.Target, error) {
	server, table, err := parseServer(u, slices.Concat(rowOptions, writeOptions)...)
	if err != nil {
		return writer.Target{}, err
	}
	mode, modeErr := u.Choice("mode", string(writer.Insert), string(writer.Upsert), string(writer.Update), string(writer.Replace))
	unmatched, unmatchedErr := u.Choice("unmatched", "fail", "skip")
	load, loadErr := u.Choice("load-data", "true", "false")
	partial, partialErr := u.Bool("allow-partial")
	raw, charsetErr := rawText(u)
	t := writer.Target{
		Server: server, Table: table, Columns: sqltext.SplitNames(u.Get("columns")), Mode: writer.Mode(mode),
		Key: sqltext.SplitNames(u.Get("key")), SkipUnmatched: unmatched == "skip", AllowPartial: partial, InsertOnly: load == "false", RawText: raw,
	}
	switch err := cmp.Or(modeErr, unmatchedErr, loadErr, partialErr, charsetErr); {
	case err != nil:
		return t, err
	case table == "":
		return t, errNoTable
	case len(t.Key) > 0 && t.Mode != writer.Update && t.Mode != writer.Upsert:
		return t, errors.New("the key option needs mode=update or mode=upsert")
	case t.SkipUnmatched && t.Mode != writer.Update:
		return t, errors.New("the unmatched option needs mode=update")
	}
	return t, nil
}

func rawText(u *sidecar.URL) (bool, error) {
	charset, err := u.Choice("charset", "utf8mb4", "binary")
	return charset == "binary", err
}
