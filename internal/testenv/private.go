package testenv

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const privateInstance = "1"

// A Cluster is an HBase, on an HDFS, that one test has to itself.
type Cluster struct {
	HBase, HDFS string // URLs, as from [HBase] and [HDFS]
	// Env is the whole environment in which the hadoop and hbase commands reach it.
	Env []string
}

// PrivateHBase starts a cluster whose region servers the test may kill, and
// removes it when the test ends. It costs six JVMs, so let subtests share it.
// Tests in other processes wait their turn.
func PrivateHBase(t testing.TB) *Cluster {
	t.Helper()
	HBase(t) // Nothing is installed unless the services were asked for.
	lock, err := lockFile(filepath.Join(cacheDir, "riffle", "private-instance.lock"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer lock.Close()
		services(t, "-i", privateInstance, "down")
	})
	services(t, "-i", privateInstance, "up", "hbase")

	shell := exec.Command("bash", "-c", services(t, "-i", privateInstance, "env")+"env -0")
	shell.Env = startEnvironment
	out, err := shell.Output()
	if err != nil {
		t.Fatal(err)
	}
	cluster := &Cluster{Env: strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")}
	for _, variable := range cluster.Env {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "RIFFLE_TEST_HBASE":
			cluster.HBase = value
		case "RIFFLE_TEST_HDFS":
			cluster.HDFS = value
		}
	}
	return cluster
}

// KillRegionServer ends region server 1 or 2 as a crash would. The first has
// the lower port.
func (*Cluster) KillRegionServer(t testing.TB, n int) {
	t.Helper()
	services(t, "-i", privateInstance, "kill", "regionserver"+strconv.Itoa(n))
}

// StartRegionServer brings a killed region server back.
func (*Cluster) StartRegionServer(t testing.TB, n int) {
	t.Helper()
	services(t, "-i", privateInstance, "start", "regionserver"+strconv.Itoa(n))
}
