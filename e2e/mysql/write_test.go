//go:build services

package mysql

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestModes(t *testing.T) {
	cases := []struct{ options, rows, want string }{
		{"mode=insert", "3\tc\t\\N\n", "1,a,10 2,b,20 3,c,NULL"},
		{"columns=name,id", "c\t3\n", "1,a,10 2,b,20 3,c,7"},
		{"mode=upsert&columns=id,name", "2\tx\n3\tc\n2\ty\n", "1,a,10 2,y,20 3,c,7"},
		{"mode=upsert&columns=id", "2\n3\n", "1,a,10 2,b,20 3,NULL,7"},
		{"mode=update&columns=n,id", "10\t1\n21\t2\n", "1,a,10 2,b,21"},
		{"mode=update&columns=n,id", "5\t2\n6\t1\n4\t02\n", "1,a,6 2,b,4"},
		{"mode=update&columns=name,n&key=name", "B\t1\nb\t2\n", "1,a,10 2,b,2"},
		{"mode=update&columns=id,name&unmatched=skip", "1\tx\n2\tlonger\n9\tz\n", "1,x,10 2,longer,20"},
		{"mode=replace", "2\tz\t1e+06\n+5\t\t10.0\n", "2,z,1000000 5,,10"},
		{"mode=replace", "", ""},
	}
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), n INT DEFAULT 7)")
		// An account with no privilege to spare.
		user := db.account("", "SELECT, INSERT, UPDATE, DELETE ON t")
		for _, method := range writeMethods {
			for _, c := range cases {
				db.exec("DELETE FROM t; INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20)")
				write(t, asUser(db.url("t?"+method+"&"+c.options), user), c.rows).succeeds()
				db.expect("SELECT * FROM t ORDER BY id", c.want)
			}
		}
	})
}

var namesColumn = regexp.MustCompile(`\bv(\b|_)`)

func TestBadRowsAreNamedAndChangeNothing(t *testing.T) {
	cases := []struct{ column, good, bad, message string }{
		{"VARCHAR(3)", "abc", "abcd", "too long"},
		{"VARCHAR(3)", "abc", "abc ", "too long"},
		{"TINYTEXT", "abc", strings.Repeat("x", 256), "too long"},
		{"VARBINARY(3)", "abc", "abcd", "too long"},
		{"VARCHAR(9) CHARACTER SET gbk", "张", "😀", "Incorrect string value"},
		{"TEXT", "é", "caf\xe9", "not UTF-8"},
		{"INT", "1", "1.6", "not a whole number"},
		{"INT", "1", "", `write \N`},
		{"INT", "1", "1),(9,9", "not a number"},
		{"INT NOT NULL", "1", `\N`, "is NULL"},
		{"TINYINT", "1", "128", "Out of range"},
		{"DECIMAL(5,2)", "1.500", "1.505", "rounded"},
		{"FLOAT", "1", "1e39", "out of range"},
		{"BIT(3)", "7", "8", "out of range"},
		{"DATE", "2020-01-02 00:00:00", "2020-02-30", "Incorrect date"},
		{"DATE", "2020-01-02", "01/02/03", "YYYY-MM-DD"},
		{"DATE", "2020-01-02", "2020-01-02 03:04:05", "time of day"},
		{"DATETIME", "2020-01-02T03:04:05.0", "2020-01-02 03:04:05.6", "rounded"},
		{"ENUM('a','b')", "a", "2", "not a member"},
		{"ENUM('a','b')", "a", "c", "truncated"},
		{"JSON", "{}", "{", "t.v"},
		{"INT, CONSTRAINT v_positive CHECK (v > 0)", "1", "0", "v_positive"},
		{"INT, FOREIGN KEY (v) REFERENCES numbers (n)", "1", "2", "(`v`)"},
		{"INT", "1", "1\t2", "field 3"},
	}
	onBothServers(t, func(t *testing.T, db *database) {
		db.numbers(1)
		for _, c := range cases {
			db.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (id INT PRIMARY KEY, v " + c.column + ")")
			write(t, db.url("t"), numberedRows(1, 9, c.good)).succeeds()
			before := db.checksum("t")
			rows := numberedRows(1, 5, c.good) + numberedRows(6, 6, c.bad) + numberedRows(7, 8, c.good)
			for _, options := range []string{"mode=replace", "mode=replace&load-data=false", "mode=update"} {
				p := write(t, db.url("t?"+options), rows)
				p.fails("rows.tsv:6: ", c.message, "table t is unchanged")
				if message := p.stderr.String(); strings.Count(message, "\n") != 1 || !namesColumn.MatchString(message) {
					t.Errorf("%s: want one line that names the column: %s", c.column, message)
				}
				if db.checksum("t") != before {
					t.Errorf("%s, %s: the table changed", c.column, options)
				}
			}
		}
	})
}

