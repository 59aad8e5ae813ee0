//go:build services

package mysql

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitsCoverEveryRowOnce(t *testing.T) {
	const word = "ELT(1 + n MOD 7, 'a', 'B', 'A', 'é''s', 'b ', 'Z\\\\', '😀')"
	cases := []struct {
		name, columns, values, options string
		splits                         int // that many, of about equal size; 0 if the key does not allow it
	}{
		{"dense", "k INT PRIMARY KEY", "n - 500", "", 4},
		{"outlier", "k BIGINT PRIMARY KEY", "IF(n = 1, 1e18, n)", "", 4},
		{"unsigned", "k BIGINT UNSIGNED PRIMARY KEY", "18446744073709551615 - n + 1", "", 4},
		{"unsigned and sparse", "k BIGINT UNSIGNED PRIMARY KEY", "CAST(n AS UNSIGNED) * 18446744073709551", "", 4},
		{"many NULLs", "id INT PRIMARY KEY, k INT", "n, IF(n MOD 4, n, NULL)", "&split-by=k", 4},
		{"one NULL", "id INT PRIMARY KEY, k INT", "n, NULLIF(n, 9)", "&split-by=k", 4},
		{"only NULLs", "id INT PRIMARY KEY, k INT", "n, NULL", "&split-by=k", 0},
		{"text", "k VARCHAR(20) COLLATE utf8mb4_general_ci PRIMARY KEY", "CONCAT(" + word + ", n)", "", 4},
		{"tied text", "id INT, k VARCHAR(20) COLLATE utf8mb4_unicode_ci, KEY (k)", "n, " + word, "", 0},
		{"gbk", "k VARCHAR(20) CHARACTER SET gbk PRIMARY KEY", "CONCAT(ELT(1 + n MOD 3, '张', '李', '王'), n)", "", 4},
		{"binary", "k BINARY(16) PRIMARY KEY", "UNHEX(MD5(n))", "", 4},
		{"composite", "a VARCHAR(9), b INT, PRIMARY KEY (a, b)", "IF(n < 900, 'x', 'Y'), n", "", 4},
		{"composite with NULLs", "id INT, a INT, b INT", "n, NULLIF(n MOD 50, 3), NULLIF(n MOD 41, 7)", "&split-by=a,b", 4},
		{"enum", "e ENUM('z', 'm', 'a'), b INT, PRIMARY KEY (e, b)", "1 + n MOD 3, n", "", 4},
		{"float", "k FLOAT PRIMARY KEY", "n / 7", "", 4},
		{"decimal", "k DECIMAL(40,30) PRIMARY KEY", "1 + n * 0.000000000000000000000000000001", "", 4},
		{"bit", "k BIT(16) PRIMARY KEY", "n", "", 4},
		{"zero dates", "id INT, k DATE NOT NULL, KEY (k)", "n, IF(n < 400, '0000-00-00', '2020-01-01' + INTERVAL n DAY)", "", 0},
		{"timestamp", "k TIMESTAMP(3) PRIMARY KEY", "FROM_UNIXTIME(1e9 + n / 8)", "&time-zone=-05:00", 4},
		{"no key", "k INT", "n MOD 5", "", 0},
		{"empty", "k INT PRIMARY KEY", "n FROM numbers WHERE 0 --", "", 0},
		{"where with OR", "k INT PRIMARY KEY", "n", "&where=k < 100 OR k > 700 -- why", 4},
		{"query", "k INT PRIMARY KEY", "n", "?query=SELECT CONCAT('k', k) AS name FROM t WHERE k < 9 OR k > 99;&split-by=name", 4},
	}
	onBothServers(t, func(t *testing.T, db *database) {
		db.numbers(1000)
		for _, c := range cases {
			db.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (" + c.columns + "); INSERT INTO t SELECT " + c.values + " FROM numbers")
			url := db.url("t?" + c.options)
			if strings.HasPrefix(c.options, "?") {
				url = db.url(c.options)
			}
			want := sortedLines(read(t, url))
			var rows string
			var sizes []int
			for split := range strings.FieldsSeq(command(t, "mysql-io", "splits", url+"&splits=4").succeeds()) {
				part := read(t, split)
				rows, sizes = rows+part, append(sizes, strings.Count(part, "\n"))
			}
			if !slices.Equal(sortedLines(rows), want) || !slices.Equal(sortedLines(read(t, url+"&splits=7")), want) {
				t.Errorf("%s: splits of %v rows differ from the whole, of %d", c.name, sizes, len(want))
			}
			if c.splits > 0 && (len(sizes) != c.splits || slices.Max(sizes) > len(want)/c.splits*5/4) {
				t.Errorf("%s: the splits have %v rows", c.name, sizes)
			}
		}
	})
}

func TestSplitsHoldRowsInsertedLater(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.exec("CREATE TABLE t (k INT, KEY (k)); INSERT INTO t VALUES (1), (2), (3)")
		splits := command(t, "mysql-io", "splits", db.url("t?splits=3")).succeeds()
		db.exec("INSERT INTO t VALUES (-5), (NULL), (99)")
		var rows string
		for split := range strings.FieldsSeq(splits) {
			rows += read(t, split)
		}
		if got := strings.Join(sortedLines(rows), ""); got != "-5\n1\n2\n3\n99\n\\N\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestQueriesAndStatements(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		db.numbers(3)
		for query, want := range map[string]string{
			"SHOW TABLES": "numbers\n",
			"SELECT n, n FROM numbers ORDER BY 1 DESC":                "3\t3\n2\t2\n1\t1\n",
			"SELECT n, n + 1 AS m FROM numbers&columns=m&where=n = 2": "3\n",
		} {
			if got := read(t, db.url("?query="+query)); got != want {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
		for _, verb := range []string{"describe", "read"} {
			command(t, "mysql-io", verb, db.url("?query=DELETE FROM numbers")).fails("may not lock or change")
		}
		got := command(t, "mysql-io", "exec", db.url(""), "DELETE FROM numbers WHERE n > 1").succeeds()
		got += command(t, "mysql-io", "exec", "mysql://root@"+db.address, "SELECT n, NULL AS x FROM "+db.name+".numbers").succeeds()
		if want := "2 rows affected\nn\tx\n1\t\\N\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
