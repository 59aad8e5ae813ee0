package sqoop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqltext"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/streaming"
)

// A database is MySQL, reached through its side-car.
type database struct {
	*jdbcURL
	client sidecar.Client
	secret *scratch.Dir // holds the password, if there is one
}

func (r *run) connect(ctx context.Context) (*database, error) {
	for _, name := range []string{"driver", "connection-manager"} {
		if class := strings.ToLower(r.Get(name)); class != "" && !strings.Contains(class, "mysql") && !strings.Contains(class, "mariadb") && !strings.Contains(class, "genericjdbc") {
			return nil, fmt.Errorf("--%s %s is not supported: Riffle reaches only MySQL and MariaDB", name, r.Get(name))
		}
	}
	j, err := parseJDBC(r.Get("connect"))
	if err != nil {
		return nil, fmt.Errorf("--connect: %w", err)
	}
	for _, name := range j.unknown {
		r.Warn("the JDBC parameter " + name + " has no effect")
	}
	j.server.User = cmp.Or(r.Get("username"), j.server.User)
	j.server = j.server.With("time-zone", cmp.Or(j.server.Get("time-zone"), "server"))
	if j.password, err = r.password(ctx, j.password); err != nil {
		return nil, err
	}
	db := &database{jdbcURL: j, client: sidecar.Client{Path: r.Path, Monitor: sidecar.Monitor{Meter: new(status.Meter)}}}
	if j.password == "" {
		return db, nil
	}
	if db.secret, err = scratch.New("", "riffle-sqoop-"); err != nil {
		return nil, err
	}
	if err := os.WriteFile(db.passwordFile(), []byte(j.password+"\n"), 0o600); err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (r *run) password(ctx context.Context, fallback string) (string, error) {
	switch {
	case r.Has("password"):
		return r.Get("password"), nil
	case r.Has("password-file"):
		password, err := r.readPasswordFile(ctx)
		if err != nil {
			return "", fmt.Errorf("--password-file: %w", err)
		}
		return password, nil
	case !r.Has("P"):
		return fallback, nil
	}
	password, err := sidecar.AskPassword("Enter password: ")
	if _, noTerminal := errors.AsType[*os.PathError](err); !noTerminal {
		return password, err
	}
	if fallback != "" {
		return fallback, nil
	}
	return firstLine(r.Stdin)
}

func (r *run) readPasswordFile(ctx context.Context) (string, error) {
	files, path, err := r.resolve(ctx, r.Get("password-file"))
	if err != nil {
		return "", err
	}
	file, err := files.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist", files.URI(path))
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	return firstLine(file)
}

func firstLine(r io.Reader) (string, error) {
	in := lines.NewReader(r, lines.Hadoop)
	in.Next()
	return strings.TrimPrefix(string(in.Line()), "\ufeff"), in.Err()
}

func (db *database) passwordFile() string { return filepath.Join(db.secret.Path, "password") }

func (db *database) close() {
	if db.secret != nil {
		_ = db.secret.Remove() // The next run sweeps up what is left.
	}
}

// table returns the URL of one of the database's tables.
func (db *database) table(name string) (*sidecar.URL, error) {
	if db.server.Path == "" {
		return nil, errors.New("--connect names no database: write jdbc:mysql://HOST:3306/DATABASE")
	}
	u := db.server.Without()
	u.Path += "/" + sqltext.BareName(name)
	return u, nil
}

// forCall returns a URL as the side-car must get it from us.
func (db *database) forCall(u *sidecar.URL) *sidecar.URL {
	if db.secret == nil {
		return u
	}
	return u.With(sidecar.PasswordFileOption, db.passwordFile())
}

// forJob returns a URL as a job's input or output. The plan takes the password out again.
func (db *database) forJob(u *sidecar.URL) string {
	if db.password == "" {
		return u.String()
	}
	return u.With("password", db.password).String()
}

// read writes the rows of a query, which can change nothing.
func (db *database) read(ctx context.Context, query string, rows io.Writer) error {
	return db.client.Call(ctx, "read", db.forCall(db.server.With("query", query)), nil, rows)
}

// firstRow returns the fields, still escaped, of a query's first row; none if it has no row.
func (db *database) firstRow(ctx context.Context, query string) ([][]byte, error) {
	var rows bytes.Buffer
	if err := db.read(ctx, query, &rows); err != nil || rows.Len() == 0 {
		return nil, err
	}
	row, _, _ := bytes.Cut(rows.Bytes(), []byte("\n"))
	return streaming.SplitRow(nil, row), nil
}

// describe describes a table, and spares the plan doing so again.
func (r *run) describe(ctx context.Context, u *sidecar.URL, access sidecar.Access) (*sidecar.Description, error) {
	description, err := r.db.client.Describe(ctx, u, access)
	r.options.Described[u.Table()] = description
	return description, err
}
