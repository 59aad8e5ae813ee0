package jobconf

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxIncludes ends cycles.
const maxIncludes = 20

// Load adds the properties of a Hadoop configuration file, and of the local
// files that it names with xi:include.
func (c *Conf) Load(path string) error {
	properties := map[string]string{}
	if err := readConfFile(path, properties, 0); err != nil {
		return err
	}
	c.merge(properties)
	return nil
}

// An element is a property or an include.
type element struct {
	XMLName        xml.Name
	Name           string    `xml:"name"`
	Value          string    `xml:"value"`
	NameAttribute  string    `xml:"name,attr"`
	ValueAttribute string    `xml:"value,attr"`
	Href           string    `xml:"href,attr"`
	Fallback       *element  `xml:"fallback"`
	Children       []element `xml:",any"`
}

func readConfFile(path string, properties map[string]string, depth int) error {
	if depth > maxIncludes {
		return fmt.Errorf("%s includes itself", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	var root element
	decoder := xml.NewDecoder(file)
	decoder.CharsetReader = charset.NewReaderLabel
	if err = decoder.Decode(&root); err == nil && depth == 0 && root.XMLName.Local != "configuration" {
		err = fmt.Errorf("it starts with <%s>, not <configuration>", root.XMLName.Local)
	}
	if err != nil {
		return fmt.Errorf("%s is not a Hadoop configuration file: %w", path, err)
	}
	return root.collect(path, properties, depth)
}

func (e element) collect(path string, properties map[string]string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		if name, value := strings.TrimSpace(e.Name+e.NameAttribute), e.Value+e.ValueAttribute; name != "" && value != "" {
			properties[name] = value
		}
	case "include":
		included := strings.TrimPrefix(e.Href, "file:")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(path), included)
		}
		if _, err := os.Stat(included); errors.Is(err, fs.ErrNotExist) {
			return e.fallBack(path, properties, depth)
		}
		return readConfFile(included, properties, depth+1)
	default:
		for _, child := range e.Children {
			if err := child.collect(path, properties, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e element) fallBack(path string, properties map[string]string, depth int) error {
	if e.Fallback == nil {
		return fmt.Errorf("%s includes %s, which is not a file on this machine", path, e.Href)
	}
	return e.Fallback.collect(path, properties, depth)
}
