package sqoop

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqltext"
	"github.com/riffle-mr/riffle/internal/sqoop/value"
)

type columns []value.Column

// columnsOf gives described columns the kinds that the command line asks for.
func (r *run) columnsOf(description *sidecar.Description) (list columns) {
	javaTypes := map[string]string{}
	for _, mapping := range nameList(r.Get("map-column-java")) {
		name, class, _ := strings.Cut(mapping, "=")
		javaTypes[strings.ToLower(name)] = strings.TrimPrefix(class, "java.lang.")
	}
	for _, c := range description.Columns {
		kind, class := value.KindOf(c.Type), javaTypes[strings.ToLower(c.Name)]
		switch {
		case c.Binary && class != "String":
			kind = value.Binary
		case kind == value.Boolean && class != "Boolean" && (class != "" || r.db.tinyIntIsNumber && strings.HasPrefix(c.Type, "tinyint")):
			kind = value.Integer
		}
		list = append(list, value.Column{Name: c.Name, Kind: kind, ZeroIsNull: kind.Dated() && r.db.zeroDateIsNull})
	}
	return list
}

// index finds a column as MySQL does, in any case. Failing that, it drops a
// qualifier, as of t.id, which a query's result does not keep.
func (list columns) index(name string) (int, error) {
	for _, wanted := range []string{name, name[strings.LastIndexByte(name, '.')+1:]} {
		wanted = sqltext.BareName(strings.TrimSpace(wanted))
		if i := slices.IndexFunc(list, func(c value.Column) bool { return strings.EqualFold(c.Name, wanted) }); i >= 0 {
			return i, nil
		}
	}
	return 0, fmt.Errorf("there is no column %q; the columns are %s", name, strings.Join(list.names(), ", "))
}

func (list columns) names() []string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.Name
	}
	return names
}

// nameList cuts a flag's value at its commas, and leaves out empty names.
func nameList(text string) []string {
	return slices.DeleteFunc(sqltext.SplitNames(text), func(name string) bool { return name == "" })
}

// quoteNames spells names for SQL, or for an option of mysql-io.
func quoteNames(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = sqltext.Name(name)
	}
	return strings.Join(quoted, ",")
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`)
})

// literal spells a value to compare a column with. A number goes bare, since the
// server would compare a string with a BIGINT as two DOUBLEs.
func literal(c value.Column, text string) string {
	if c.Kind == value.Text || c.Kind.Dated() || !numberPattern().MatchString(text) {
		return sqltext.Literal(text)
	}
	// The server widens a FLOAT to compare it, and then its 0.1 is more than 0.1.
	if narrow, err := strconv.ParseFloat(text, 32); c.Kind == value.Float && err == nil {
		return strconv.FormatFloat(narrow, 'e', -1, 64)
	}
	return text
}
