package storage

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// useSite makes name=value pairs the Hadoop configuration, with no connection open.
func useSite(t *testing.T, properties ...string) hadoopconf.Conf {
	t.Helper()
	dir, text := t.TempDir(), "<configuration>"
	for _, property := range properties {
		name, value, _ := strings.Cut(property, "=")
		text += "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	if err := os.WriteFile(filepath.Join(dir, "hdfs-site.xml"), []byte(text+"</configuration>"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HADOOP_CONF_DIR", dir)
	forgetNamenodes()
	t.Cleanup(forgetNamenodes)
	conf, err := hadoopconf.Hadoop()
	if err != nil {
		t.Fatal(err)
	}
	return conf
}

func forgetNamenodes() {
	for authority, node := range namenodes.open {
		_ = node.client.Close()
		delete(namenodes.open, authority)
	}
}

func wantMessage(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func TestNamenodeAddresses(t *testing.T) {
	conf := useSite(t, "dfs.ha.namenodes.prod= a, b", "host=one", "dfs.namenode.rpc-address.prod.a=${host}:9000",
		"dfs.namenode.rpc-address.prod.b=two", "dfs.namenode.rpc-address.lone=three:1")
	for authority, want := range map[string][]string{
		"prod": {"one:9000", "two:8020"}, "lone": {"three:1"}, "host": {"host:8020"}, "[::1]": {"[::1]:8020"},
	} {
		if got := namenodeAddresses(conf, authority); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", authority, got, want)
		}
	}
}

func TestFileSettings(t *testing.T) {
	server := hdfs.ServerDefaults{Replication: 3, BlockSize: 1 << 27}
	for properties, want := range map[string]fileSettings{
		"":                                    {3, 1 << 27, 0o022},
		"dfs.replication=2 dfs.blocksize=64m": {2, 64 << 20, 0o022},
		"dfs.blocksize=2048 fs.permissions.umask-mode=077":         {3, 2048, 0o077},
		"dfs.blocksize=1G fs.permissions.umask-mode=u=rwx,g=rx,o=": {3, 1 << 30, 0o027},
	} {
		if got, err := readFileSettings(useSite(t, strings.Fields(properties)...), server); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", properties, got, err, want)
		}
	}
	for _, property := range []string{"dfs.blocksize=big", "fs.permissions.umask-mode=999"} {
		_, err := readFileSettings(useSite(t, property), server)
		wantMessage(t, err, strings.Split(property, "=")...)
	}
}

func FuzzParseUmask(f *testing.F) {
	f.Add("022")
	f.Add("u=rwx,go=")
	f.Fuzz(func(t *testing.T, text string) {
		if mask, _ := parseUmask(text); mask&^fs.ModePerm != 0 {
			t.Errorf("%q gives %o", text, mask)
		}
	})
}

func TestSilentNamenodeTimesOut(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	useSite(t, "dfs.client.socket-timeout=50")
	uri := "hdfs://" + listener.Addr().String()
	_, _, err = Resolve(t.Context(), uri+"/a")
	wantMessage(t, err, uri, "timeout", "check the address")

	_ = listener.Close()
	_, _, err = Resolve(t.Context(), uri+"/a")
	wantMessage(t, err, uri, "connection refused")
}

func TestAWebServerIsNotANamenode(t *testing.T) {
	useSite(t)
	_, _, err := Resolve(t.Context(), "hdfs://"+testenv.WrongPort(t)+"/a")
	wantMessage(t, err, `"HTTP", so another kind of server`, "check the address")
}

func TestHDFSRefusalsBeforeConnecting(t *testing.T) {
	useSite(t, "hadoop.security.authentication=kerberos")
	_, _, err := Resolve(t.Context(), "hdfs:///a")
	wantMessage(t, err, "fs.defaultFS", "HADOOP_CONF_DIR")

	cut := filepath.Join(t.TempDir(), "cut")
	if err := os.WriteFile(cut, []byte{5, 4, 0}, 0o600); err != nil {
		t.Fatal(err)
	}
	for cache, want := range map[string]string{"KEYRING:persistent:0": "KEYRING", cut + "-not": "no Kerberos ticket", "FILE:" + cut: cut} {
		t.Setenv("KRB5CCNAME", cache)
		_, _, err := Resolve(t.Context(), "hdfs://127.0.0.1:1/a")
		wantMessage(t, err, want, "kinit")
	}
}
