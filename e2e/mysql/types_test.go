//go:build services

package mysql

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/sidecar"
)

// typeCases pairs a column type with SQL literals, separated by " | ".
var typeCases = [][2]string{
	{"TINYINT(1)", "-128 | 0 | 2 | 127"},
	{"INT(6) ZEROFILL", "0 | 42"},
	{"BIGINT", "-9223372036854775808 | 9223372036854775807"},
	{"BIGINT UNSIGNED", "0 | 18446744073709551615"},
	{"DECIMAL(65,30)", "0 | -0.000000000000000000000000000001 | 99999999999999999999999999999999999.999999999999999999999999999999"},
	{"DECIMAL(20,0)", "-1 | 99999999999999999999"},
	{"FLOAT", "1.2345678 | 3.4028234663852886e38 | 1e-45 | 7.038531e-26 | 16777217 | -0e0"},
	{"FLOAT(7,2)", "1.14 | 99999.99"},
	{"DOUBLE", "0.1e0 | 10000000 | 1.7976931348623157e308 | 5e-324 | 1.2345678901234567e-7 | -0e0"},
	{"DOUBLE(10,2)", "1.14 | -0.07"},
	{"BIT(1)", "0 | 1"},
	{"BIT(13)", "5 | 2569 | 92"},
	{"BIT(64)", "0 | 18446744073709551615"},
	{"YEAR", "0 | 1901 | 2155"},
	{"DATE", "'0000-00-00' | '2020-00-00' | '9999-12-31' | '0001-01-01'"},
	{"DATETIME(6)", "'0000-00-00 00:00:00' | '2020-01-02 03:04:05.000006' | '2020-01-02'"},
	{"TIMESTAMP(3) NULL", "'0000-00-00 00:00:00' | '2021-11-07 05:30:00.12' | '2021-11-07 06:30:00'"},
	{"TIME(6)", "'-838:59:59' | '100:00:00.5' | '-00:00:00.000001' | '00:00:00'"},
	{"TIME", "'-01:00:00' | '838:59:59'"},
	{"CHAR(5)", "'' | ' a'"},
	{"VARCHAR(40) CHARACTER SET utf8mb4", `'' | '\\N' | 'NULL' | 'a\tb\nc\rd\0e\\' | '😀 it''s "x" ' | '\Z\\Z\\%' | '?'`},
	{"VARCHAR(20) CHARACTER SET gbk", "'张三' | '乗'"},
	{"VARCHAR(20) CHARACTER SET latin1", "'café €'"},
	{"VARCHAR(20) CHARACTER SET utf16", "'😀é'"},
	{"TEXT CHARACTER SET utf8mb4", "REPEAT('é\n', 9000)"},
	{"BINARY(4)", "x'00' | x'5c4e'"},
	{"VARBINARY(300)", "'' | x'5c4e' | x'e227' | x'f05c' | x'" + everyByte() + "'"},
	{"BLOB", "x'ff0d0a'"},
	{"ENUM('b','a','1','it''s','é')", "'a' | '1' | 'it''s' | 'é'"},
	{"SET('x','y','2')", "'' | 'x,y' | '2'"},
	{"JSON", `'{"b": [1, 2.5, "😀\\n"], "a": null}' | 'null' | '"\\\\N"'`},
	{"GEOMETRY", "ST_GeomFromText('POINT(1 2)') | ST_GeomFromText('LINESTRING(0 0, 1.5 9)')"},
}

var mariaDBTypeCases = [][2]string{
	{"UUID", "'123e4567-e89b-12d3-a456-426655440000'"},
	{"INET6", "'::1' | '2001:db8::ff00:4'"},
}

var byteTypes = regexp.MustCompile(`BIT|BINARY|BLOB|GEOMETRY`)

func everyByte() string {
	var hex strings.Builder
	for b := range 256 {
		fmt.Fprintf(&hex, "%02x", b)
	}
	return hex.String()
}

