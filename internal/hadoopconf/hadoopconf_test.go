package hadoopconf

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeSite(t *testing.T, path string, pairs ...string) {
	t.Helper()
	text := "<configuration>"
	for pair := range slices.Chunk(pairs, 2) {
		text += "<property><name>" + pair[0] + "</name><value>" + pair[1] + "</value></property>"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text+"</configuration>"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestValuesAreExpandedAndTrimmedAcrossFiles(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("HADOOP_HOME", home)
	writeSite(t, home+"/etc/hadoop/core-site.xml", "fs.default.name", "\n hdfs://${cluster}\n", "both", "core")
	writeSite(t, home+"/etc/hadoop/hdfs-site.xml", "cluster", "prod", "both", "hdfs", "list", "a,\n  b,")

	conf, err := Hadoop()
	if err != nil {
		t.Fatal(err)
	}
	got := append(conf.List("list"), conf.Get("fs.defaultFS"), conf.Get("both"))
	if want := []string{"a", "b", "hdfs://prod", "hdfs"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConfDirBeatsHomeEvenWhenEmpty(t *testing.T) {
	home := t.TempDir()
	writeSite(t, home+"/conf/hbase-site.xml", "hbase.zookeeper.quorum", "another-cluster")
	t.Setenv("HBASE_HOME", home)
	t.Setenv("HBASE_CONF_DIR", t.TempDir())
	if conf, err := HBase(); err != nil || conf.Get("hbase.zookeeper.quorum") != "" {
		t.Errorf("got %v, %v; want no properties", conf, err)
	}
}

func TestBrokenFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	writeSite(t, dir+"/core-site.xml", "a", "x & y")
	if _, err := Load(dir, "core-site.xml"); err == nil || !strings.Contains(err.Error(), "core-site.xml") {
		t.Errorf("got %v, want the file's name", err)
	}
}

func TestIncludesAreFollowedInOrder(t *testing.T) {
	dir := t.TempDir()
	writeSite(t, dir+"/more/mounts.xml", "early", "included", "late", "included")
	load := func(body string) (Conf, error) {
		text := `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + body + "</configuration>"
		if err := os.WriteFile(dir+"/site.xml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(dir, "site.xml")
	}
	conf, err := load(`<property name="early" value="own"/><xi:include href="more/mounts.xml"/><property name="late" value="own"/>
		<xi:include href="gone.xml"><xi:fallback><property name="spare" value="used"/></xi:fallback></xi:include>`)
	got := []string{conf.Get("early"), conf.Get("late"), conf.Get("spare")}
	if want := []string{"included", "own", "used"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, href := range []string{"gone.xml", "site.xml"} {
		if _, err := load(`<xi:include href="` + href + `"/>`); err == nil || !strings.Contains(err.Error(), href) {
			t.Errorf("including %s gives %v", href, err)
		}
	}
}
