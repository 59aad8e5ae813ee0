package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	mysqlRows     = 2_000_000
	mysqlManyRows = 20_000_000
	// asFastAsLoadData allows a write 1.25 times the time of LOAD DATA.
	asFastAsLoadData = 0.8
	connectorJ       = "com.mysql:mysql-connector-j:8.4.0"
)

// A mysqlServer is one of the two servers of hack/services.
type mysqlServer struct{ name, title, variable string }

// A mysqlShape is a table's columns, and the fields that follow a row's id.
type mysqlShape struct {
	name, columns string
	rest          Generator
}

var (
	mariaDB = mysqlServer{"mariadb", "MariaDB", "RIFFLE_TEST_MYSQL"}
	mySQL   = mysqlServer{"mysql8", "MySQL", "RIFFLE_TEST_MYSQL8"}

	narrowTable = mysqlShape{"narrow", "id INT PRIMARY KEY, name VARCHAR(64)", func(dst []byte, i int, _ *rand.Rand) []byte { return appendName(dst, i) }}
	wideTable   = mysqlShape{"wide", "id INT PRIMARY KEY, name VARCHAR(64), city VARCHAR(64), account BIGINT, age TINYINT, " +
		"balance DECIMAL(12,2), born DATE, seen DATETIME, token CHAR(20), note VARCHAR(200)", wideFields}
)

func init() {
	area := Area{
		Name: "mysql", Title: "MySQL and MariaDB",
		Note: "Narrow rows have two columns and wide rows ten. The servers share the cores, with a 1 GiB buffer pool and no binary log. " +
			"The client is MariaDB's, for both. The Java job is `hack/peers/mysql/Salary.java` with Connector/J, " +
			"in Hadoop's local mode with a map for each core.",
	}
	add := func(server mysqlServer, name, title string, prepare func(*Env) Trial) {
		area.Workloads = append(area.Workloads, Workload{server.name + "-" + name, server.title + ": " + title, prepare})
	}
	for _, server := range []mysqlServer{mariaDB, mySQL} {
		add(server, "salary", "the salary job", server.salary)
		for _, rows := range []int{mysqlRows, mysqlManyRows} {
			size := fmt.Sprintf("-%dm", rows/1_000_000)
			for _, shape := range []mysqlShape{narrowTable, wideTable} {
				add(server, "read-"+shape.name+size, "read "+shape.name+" rows", server.read(shape, rows, 1))
				add(server, "splits-"+shape.name+size, "read "+shape.name+" rows in splits", server.read(shape, rows, runtime.NumCPU()))
				add(server, "write-"+shape.name+size, "write "+shape.name+" rows", server.write(shape, rows, false, "", asFastAsLoadData))
			}
			add(server, "shuffled"+size, "write shuffled keys", server.write(narrowTable, rows, true, "", 1))
		}
		add(server, "insert-2m", "write where `LOAD DATA LOCAL` is forbidden", server.write(narrowTable, mysqlRows, false, "?load-data=false", asFastAsLoadData))
	}
	register(area)
}

func wideFields(dst []byte, i int, random *rand.Rand) []byte {
	dst = appendName(append(appendName(dst, i), '\t'), 5000+zipf(10_000, random))
	seen := time.Unix(1_500_000_000+random.Int64N(200_000_000), 0).UTC()
	dst = fmt.Appendf(dst, "\t%d\t%d\t%d.%02d\t%s\t%s\t", random.Int64(), random.IntN(100), random.IntN(1_000_000), random.IntN(100),
		seen.AddDate(-30, 0, 0).Format(time.DateOnly), seen.Format(time.DateTime))
	return appendRandom(append(appendRandom(dst, 20, random), '\t'), 60, random)
}

func (shape mysqlShape) file(e *Env, rows int, shuffle bool) string {
	name := "mysql-" + shape.name
	if shuffle {
		name += "-shuffled"
	}
	return e.Data(name, rows, func(dst []byte, i int, random *rand.Rand) []byte {
		if shuffle {
			i = shuffled(i, rows)
		}
		return shape.rest(append(strconv.AppendInt(dst, int64(i+1), 10), '\t'), i, random)
	})
}

// A mysqlDatabase lasts for one workload. It has the table user.
type mysqlDatabase struct{ address, name string }

func (s mysqlServer) database(e *Env, shape mysqlShape) mysqlDatabase {
	e.Services(s.name)
	_, address, _ := strings.Cut(e.Shell("echo $"+s.variable), "@")
	db := mysqlDatabase{address, fmt.Sprint("riffle_bench_", os.Getpid())}
	e.Shell(mysqlDatabase{address: address}.sql(fmt.Sprintf(
		"DROP DATABASE IF EXISTS %s; CREATE DATABASE %[1]s; CREATE TABLE %[1]s.user (%s)", db.name, shape.columns)))
	return db
}

