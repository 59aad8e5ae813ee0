//go:build services

package mysql

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/testenv"
)

const salaries = "1,10 2,20 3,30"

// A salaryJob is the job of docs/mysql.md, under an account that has a password.
type salaryJob struct {
	*database
	user, password string
}

func newSalaryJob(db *database) salaryJob {
	db.exec(`CREATE TABLE user (id INTEGER PRIMARY KEY, name VARCHAR(64));
		INSERT INTO user VALUES (1, 'zhangsan'), (2, 'lisi'), (3, 'wangwu');
		CREATE TABLE user_dat (id INTEGER PRIMARY KEY, salary INTEGER DEFAULT 0)`)
	password := rand.Text()
	return salaryJob{db, db.account(password, "SELECT, INSERT ON "+db.name+".*"), password}
}

func (j salaryJob) table(name string) string { return asUser(j.url(name), j.user) }

// command has the password in its environment.
func (j salaryJob) command(argv ...string) *process {
	p := command(j.t, argv...)
	p.Env = append(append(p.Env, testenv.QuickJVM()...), "MYSQL_PWD="+j.password)
	return p
}

func (j salaryJob) riffle(words ...string) *process {
	return j.command(append(append([]string{"riffle"}, words...), "-input", j.table("user?columns=id,name"),
		"-output", j.table("user_dat"), "-mapper", "salary-mapper", "-numReduceTasks", "0")...)
}

func (j salaryJob) expectSalaries() {
	j.t.Helper()
	j.expect("SELECT * FROM user_dat", salaries)
}

// expectNoPassword searches a text, which must mention the database to be worth searching.
func (j salaryJob) expectNoPassword(where, text string) {
	j.t.Helper()
	if !strings.Contains(text, j.name) {
		j.t.Errorf("%s: no sign of the job", where)
	}
	if strings.Contains(text, j.password) {
		j.t.Errorf("%s: found the password", where)
	}
}

func TestSalaryJobLocally(t *testing.T) {
	onBothServers(t, func(_ *testing.T, db *database) {
		job := newSalaryJob(db)
		job.riffle("run").succeeds()
		job.expectSalaries()

		db.exec("DELETE FROM user_dat")
		job.command("sh", "-c", `mysql-io read "$1" | salary-mapper | mysql-io write "$2"`, "sh", job.table("user"), job.table("user_dat")).succeeds()
		job.expectSalaries()
	})
}

func TestSalaryJobOnYARN(t *testing.T) {
	t.Parallel()
	testenv.YARN(t)
	job := newSalaryJob(newDatabase(t, testenv.MySQL8(t)))
	// The task's copy of the job configuration goes to its log, to be searched there.
	submit := job.command("riffle", "submit", "-files", "spy,"+filepath.Join(bin(t), "salary-mapper"),
		"-input", job.table("user"), "-output", job.table("user_dat"), "-mapper", "./spy", "-numReduceTasks", "0")
	submit.file("spy", "#!/bin/sh -e\n{ cat job.xml; echo; echo \"input: $mapreduce_map_input_file\"; } >&2\nexec ./salary-mapper\n")
	submit.start()
	var processes strings.Builder
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(300 * time.Millisecond):
				list, _ := exec.Command("ps", "-eww", "-o", "args").Output()
				processes.Write(list)
			}
		}
	}()
	status := submit.status()
	close(done)
	<-stopped
	if status != 0 {
		t.Fatalf("exit status %d: %s", status, &submit.stderr)
	}
	job.expectSalaries()
	job.expectNoPassword("ps", processes.String())
	job.expectNoPassword("messages", submit.stderr.String())

	id := regexp.MustCompile(`(?:application|job)(_\d+_\d+)`).FindStringSubmatch(submit.stderr.String())
	if id == nil {
		t.Fatalf("no job id in %s", &submit.stderr)
	}
	// The logs appear a moment after the job has ended.
	const fetch = `for try in 1 2 3 4 5 6; do yarn logs -applicationId "application$1" > logs && grep -q '^input: ' logs && exec cat logs; sleep 3; done; exit 1`
	job.expectNoPassword("the job's configuration and logs", job.command("sh", "-c", fetch, "sh", id[1]).succeeds())
}

