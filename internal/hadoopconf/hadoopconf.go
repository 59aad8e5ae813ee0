// Package hadoopconf finds and reads the *-site.xml files of the Hadoop and
// HBase installed on this machine.
package hadoopconf

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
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

// Hadoop reads the site files of Hadoop's core, HDFS, YARN and MapReduce.
func Hadoop() (Conf, error) {
	return Load(directory("hadoop"), "core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml")
}

// HBase reads hbase-site.xml.
func HBase() (Conf, error) { return Load(directory("hbase"), "hbase-site.xml") }

// Home returns where the product, "hadoop" or "hbase", is installed, going by
// its _HOME variable or else by its launcher on PATH. It is "" if neither tells.
func Home(product string) string {
	if home := os.Getenv(strings.ToUpper(product) + "_HOME"); home != "" {
		return home
	}
	launcher, err := exec.LookPath(product)
	if err == nil {
		launcher, err = filepath.EvalSymlinks(launcher)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(launcher))
}

// directory chooses as the product's own launcher does.
func directory(product string) string {
	if dir := os.Getenv(strings.ToUpper(product) + "_CONF_DIR"); dir != "" {
		return dir
	}
	if home := Home(product); home != "" {
		for _, name := range []string{"etc/" + product, "conf"} {
			if sites, _ := filepath.Glob(filepath.Join(home, name, "*-site.xml")); sites != nil {
				return filepath.Join(home, name)
			}
		}
	}
	return "/etc/" + product + "/conf"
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