func TestFaultsFarIntoTheInput(t *testing.T) {
	const count = 2000
	filler := strings.Repeat("x", 400)
	ordered := numberedRows(1, count, filler)
	shuffled := shuffle(ordered)
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (0, 'old')")
		for _, method := range writeMethods {
			url := db.url("t?mode=replace&" + method)
			write(t, url, ordered+"7\tagain\n").fails("rows.tsv:2001: column id: Duplicate entry '7'")
			write(t, url, shuffled+"777\tagain\n").fails("rows.tsv:2001: column id: Duplicate entry '777'")
			write(t, url, ordered+"2001\n").fails("rows.tsv:2001: column v has no field")
			write(t, url, ordered+"2001\tcut of").fails("rows.tsv:2001: ", "cut off")
			write(t, db.url("t?"+method), "0\tnew\n").fails("rows.tsv:1: column id: Duplicate entry '0'", "mode=upsert")
			write(t, db.url("t?mode=update"), "0\tnew\n5\tnew\n").fails(`rows.tsv:2: id = "5": no row`)
			db.expect("SELECT * FROM t", "0,old")
		}
	})
}

func shuffle(rows string) string {
	lines := sortedLines(rows)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return strings.Join(lines, "")
}

func TestSortingKeepsTheMeaningOfTheOrder(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
		filler := strings.Repeat("x", 500) // enough for several batches
		for _, mode := range []string{"upsert", "update"} {
			write(t, db.url("t?mode="+mode), shuffle(numberedRows(-499, 500, filler))+shuffle(numberedRows(1, 500, mode))).succeeds()
			db.expect("SELECT v, COUNT(*) FROM t GROUP BY v ORDER BY v", mode+",500 "+filler+",500")
		}
		db.exec("CREATE TABLE tree (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES tree (id))")
		for range 2 {
			write(t, db.url("tree?mode=replace"), "3\t\\N\n2\t3\n1\t2\n").succeeds()
		}
		db.exec("CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) UNIQUE)")
		write(t, db.url("numbered?columns=name"), "c\nb\na\n").succeeds()
		db.expect("SELECT name FROM numbered ORDER BY id", "c b a")
	})
}

func TestEmptyFieldsArriveExactly(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE one (v TEXT); CREATE TABLE two (k TEXT, v TEXT)")
		for _, method := range writeMethods {
			write(t, db.url("one?mode=replace&"+method), "\n \n\\N\nC:\\dir\\b\\\n\n").succeeds()
			db.expect("SELECT CONCAT('[', v, ']') FROM one", `[] [ ] NULL [C:\dir\b\] []`)
			write(t, db.url("two?mode=replace&"+method), "a\t\n\t\n").succeeds()
			db.expect("SELECT * FROM two", "a, ,")
		}
	})
}

func TestUnsafeTargetsAreRefused(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec(`CREATE TABLE old (id INT PRIMARY KEY) ENGINE = MyISAM; CREATE TABLE keyless (a INT, b INT NOT NULL);
			CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent VALUES (1);
			CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE); INSERT INTO child VALUES (1)`)
		for table, message := range map[string]string{
			"old":                 "allow-partial=true",
			"parent?mode=replace": "child, whose foreign key",
			"keyless?mode=upsert": "needs a primary or unique key",
			"keyless?mode=update": "key=",
			"keyless?columns=a":   "column b of table keyless has no default",
		} {
			command(t, "mysql-io", "describe", db.url(table), "write").fails(message)
			write(t, db.url(table), "1\n").fails(message)
		}
		write(t, db.url("old?allow-partial=true"), "1\n").succeeds()
		write(t, db.url("old?allow-partial=true"), "2\n1\n").fails("Duplicate entry '1'", "may hold part")
		job := command(t, "riffle", "run", "-input", db.url("parent"), "-output", db.url("old?allow-partial=true"))
		if job.fails("Duplicate entry '1'"); strings.Contains(job.stderr.String(), "unchanged") {
			t.Errorf("the message promises too much: %s", &job.stderr)
		}
		piped := command(t, "mysql-io", "write", db.url("keyless?mode=replace"))
		piped.Stdin = strings.NewReader("1\t2\n")
		piped.fails("-- COMMAND")

		// This account cannot see the child's foreign key.
		write(t, asUser(db.url("parent?mode=replace"), db.account("", "SELECT, INSERT, DELETE ON parent")), "1\n").status()
		db.expect("SELECT * FROM child", "1")
	})
}