func TestSalaryJobFromTheDryRunScript(t *testing.T) {
	t.Parallel()
	testenv.YARN(t)
	job := newSalaryJob(newDatabase(t, testenv.MariaDB(t)))
	script := job.riffle("submit", "-dry-run").succeeds()
	job.expectNoPassword("the script", script)
	job.expect("SELECT * FROM user_dat", "")

	alone := job.command("sh", "-c", `PATH=$PWD:$PATH exec ./job.sh`)
	alone.file("job.sh", script)
	alone.file("riffle", "#!/bin/sh\necho the script called riffle >&2; exit 1\n")
	alone.succeeds()
	job.expectSalaries()
}

func TestPasswordInTheURLGoesNoFurther(t *testing.T) {
	job := newSalaryJob(newDatabase(t, testenv.MariaDB(t)))
	url := asUser(job.url("user?splits=2"), job.user+":"+job.password)
	job.expectNoPassword("splits", command(t, "mysql-io", "splits", url).succeeds())
	job.expectNoPassword("dry run", command(t, "riffle", "submit", "-dry-run", "-input", url, "-output", "out").succeeds())
	spy := "cat > /dev/null; { ps -eww -o args; env; } | grep -e " + job.name + " -e ^map -e ^stream -e ^MYSQL"
	job.expectNoPassword("ps under read", command(t, "mysql-io", "read", url, "--", "sh", "-c", spy).succeeds())

	run := command(t, "riffle", "run", "-input", url, "-output", "out", "-mapper", "./spy", "-file", "spy", "-numReduceTasks", "0")
	run.file("spy", "#!/bin/sh\n"+spy+"\n")
	run.succeeds()
	seen, err := os.ReadFile(filepath.Join(run.Dir, "out", "part-00000"))
	if err != nil {
		t.Fatal(err)
	}
	job.expectNoPassword("ps and a task's environment", string(seen)+run.stderr.String())

	failing := command(t, "riffle", "run", "-input", url+"&columns=nope", "-output", "out")
	failing.fails("nope")
	job.expectNoPassword("an error", job.name+failing.stderr.String())
}

// scriptedJob copies 3,000 numbers to a table with no key, through a shell mapper.
func scriptedJob(db *database, mapper string, flags ...string) *process {
	p := command(db.t, append([]string{"riffle", "run", "-D", "mapreduce.map.maxattempts=2", "-input", db.url("numbers?splits=3"),
		"-output", db.url("keyless"), "-file", "mapper", "-mapper", "./mapper"}, flags...)...)
	p.file("mapper", "#!/bin/sh\n"+mapper+"\n")
	return p
}

func TestFailingMappers(t *testing.T) {
	onBothServers(t, func(_ *testing.T, db *database) {
		db.numbers(3000)
		db.exec("CREATE TABLE keyless (n INT)")
		scriptedJob(db, `cat; [ "$mapreduce_task_partition" != 2 ]`, "-numReduceTasks", "0").fails("map 2")
		db.expect("SELECT COUNT(*) FROM keyless", "0")

		scriptedJob(db, `cat; case $mapreduce_task_attempt_id in *_0) kill -9 $$; esac`, "-numReduceTasks", "0").succeeds()
		db.expect("SELECT COUNT(*), COUNT(DISTINCT n) FROM keyless", "3000,3000")
	})
}

func TestFailedPublishCanBeRetried(t *testing.T) {
	onBothServers(t, func(_ *testing.T, db *database) {
		job := newSalaryJob(db)
		db.exec("INSERT INTO user_dat VALUES (2, 0)")
		run := job.riffle("run")
		run.fails("Duplicate entry '2'", "is kept in")
		db.expect("SELECT * FROM user_dat", "2,0")

		db.exec("DELETE FROM user_dat")
		retry := job.command("sh", "-c", regexp.MustCompile(`(?m)^ +\S*mysql-io write .*`).FindString(run.stderr.String()))
		retry.Dir = run.Dir
		retry.succeeds()
		job.expectSalaries()
	})
}

