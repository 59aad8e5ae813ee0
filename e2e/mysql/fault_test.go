//go:build services

package mysql

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/testenv"
)

const bigReadRows = 4000

// bigQuery returns more than the pipe and the sockets can hold.
const bigQuery = "?query=SELECT n, REPEAT('x', 10000) FROM numbers"

// startBigRead returns a read that is held up by its consumer, and a function that consumes the rest.
func startBigRead(db *database) (reader *process, rest func() string) {
	db.numbers(bigReadRows)
	reader = command(db.t, "mysql-io", "read", db.url(bigQuery))
	reader.Stdout = nil
	pipe, err := reader.StdoutPipe()
	if err != nil {
		db.t.Fatal(err)
	}
	reader.start()
	output := bufio.NewReader(pipe)
	if _, err := output.Peek(1); err != nil {
		db.t.Fatal(err, reader.status(), &reader.stderr)
	}
	return reader, func() string {
		rows, _ := io.ReadAll(output)
		return string(rows)
	}
}

// startBigWrite returns a write to the table target that has stored some rows and waits for more.
func startBigWrite(db *database) (writer *process, input io.WriteCloser) {
	createTarget(db)
	writer = command(db.t, "mysql-io", "write", db.url("target"))
	input, err := writer.StdinPipe()
	if err != nil {
		db.t.Fatal(err)
	}
	writer.start()
	if _, err := io.WriteString(input, numberedRows(1, 3000, strings.Repeat("x", 1000))); err != nil {
		db.t.Fatal(err, writer.status(), &writer.stderr)
	}
	db.exec("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED")
	db.await("SELECT id FROM target WHERE id = 1")
	db.exec("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
	return writer, input
}

func createTarget(db *database) {
	db.exec("CREATE TABLE target (id INT PRIMARY KEY, v TEXT); INSERT INTO target VALUES (0, 'old')")
}

func expectTargetUnchanged(db *database) {
	db.t.Helper()
	db.expect("SELECT * FROM target", "0,old")
}

// killClient kills the one other connection to the test's database.
func killClient(db *database, kind string) {
	db.exec("KILL " + kind + " " + db.await("SELECT MAX(ID) FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID()"))
}

func TestKilledInMidRead(t *testing.T) {
	for _, kind := range []string{"CONNECTION", "QUERY"} {
		onBothServers(t, func(t *testing.T, db *database) {
			createTarget(db)
			reader, rest := startBigRead(db)
			killClient(db, kind)
			rows := rest()
			reader.fails("after ", " rows")

			// What the reader printed must not pass for a whole table.
			write(t, db.url("target"), rows).fails("unchanged")
			expectTargetUnchanged(db)
		})
	}
}

func TestKilledInMidWrite(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		writer, input := startBigWrite(db)
		killClient(db, "CONNECTION")
		input.Close()
		writer.fails("table target is unchanged")
		if status := writer.ProcessState.ExitCode(); status != sidecar.ExitFailure {
			t.Errorf("exit status %d", status)
		}
		expectTargetUnchanged(db)
	})
}

func TestNetworkCut(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		createTarget(db)
		db.numbers(100)
		proxy := testenv.NewProxy(t, db.address)
		through := func(table string) string { return strings.Replace(db.url(table), db.address, proxy.Addr, 1) }

		proxy.CutAfterReceiving(500_000)
		command(t, "mysql-io", "read", through(bigQuery)).fails("lost the connection")
		for _, method := range writeMethods {
			proxy.CutAfterSending(500_000)
			write(t, through("target?mode=replace&"+method), numberedRows(1, 1000, strings.Repeat("x", 1000))).fails("lost the connection", "unchanged")
			expectTargetUnchanged(db)
		}

		proxy.DropReplyTo("\x03COMMIT")
		p := write(t, through("target?tls=false"), "1\tnew\n")
		p.fails("outcome is unknown", "all of the rows or none")
		if status := p.ProcessState.ExitCode(); status != sidecar.ExitUnknownOutcome {
			t.Errorf("exit status %d", status)
		}
		db.expect("SELECT * FROM target", "0,old 1,new")
	})
}

