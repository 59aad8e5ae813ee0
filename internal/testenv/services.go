package testenv

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// MariaDB returns the MariaDB server's URL, such as mysql://root@127.0.0.1:23000.
func MariaDB(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_MYSQL") }

// MySQL8 returns the MySQL server's URL, in the same form as [MariaDB].
func MySQL8(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_MYSQL8") }

// MySQLCA returns the PEM file of the authority that signed both servers' certificate.
func MySQLCA(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_MYSQL_CA") }

// HBase returns ZooKeeper's URL, such as hbase://127.0.0.1:23007.
func HBase(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_HBASE") }

// HDFS returns the namenode's URL, such as hdfs://127.0.0.1:23002.
func HDFS(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_HDFS") }

// YARN returns the URL of the resource manager's web interface.
func YARN(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_YARN") }

// SecureHDFS returns the configuration directory of the HDFS name service
// "secure", which has two namenodes and demands Kerberos. The directory also
// holds krb5.conf, and tester.keytab for the principal tester.
func SecureHDFS(t testing.TB) string { t.Helper(); return export(t, "RIFFLE_TEST_SECURE_HDFS") }

func export(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf(`%s is not set; run: hack/services up && eval "$(hack/services env)"`, name)
	}
	return value
}

// Unique returns a name for a table or a directory that no other test uses.
func Unique(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:10]) }

// QuickJVM returns environment variables that make the hadoop and hbase
// commands start faster and run slower, which suits a test's small data.
func QuickJVM() []string {
	dir := os.Getenv("RIFFLE_TEST_JVM_ARGS")
	if dir == "" {
		return nil
	}
	quick := "@" + filepath.Join(dir, "quick.args")
	return []string{"HADOOP_OPTS=" + quick + " @" + filepath.Join(dir, "archive.args"), "HBASE_OPTS=" + quick}
}

// services runs hack/services and returns its standard output.
func services(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(filepath.Join(Root(), "hack", "services"), args...)
	cmd.Env, cmd.Stderr = startEnvironment, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}