// createTyped makes the table source, with a column for each case, and an empty copy.
func createTyped(db *database, cases [][2]string) {
	const rowCount = 8 // the longest list, and a NULL
	columns := []string{"id INT PRIMARY KEY"}
	rows := make([]string, rowCount)
	for i, c := range cases {
		columns = append(columns, fmt.Sprintf("c%d %s", i, c[0]))
		values := append(strings.Split(c[1], " | "), "NULL")
		for r := range rows {
			rows[r] += ", " + values[r%len(values)]
		}
	}
	db.exec("DROP TABLE IF EXISTS source, copy; CREATE TABLE source (" + strings.Join(columns, ", ") + "); CREATE TABLE copy LIKE source")
	for r, values := range rows {
		db.exec(fmt.Sprintf("INSERT INTO source VALUES (%d%s)", r, values))
	}
}

func expectCopy(db *database, how string) {
	db.t.Helper()
	if db.checksum("source") == db.checksum("copy") {
		return
	}
	db.t.Errorf("%s: the checksums differ", how)
	fields := func(table string) []string { return strings.Split(read(db.t, db.url(table)), "\t") }
	source, copied := fields("source"), fields("copy")
	for i := range min(len(source), len(copied)) {
		if source[i] != copied[i] {
			db.t.Logf("%.60q became %.60q", source[i], copied[i])
		}
	}
}

func TestEveryTypeSurvives(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		cases := typeCases
		if db.mariaDB {
			cases = slices.Concat(cases, mariaDBTypeCases)
		}
		// Without byte columns, LOAD DATA takes another course.
		textual := slices.DeleteFunc(slices.Clone(cases), func(c [2]string) bool {
			return byteTypes.MatchString(c[0])
		})
		// Without fixed-point floats, an update is a join.
		joinable := slices.DeleteFunc(slices.Clone(cases), func(c [2]string) bool { return strings.HasSuffix(c[0], ",2)") })
		for _, cases := range [][][2]string{cases, textual, joinable} {
			createTyped(db, cases)
			rows := read(t, db.url("source"))
			for _, options := range []string{"mode=replace", "mode=replace&load-data=false", "mode=upsert", "mode=update"} {
				if options == "mode=upsert" || options == "mode=update" {
					db.exec("DELETE FROM copy; INSERT INTO copy (id) SELECT id FROM source")
				}
				write(t, db.url("copy?"+options), rows).succeeds()
				expectCopy(db, options)
			}
			write(t, db.url("copy?mode=replace"), read(t, db.url("?query=SELECT * FROM source"))).succeeds()
			expectCopy(db, "query")
		}
	})
}

func TestRandomFloatsSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var values []string
	for len(values) < 5000 {
		f, d := float64(math.Float32frombits(random.Uint32())), math.Float64frombits(random.Uint64())
		if !math.IsNaN(f-f) && !math.IsNaN(d-d) {
			values = append(values, fmt.Sprintf("(%.17e, %.17e)", f, d))
		}
	}
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE source (f FLOAT, d DOUBLE); CREATE TABLE copy LIKE source; INSERT INTO source VALUES " + strings.Join(values, ","))
		for _, method := range writeMethods {
			write(t, db.url("copy?mode=replace&"+method), read(t, db.url("source"))).succeeds()
			expectCopy(db, method)
		}
	})
}

