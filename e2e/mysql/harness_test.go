//go:build services

package mysql

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"github.com/riffle-mr/riffle/internal/testenv"
)

// A database is a fresh database on one of the servers, dropped after the test.
type database struct {
	t       *testing.T
	address string
	name    string
	mariaDB bool
	admin   *sql.DB
}

func newDatabase(t *testing.T, serverURL string) *database {
	t.Helper()
	user, address, _ := strings.Cut(strings.TrimPrefix(serverURL, "mysql://"), "@")
	admin, err := sql.Open("mysql", user+"@tcp("+address+")/?multiStatements=true&sql_mode=NO_AUTO_VALUE_ON_ZERO")
	if err != nil {
		t.Fatal(err)
	}
	admin.SetMaxOpenConns(1)
	db := &database{t: t, address: address, name: "e2e_" + strings.ToLower(rand.Text()[:12]), admin: admin}
	db.exec("CREATE DATABASE " + db.name + "; USE " + db.name)
	t.Cleanup(func() {
		db.exec("ROLLBACK; DROP DATABASE " + db.name)
		admin.Close()
	})
	db.mariaDB = strings.Contains(db.query("SELECT VERSION()"), "MariaDB")
	return db
}

func onBothServers(t *testing.T, test func(*testing.T, *database)) {
	t.Run("MariaDB", func(t *testing.T) { test(t, newDatabase(t, testenv.MariaDB(t))) })
	t.Run("MySQL", func(t *testing.T) { test(t, newDatabase(t, testenv.MySQL8(t))) })
}

// writeMethods are the options that select LOAD DATA and INSERT.
var writeMethods = []string{"load-data=true", "load-data=false"}

// url returns the URL of a table, which may be followed by options.
func (db *database) url(table string) string {
	return "mysql://root@" + db.address + "/" + db.name + "/" + table
}

// account creates a user with privileges on the database, and returns its name.
func (db *database) account(password, privileges string) string {
	user := db.name + "_" + rand.Text()[:4]
	db.exec(fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'; GRANT %s TO %[1]s", user, password, privileges))
	db.t.Cleanup(func() { db.exec("DROP USER " + user) })
	return user
}

func asUser(url, user string) string { return strings.Replace(url, "//root@", "//"+user+"@", 1) }

func (db *database) exec(statements string) {
	db.t.Helper()
	if _, err := db.admin.Exec(statements); err != nil {
		db.t.Fatalf("%.200s: %v", statements, err)
	}
}

// query returns a result with commas between its fields and spaces between its rows.
func (db *database) query(query string) string {
	db.t.Helper()
	rows, err := db.admin.Query(query)
	if err != nil {
		db.t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	names, _ := rows.Columns()
	values, pointers := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		pointers[i] = &values[i]
	}
	var result []string
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			db.t.Fatal(err)
		}
		fields := make([]string, len(values))
		for i, v := range values {
			if fields[i] = v.String; !v.Valid {
				fields[i] = "NULL"
			}
		}
		result = append(result, strings.Join(fields, ","))
	}
	if err := rows.Err(); err != nil {
		db.t.Fatal(err)
	}
	return strings.Join(result, " ")
}

func (db *database) expect(query, want string) {
	db.t.Helper()
	if got := db.query(query); got != want {
		db.t.Errorf("%s\n got %.300q\nwant %.300q", query, got, want)
	}
}

func (db *database) checksum(table string) string {
	_, sum, _ := strings.Cut(db.query("CHECKSUM TABLE "+table), table+",")
	return sum
}

// numbers creates the table numbers(n), holding 1 to count.
func (db *database) numbers(count int) {
	db.exec("CREATE TABLE numbers (n INT PRIMARY KEY); INSERT INTO numbers VALUES (1)")
	for have := 1; have < count; have *= 2 {
		db.exec(fmt.Sprintf("INSERT INTO numbers SELECT n + %d FROM numbers WHERE n + %[1]d <= %d", have, count))
	}
}

// await waits until a query returns something, and returns that.
func (db *database) await(query string) string {
	db.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if result := db.query(query); result != "" {
			return result
		}
	}
	db.t.Fatalf("no result from %s", query)
	return ""
}

// A process is a command that has Riffle's executables on its PATH.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func bin(t *testing.T) string { return testenv.Bin(t, "riffle", "mysql-io", "salary-mapper") }

func command(t *testing.T, argv ...string) *process {
	t.Helper()
	bin := bin(t)
	if _, err := os.Stat(filepath.Join(bin, argv[0])); err == nil {
		argv[0] = filepath.Join(bin, argv[0])
	}
	p := &process{Cmd: exec.CommandContext(t.Context(), argv[0], argv[1:]...), t: t}
	p.Dir = t.TempDir()
	p.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "TMPDIR="+t.TempDir())
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

// write is mysql-io write on a file that holds the rows.
func write(t *testing.T, url, rows string) *process {
	p := command(t, "mysql-io", "write", url, "rows.tsv")
	p.file("rows.tsv", rows)
	return p
}

func read(t *testing.T, url string) string {
	t.Helper()
	return command(t, "mysql-io", "read", url).succeeds()
}

// file puts an executable file in the process's directory.
func (p *process) file(name, content string) {
	if err := os.WriteFile(filepath.Join(p.Dir, name), []byte(content), 0o700); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) start() {
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
}

// status runs the process, or waits for it if it has been started.
func (p *process) status() int {
	if p.Process == nil {
		p.start()
	}
	if err := p.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.t.Fatal(err)
	}
	return p.ProcessState.ExitCode()
}

func (p *process) succeeds() (stdout string) {
	p.t.Helper()
	if status := p.status(); status != 0 {
		p.t.Fatalf("%q: exit status %d: %s", p.Args, status, &p.stderr)
	}
	return p.stdout.String()
}

// fails expects a failure whose message holds all the phrases.
func (p *process) fails(phrases ...string) {
	p.t.Helper()
	if p.status() == 0 {
		p.t.Errorf("%q succeeded; want a failure with %q", p.Args[1:], phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(p.stderr.String(), phrase) {
			p.t.Errorf("%q: the message lacks %q: %s", p.Args[1:], phrase, &p.stderr)
		}
	}
}

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

// numberedRows returns the rows "n<TAB>value" from first to last.
func numberedRows(first, last int, value string) string {
	var rows strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&rows, "%d\t%s\n", n, value)
	}
	return rows.String()
}