func (db mysqlDatabase) url(table string) string {
	return quote("mysql://root@" + db.address + "/" + db.name + "/" + table)
}

// sql returns the command that runs statements in the server's own client.
func (db mysqlDatabase) sql(statements string) string {
	host, port, _ := strings.Cut(db.address, ":")
	return fmt.Sprintf("mariadb --no-defaults -h%s -P%s -uroot --local-infile --batch --quick --skip-column-names -e %s %s",
		host, port, quote(statements), db.name)
}

func (db mysqlDatabase) load(file string) string {
	return db.sql("LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE user")
}

// fill loads a table that is to be read. Whoever ran first would otherwise be
// charged for the server's writing it to disk, and for bringing it into memory.
func (db mysqlDatabase) fill(e *Env, file string) {
	e.Shell(db.load(file) + "\n" + db.sql("FLUSH TABLES user FOR EXPORT; UNLOCK TABLES; ANALYZE TABLE user; CHECKSUM TABLE user"))
}

func (db mysqlDatabase) trial(size string, ours string, peers ...Peer) Trial {
	return Trial{Size: size, Server: true, Ours: Contender{Run: ours}, Peers: peers, Cleanup: db.sql("DROP DATABASE " + db.name)}
}

func (s mysqlServer) read(shape mysqlShape, fullRows, splits int) func(*Env) Trial {
	return func(e *Env) Trial {
		rows := e.Rows(fullRows)
		db, file := s.database(e, shape), shape.file(e, rows, false)
		db.fill(e, file)
		read := func(splits int) string {
			return "mysql-io read " + db.url(fmt.Sprint("user?splits=", splits)) + " >out.txt"
		}
		trial := db.trial(e.Size(rows, file), read(splits),
			Peer{Name: "mysql --batch --quick", Need: 1, Variants: []Contender{{Run: db.sql("SELECT * FROM user") + " >out.txt"}}})
		if splits > 1 {
			trial.Peers = append(trial.Peers, Peer{Name: "mysql-io on one connection", Need: 1, Variants: []Contender{{Run: read(1)}}})
		}
		trial.Result = readFile
		return trial
	}
}

func (s mysqlServer) write(shape mysqlShape, fullRows int, shuffle bool, options string, need float64) func(*Env) Trial {
	return func(e *Env) Trial {
		rows := e.Rows(fullRows)
		db, file := s.database(e, shape), shape.file(e, rows, shuffle)
		trial := db.trial(e.Size(rows, file), "mysql-io write "+db.url("user"+options)+" "+file,
			Peer{Name: "LOAD DATA LOCAL", Need: need, Variants: []Contender{{Run: db.load(file)}}})
		trial.Setup, trial.Result = db.sql("TRUNCATE user"), db.sql("CHECKSUM TABLE user")
		return trial
	}
}

func (s mysqlServer) salary(e *Env) Trial {
	rows := e.Rows(mysqlRows)
	db, file := s.database(e, narrowTable), narrowTable.file(e, rows, false)
	e.Services("hdfs") // This is what installs Hadoop.
	db.fill(e, file)
	e.Shell(db.sql("CREATE TABLE user_dat (id INT PRIMARY KEY, salary INT DEFAULT 0)"))
	const source = `"$ROOT"/hack/peers/mysql/Salary.java`
	classes := e.Made("mysql-salary-"+e.Shell("cksum <"+source+" | cut -d ' ' -f 1"), `javac -proc:none -cp "$(hadoop classpath)" -d "$OUT" `+source)
	classPath := classes + ":" + e.Shell(`"$ROOT"/hack/services fetch `+connectorJ)
	java := func(name, parameters string, need float64) Peer {
		if s != mariaDB {
			need = 0
		}
		// DBOutputFormat holds every row in memory until its task ends.
		run := fmt.Sprintf(`HADOOP_CLASSPATH=%s HADOOP_CLIENT_OPTS='-Xmx3g -XX:+UseParallelGC' hadoop Salary -fs file:/// -jt local`+
			` -D hadoop.tmp.dir="$PWD"/tmp -D mapreduce.job.maps=%d -D mapreduce.local.map.tasks.maximum=%[2]d`+
			` -D mapreduce.client.completion.pollinterval=50 %s root`,
			classPath, runtime.NumCPU(), quote("jdbc:mysql://"+db.address+"/"+db.name+parameters))
		return Peer{Name: name, Need: need, Variants: []Contender{{Run: run}}}
	}
	trial := db.trial(e.Size(rows, file),
		"riffle run -quiet -input "+db.url("user?columns=id,name")+" -output "+db.url("user_dat")+" -mapper salary-mapper -numReduceTasks 0",
		java("Java job", "", 8), java("Java job with rewriteBatchedStatements", "?rewriteBatchedStatements=true", 2))
	trial.Setup, trial.Result = db.sql("TRUNCATE user_dat"), db.sql("SELECT * FROM user_dat")
	return trial
}