func TestSpelling(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec(`CREATE TABLE t (a DOUBLE, b FLOAT, c BIT(9), d YEAR, e DATETIME(2), f TEXT, g TEXT, h DECIMAL(6,3));
			INSERT INTO t VALUES (10000000, 1.2345678, 300, 0, '2020-01-02 03:04:05.1', NULL, '\\N\t', 1.5)`)
		want := "10000000\t1.2345678\t300\t0000\t2020-01-02 03:04:05.10\t\\N\t\\\\N\\t\t1.500\n"
		if got := read(t, db.url("t")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestCodesThatUnicodeLacks(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec(`CREATE TABLE source (name VARCHAR(9) CHARACTER SET gbk, doc JSON); CREATE TABLE copy LIKE source;
			INSERT INTO source VALUES ('张?', '"é"'), (_gbk x'AAA1', '1')`)
		command(t, "mysql-io", "read", db.url("source")).fails("column name", "charset=binary")
		query := func(sql string) string { return db.url("?query=" + url.PathEscape(sql)) }
		for _, sql := range []string{
			"SELECT doc, name FROM source ORDER BY name DESC LIMIT 9; ",
			"SELECT a.doc AS name, CONCAT(b.name, '!') AS name FROM source a, source b -- two of one name",
			"WITH s AS (SELECT name FROM source) SELECT MAX(name) AS name FROM s GROUP BY HEX(name)",
		} {
			command(t, "mysql-io", "read", query(sql)).fails("column name", "charset=binary")
		}
		for sql, want := range map[string]string{
			"SELECT name, 1, x'3F' FROM source WHERE HEX(name) <> 'AAA1'": "张?\t1\t?\n",
			"SELECT '?', COUNT(*) FROM source":                            "?\t2\n",
		} {
			if got := read(t, query(sql)); got != want {
				t.Errorf("%s: got %q, want %q", sql, got, want)
			}
		}
		db.exec("CREATE TABLE `why?` (n INT)")
		if got := read(t, query("SHOW TABLES LIKE 'w%'")); got != "why?\n" {
			t.Errorf("a statement that cannot be nested gave %q", got)
		}
		for _, method := range writeMethods {
			write(t, db.url("copy?mode=replace&charset=binary&"+method), read(t, db.url("source?charset=binary"))).succeeds()
			expectCopy(db, method)
		}
	})
}

func TestGeneratedColumnsAndOddNames(t *testing.T) {
	const table, quoted = "it's a `t`?", "`it's a ``t``?`"
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE " + quoted +
			" (`select` INT AUTO_INCREMENT PRIMARY KEY, `a, ``b` INT, twice INT AS (`a, ``b` * 2) VIRTUAL, 名 INT INVISIBLE);" +
			"INSERT INTO " + quoted + " (`select`, `a, ``b`, 名) VALUES (0, 4, 5)")
		address := db.url(url.PathEscape(table))
		for _, method := range writeMethods {
			for _, rows := range []string{read(t, address+"?splits=2"), "0\t4\t5\n"} {
				write(t, address+"?mode=replace&"+method, rows).succeeds()
				db.expect("SELECT *, 名 FROM "+quoted, "0,4,8,5")
			}
		}
		if got := read(t, address+"?columns=名, `a, ``b`,SELECT"); got != "5\t4\t0\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestDescribe(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE t (a BIGINT UNSIGNED, b VARCHAR(9), ok TINYINT(1), d DECIMAL(9,2), at DATETIME(3), raw BLOB, PRIMARY KEY (b, a))")
		for address, want := range map[string]string{
			"t?columns=b,ok,d,at,raw": "[{b varchar(9) false false} {ok tinyint(1) true false} {d decimal(9,2) true false} " +
				"{at datetime(3) true false} {raw blob true true}] [b a]",
			"?query=SELECT a, ok, d, at, raw, b AS a FROM t WHERE SLEEP(9)": "[{a bigint unsigned false false} {ok tinyint(1) true false} " +
				"{d decimal(9,2) true false} {at datetime(3) true false} {raw blob true true} {a varchar false false}] []",
		} {
			var d sidecar.Description
			if err := json.Unmarshal([]byte(command(t, "mysql-io", "describe", db.url(address)).succeeds()), &d); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(d.Columns, d.Key); got != want {
				t.Errorf("%s:\n got %s\nwant %s", address, got, want)
			}
		}
	})
}
