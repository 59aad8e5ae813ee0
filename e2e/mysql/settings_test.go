//go:build services

package mysql

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/testenv"
)

// awkwardSettings could each alter a value, hide a warning or end a result early.
const awkwardSettings = `SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,ANSI_QUOTES,NO_ZERO_DATE',
	GLOBAL sql_select_limit = 1, GLOBAL sql_safe_updates = 1, GLOBAL sql_notes = 0, GLOBAL max_error_count = 0,
	GLOBAL autocommit = 0, GLOBAL time_zone = '+08:00', GLOBAL max_allowed_packet = 4194304,
	GLOBAL net_write_timeout = 1, GLOBAL net_read_timeout = 1, GLOBAL wait_timeout = 1;
	SET GLOBAL TRANSACTION ISOLATION LEVEL SERIALIZABLE`

const pastTheTimeouts = 2500 * time.Millisecond

// privateServers starts a MariaDB and a MySQL whose global settings no other test depends on.
func privateServers(t *testing.T) (mariaDB, mySQL string) {
	testenv.MariaDB(t)
	services := func(args ...string) string {
		out, err := exec.Command(filepath.Join(testenv.Root(), "hack", "services"), append([]string{"-i", "2"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("hack/services %s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	t.Cleanup(func() { services("down") })
	services("up", "mariadb", "mysql8")
	urls := regexp.MustCompile(`mysql://\S+`).FindAllString(services("env"), -1)
	return urls[0], urls[1]
}

func TestAwkwardServerSettings(t *testing.T) {
	t.Parallel()
	mariaDB, mySQL := privateServers(t)
	for name, server := range map[string]string{"MariaDB": mariaDB, "MySQL": mySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, server)
			db.exec(awkwardSettings)
			timestampsAcrossZones(db)
			largeValues(db)
			stalledConsumer(db)
			stalledProducer(db)
			exactValues(db)
			db.exec("SET GLOBAL local_infile = 0") // as MySQL comes
			exactValues(db)
		})
	}
}

func exactValues(db *database) {
	db.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v CHAR(9), small TINYINT, day DATE)")
	const rows = "0\ta\\\\'\t1\t0000-00-00\n1\t\\N\t2\t\\N\n"
	write(db.t, db.url("t?mode=replace"), rows).succeeds()
	write(db.t, db.url("t"), "5\ta\t999\t\\N\n").fails("Out of range")
	if got := read(db.t, db.url("t")); got != rows {
		db.t.Errorf("got %q, want %q", got, rows)
	}
}

func timestampsAcrossZones(db *database) {
	db.exec("CREATE TABLE times (at TIMESTAMP NULL); INSERT INTO times VALUES (FROM_UNIXTIME(86400))")
	utc, local := read(db.t, db.url("times")), read(db.t, db.url("times?time-zone=server"))
	if utc != "1970-01-02 00:00:00\n" || local != "1970-01-02 08:00:00\n" {
		db.t.Errorf("got %q in UTC and %q in the server's zone", utc, local)
	}
	write(db.t, db.url("times"), utc).succeeds()
	write(db.t, db.url("times?time-zone=+08:00"), local).succeeds()
	db.expect("SELECT UNIX_TIMESTAMP(at) FROM times", "86400 86400 86400")
}

func largeValues(db *database) {
	db.exec("CREATE TABLE source (v LONGBLOB); CREATE TABLE copy LIKE source; INSERT INTO source VALUES ('a'), (REPEAT(x'ff00', 1000000)), ('b')")
	rows := read(db.t, db.url("source"))
	for _, method := range writeMethods {
		write(db.t, db.url("copy?mode=replace&"+method), rows).succeeds()
		expectCopy(db, method)
	}
	write(db.t, db.url("copy?load-data=false"), "a\n"+strings.Repeat("x", 5<<20)+"\n").fails("rows.tsv:2: ", "max_allowed_packet")
}

// stalledConsumer also shows that a read locks no row and sees one snapshot.
func stalledConsumer(db *database) {
	reader, rest := startBigRead(db)
	db.exec("SET innodb_lock_wait_timeout = 1; DELETE FROM numbers WHERE n = 1 OR n > 100")
	time.Sleep(pastTheTimeouts)
	if got := strings.Count(rest(), "\n"); reader.status() != 0 || got != bigReadRows {
		db.t.Errorf("read %d rows: %s", got, &reader.stderr)
	}
}

func stalledProducer(db *database) {
	writer, input := startBigWrite(db)
	time.Sleep(pastTheTimeouts)
	input.Close()
	writer.succeeds()
	db.expect("SELECT COUNT(*) - 1 = MAX(id) FROM target", "1")
}