func TestFailureUpstream(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		createTarget(db)
		db.exec("CREATE TABLE user (id VARCHAR(9), name TEXT); INSERT INTO user VALUES (1, 'a'), ('x', 'b')")
		target := db.url("target")
		for script, message := range map[string]string{
			`mysql-io read "$1missing" | salary-mapper | mysql-io write "$2"`:      "doesn't exist",
			`mysql-io read "$1missing" | sort | mysql-io write "$2"`:               "doesn't exist",
			`mysql-io read "$1user" | salary-mapper | mysql-io write "$2"`:         "salary-mapper",
			`mysql-io write "$2?mode=replace" -- sh -c 'cat rows.tsv; kill -9 $$'`: "killed",
			`mysql-io write "$2?mode=replace" -- sh -c 'cat rows.tsv; exit 7'`:     "7",
			`mysql-io read "$1user" -- sh -c 'kill -9 $$' | mysql-io write "$2"`:   "killed",
		} {
			p := command(t, "sh", "-c", script, "sh", db.url(""), target)
			p.file("rows.tsv", numberedRows(1, 1000, strings.Repeat("x", 1000)))
			p.fails(message, "table target is unchanged")
			expectTargetUnchanged(db)
		}
	})
}

func TestWrongAddressesFailInOneLine(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.numbers(1)
		user := db.account("right", "SELECT ON numbers")
		// A proxy that has no server behind it hangs up at once.
		deaf := testenv.NewProxy(t, "").Addr
		for _, c := range []struct{ url, access, message string }{
			{"mysql://root@" + deaf + "/db/t", "read", "check the host and port"},
			{asUser(db.url("numbers"), user+":wrong"), "read", "check the user and the password"},
			{asUser(db.url("numbers"), user), "read", "MYSQL_PWD"},
			{asUser(db.url("numbers"), user+":right"), "write", "INSERT command denied"},
			{"mysql://root@" + db.address + "/" + db.name + "x/t", "read", "check the database"},
			{db.url("number"), "write", "the tables are numbers"},
			{db.url("numbers?columns=m"), "read", "the columns are n"},
			{db.url("numbers?columns=m"), "write", "the columns are n"},
			{db.url("numbers?split-by=m"), "read", "split-by"},
			{db.url("numbers?where=m > 1"), "read", "Unknown column 'm'"},
			{db.url("numbers?where=n = 1) OR (n = 2"), "read", "in the where option"},
			{db.url("numbers?time-zone=Mars/Olympus"), "read", "as an offset"},
			{db.url("numbers?mode=upsert"), "read", "unknown option mode"},
		} {
			p := command(t, "mysql-io", "describe", c.url, c.access)
			if p.fails(c.message); strings.Count(p.stderr.String(), "\n") != 1 || strings.Contains(p.stderr.String(), ":wrong") {
				t.Errorf("want one line with no password: %s", &p.stderr)
			}
		}
	})
}

func TestTLS(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		createTarget(db)
		user := db.account("secret", "ALL ON target")
		db.exec("ALTER USER " + user + " REQUIRE SSL")
		url := asUser(db.url("target?"), user+":secret")
		for _, options := range []string{"", "tls=skip-verify", "tls-ca=" + testenv.MySQLCA(t)} {
			write(t, url+options+"&mode=replace", "1\t"+options+"\n").succeeds()
			if got := read(t, url+options); got != "1\t"+options+"\n" {
				t.Errorf("%s: got %q", options, got)
			}
		}
		command(t, "mysql-io", "read", url+"tls=true").fails("certificate", "tls-ca=FILE")
		command(t, "mysql-io", "read", url+"tls=false").fails("Access denied")

		db.exec("ALTER USER " + user + " REQUIRE X509")
		command(t, "mysql-io", "read", url).fails("Access denied", "client certificate")
		stranger := t.TempDir() + "/stranger.pem"
		if said, err := exec.CommandContext(t.Context(), "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stranger",
			"-keyout", stranger+".key", "-out", stranger).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		command(t, "mysql-io", "read", url+"tls-cert="+stranger+"&tls-key="+stranger+".key").fails("the authority that signed tls-cert")
	})
}