func TestLostCommitReplyInAJob(t *testing.T) {
	db := newDatabase(t, testenv.MariaDB(t))
	db.numbers(3)
	db.exec("CREATE TABLE copy LIKE numbers")
	proxy := testenv.NewProxy(t, db.address)
	proxy.DropReplyTo("\x03COMMIT")
	run := command(t, "riffle", "run", "-input", db.url("numbers"), "-output", strings.Replace(db.url("copy?tls=false"), db.address, proxy.Addr, 1))
	run.fails("unknown", "is kept in")
	if status := run.ProcessState.ExitCode(); status == sidecar.ExitFailure || proxy.Faults() != 1 {
		t.Errorf("exit status %d after %d faults", status, proxy.Faults())
	}
	db.expect("SELECT * FROM copy", "1 2 3")
}

func TestJobsCopyExactly(t *testing.T) {
	onBothServers(t, func(t *testing.T, db *database) {
		createTyped(db, typeCases)
		source, target := db.url("source?splits=3"), db.url("copy?mode=replace")
		files := filepath.Join(t.TempDir(), "rows")
		command(t, "riffle", "run", "-input", source, "-output", target).succeeds()
		expectCopy(db, "table to table")
		command(t, "riffle", "run", "-input", source, "-output", files).succeeds()
		command(t, "riffle", "run", "-input", files, "-output", target).succeeds()
		expectCopy(db, "through files")

		for columns, values := range map[string]string{"(v TEXT)": "(''), ('a'), (NULL)", "(k TEXT, v TEXT)": "('a', ''), ('', '')"} {
			db.exec("DROP TABLE source, copy; CREATE TABLE source " + columns + "; CREATE TABLE copy LIKE source; INSERT INTO source VALUES " + values)
			for _, reducers := range []string{"0", "2"} {
				command(t, "riffle", "run", "-input", source, "-output", target, "-mapper", "cat", "-reducer", "cat", "-numReduceTasks", reducers).succeeds()
				expectCopy(db, columns+" with reducers: "+reducers)
			}
		}
	})
}

func TestTheNextStepReadsATableThatWasWrittenWithOptions(t *testing.T) {
	db := newDatabase(t, testenv.MariaDB(t))
	db.exec("CREATE TABLE t (id INT PRIMARY KEY, name TEXT); CREATE TABLE copy LIKE t; INSERT INTO t VALUES (1, 'old'), (2, 'kept')")
	p := command(t, "riffle", "run", "-input", "rows.tsv", "-output", db.url("t?mode=upsert&columns=name,id"),
		"-then", "-output", db.url("copy?columns=name,id"))
	p.file("rows.tsv", "new\t1\n")
	p.succeeds()
	db.expect("SELECT * FROM copy ORDER BY id", "1,new 2,kept")
}

func TestAFailedPublishAdmitsThatATableCannotRollBack(t *testing.T) {
	db := newDatabase(t, testenv.MariaDB(t))
	db.exec("CREATE TABLE t (id INT PRIMARY KEY) ENGINE = MyISAM")
	job := []string{"riffle", "run", "-input", "rows.tsv", "-output", db.url("t?allow-partial=true")}
	script := command(t, append(job, "-dry-run")...).succeeds()
	if !strings.Contains(script, "cannot roll back") {
		t.Errorf("the script does not warn of a second publish:\n%s", script)
	}
	p := command(t, job...)
	p.Env = append(p.Env, "TMPDIR="+t.TempDir())
	p.file("rows.tsv", "1\n2\n1\n")
	if p.fails("cannot roll back"); strings.Contains(p.stderr.String(), "unchanged") {
		t.Errorf("the message is false: %s", &p.stderr)
	}
	db.expect("SELECT * FROM t ORDER BY id", "1 2")
}
