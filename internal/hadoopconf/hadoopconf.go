// Package hadoopconf finds and reads the *-site.xml files of the Hadoop and
// HBase installed on this machine.
package hadoopconf

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

// Conf is the configuration of an installation. It is empty if there is none.
type Conf struct {
	// Dir is the directory that the files came from.
	Dir string

	properties jobconf.Conf
}

// Hadoop reads core-site.xml and hdfs-site.xml.
func Hadoop() (Conf, error) {
	return Load(directory("HADOOP", "/etc/hadoop/conf", "etc/hadoop", "conf"), "core-site.xml", "hdfs-site.xml")
}

// HBase reads hbase-site.xml.
func HBase() (Conf, error) {
	return Load(directory("HBASE", "/etc/hbase/conf", "conf"), "hbase-site.xml")
}

// directory chooses as the product's own launcher does.
func directory(product, system string, underHome ...string) string {
	if dir := os.Getenv(product + "_CONF_DIR"); dir != "" {
		return dir
	}
	if home := os.Getenv(product + "_HOME"); home != "" {
		for _, name := range underHome {
			if info, err := os.Stat(filepath.Join(home, name)); err == nil && info.IsDir() {
				return filepath.Join(home, name)
			}
		}
	}
	return system
}

// Load reads those of the files that dir holds. Later files win.
func Load(dir string, files ...string) (Conf, error) {
	conf := Conf{Dir: dir}
	for _, file := range files {
		path := filepath.Join(dir, file)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := conf.properties.Load(path); err != nil {
			return Conf{}, err
		}
	}
	return conf, nil
}

// Get returns a property with its ${references} expanded and the space around
// it trimmed, or "" if it is unset.
func (c Conf) Get(name string) string {
	return strings.TrimSpace(c.properties.Get(name, ""))
}

// Int returns a whole number, or fallback if the property is not one.
func (c Conf) Int(name string, fallback int) int { return c.properties.Int(name, fallback) }

// List returns the elements of a comma-separated property.
func (c Conf) List(name string) []string {
	return strings.FieldsFunc(c.Get(name), func(r rune) bool { return r == ',' || r <= ' ' })
}
