package sqoop

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/sqoop/cmdline"
)

const transformerProperty = "sqoop.hbase.insert.put.transformer.class"

var errJavaTransformer = errors.New(transformerProperty + ` names a Java class, which Riffle cannot run. Remove it, and use one of these:
  --hbase-row-key-format '{mapId}:custom'   a prefix, a suffix or another joiner, with no code
  --transformer custom-key                  any program that turns a row into its key and cells`)

var (
	required = map[string][]string{cmdline.Export: {"table", "export-dir"}, cmdline.Eval: {"query"}}

	// The first flag of each needs one of the others.
	needs = [][]string{
		{"hbase-table", "column-family"}, {"column-family", "hbase-table"}, {"hbase-row-key", "hbase-table"},
		{"hbase-row-key-format", "hbase-table"}, {"hbase-create-table", "hbase-table"}, {"hbase-bulkload", "hbase-table"},
		{"hbase-overwrite-duplicates", "hbase-table"}, {"hbase-null-incremental-mode", "hbase-table"}, {"transformer", "hbase-table"},
		{"incremental", "check-column"}, {"check-column", "incremental"}, {"last-value", "incremental"}, {"merge-key", "incremental"},
	}

	// The first flag of each excludes the others.
	excludes = [][]string{
		{"table", "query"}, {"target-dir", "warehouse-dir"}, {"delete-target-dir", "append", "incremental"},
		{"password-file", "password", "P"}, {"transformer", "hbase-row-key-format"},
		{"hive-drop-import-delims", "hive-delims-replacement"},
	}

	choices = map[string][]string{
		"incremental":                 {"append", "lastmodified"},
		"update-mode":                 {"updateonly", "allowinsert"},
		"hbase-null-incremental-mode": {"delete", "ignore"},
	}

	// An empty value, as from a variable that is not set, must not mean the default.
	neverEmpty = []string{
		"connect", "table", "query", "columns", "target-dir", "warehouse-dir", "export-dir", "hbase-table", "column-family",
		"hbase-row-key", "transformer", "last-value", "merge-key", "update-key", "password-file",
	}
)

// check refuses flags that do not go together, before anything is asked of the user or a server.
func (r *run) check() error {
	if r.base.Conf.Get(transformerProperty, "") != "" {
		return errJavaTransformer
	}
	for _, name := range append([]string{"connect"}, required[r.Tool]...) {
		if !r.Has(name) {
			return fmt.Errorf("%s needs --%s", r.Tool, name)
		}
	}
	for _, name := range neverEmpty {
		if r.Has(name) && strings.TrimSpace(r.Get(name)) == "" {
			return fmt.Errorf("the value of --%s is empty", name)
		}
	}
	for _, rule := range needs {
		if r.Has(rule[0]) && !r.Has(rule[1:]...) {
			return fmt.Errorf("--%s needs --%s", rule[0], rule[1])
		}
	}
	for _, rule := range excludes {
		for _, other := range rule[1:] {
			if r.Has(rule[0]) && r.Has(other) {
				return fmt.Errorf("--%s and --%s exclude each other", rule[0], other)
			}
		}
	}
	for name, allowed := range choices {
		if r.Has(name) && !slices.Contains(allowed, r.Get(name)) {
			return fmt.Errorf("--%s must be %s", name, strings.Join(allowed, " or "))
		}
	}
	if r.DryRun && r.Tool == cmdline.Eval {
		return errors.New("eval has no plan for --dry-run to print")
	}
	if r.Tool == cmdline.Import {
		return r.checkImport()
	}
	return nil
}

func (r *run) checkImport() error {
	switch {
	case !r.Has("table", "query"):
		return errors.New("import needs --table or --query")
	case r.Has("query") && !strings.Contains(r.Get("query"), conditionsMark):
		return errors.New(`--query must hold $CONDITIONS, as in 'SELECT * FROM t WHERE $CONDITIONS'; between double quotes the shell needs \$CONDITIONS`)
	case r.Has("query") && !r.Has("target-dir", "hbase-table"):
		return errors.New("--query needs --target-dir or --hbase-table")
	}
	if r.Has("direct") {
		r.Warn("--direct makes no difference: values are spelled as without it, and not as by mysqldump")
	}
	return r.countMappers()
}

const (
	defaultMappers = 4
	maxMappers     = 10_000
)

func (r *run) countMappers() (err error) {
	text, given := r.Lookup("num-mappers")
	if !given {
		r.mappers = defaultMappers
	} else if r.mappers, err = strconv.Atoi(text); err != nil || r.mappers < 1 || r.mappers > maxMappers {
		return fmt.Errorf("--num-mappers must be a whole number from 1 to %d", maxMappers)
	}
	return nil
}
