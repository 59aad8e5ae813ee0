package cmdline

import (
	"slices"
	"strings"
)

// The tools.
const (
	Import        = "import"
	Export        = "export"
	Eval          = "eval"
	ListTables    = "list-tables"
	ListDatabases = "list-databases"
	Help          = "help"
	Version       = "version"
)

// Tools lists the tools that Riffle has.
var Tools = []string{Import, Export, Eval, ListTables, ListDatabases, Help, Version}

var absentTools = []string{"import-all-tables", "import-mainframe", "job", "merge", "metastore", "codegen", "create-hive-table"}

// A flag is one of Sqoop's, or one that Riffle adds to them.
type flag struct {
	takesValue bool
	tools      []string // nil for all
	generic    bool     // Hadoop's, and passed on to the job
}

var (
	transfers = []string{Import, Export}
	aliases   = map[string]string{"m": "num-mappers", "e": "query", "z": "compress", "h": "help"}
	flags     = map[string]flag{}
)

func init() {
	// A name that ends in = takes a value.
	define := func(tools []string, generic bool, names string) {
		for name := range strings.FieldsSeq(names) {
			name, takesValue := strings.CutSuffix(name, "=")
			flags[name] = flag{takesValue, tools, generic}
		}
	}
	define(nil, true, "D= conf= fs= jt= files= archives= tokenCacheFile=")
	define(nil, false, "connect= username= password= password-file= P driver= connection-manager= help submit")
	define([]string{Import, Eval}, false, "query=")
	define(transfers, false, `table= columns= num-mappers= direct mapreduce-job-name= map-column-java=
		fields-terminated-by= lines-terminated-by= enclosed-by= optionally-enclosed-by= escaped-by= mysql-delimiters
		null-string= null-non-string= input-null-string= input-null-non-string=
		input-fields-terminated-by= input-lines-terminated-by= input-enclosed-by= input-optionally-enclosed-by= input-escaped-by=`)
	define([]string{Import}, false, `where= split-by= boundary-query= target-dir= warehouse-dir= append delete-target-dir
		compress compression-codec= hive-drop-import-delims hive-delims-replacement=
		incremental= check-column= last-value= merge-key=
		hbase-table= column-family= hbase-row-key= hbase-create-table hbase-bulkload hbase-null-incremental-mode=
		hbase-row-key-format= hbase-overwrite-duplicates transformer=`)
	define([]string{Export}, false, "export-dir= update-key= update-mode=")

	// These concern generated Java, JDBC or Sqoop's own ways of working, and change no result.
	define(nil, false, `libjars= verbose hadoop-home= hadoop-mapred-home= skip-dist-cache relaxed-isolation throw-on-error
		temporary-rootdir= metadata-transaction-isolation-level=`)
	define(transfers, false, "bindir= outdir= class-name= package-name= jar-file= escape-mapping-column-names=")
	define([]string{Import}, false, "as-textfile autoreset-to-one-mapper fetch-size= inline-lob-limit= split-limit= direct-split-size=")
	define([]string{Export}, false, "batch staging-table= clear-staging-table")
}

// refusals say why the flags that start with some text are not supported.
var refusals = []struct{ prefixes, reason string }{
	{"hive- create-hive- map-column-hive external-table-", "Riffle does not load Hive: import into the table's directory with --target-dir"},
	{"hcatalog- hcat- create-hcatalog- drop-and-create-hcatalog-", "Riffle does not use HCatalog: name the table's directory"},
	{"as-avro", "Riffle writes no Avro, only text files and HBase"},
	{"as-parquet", "Riffle writes no Parquet, only text files and HBase"},
	{"as-sequence", "Sqoop's SequenceFiles hold generated Java classes: import as text"},
	{"accumulo-", "Riffle does not write to Accumulo"},
	{"oracle-", "Riffle reaches only MySQL and MariaDB"},
	{"call", "Riffle exports to tables, not to stored procedures"},
	{"validat", "Riffle has no validators: a transfer moves every row or fails, and its summary counts them"},
	{"password-alias", "Riffle reads no credential store: use --password-file"},
	{"connection-param-file", "put the parameters in the URL of --connect"},
}

func refusal(name string) string {
	for _, r := range refusals {
		if slices.ContainsFunc(strings.Fields(r.prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return r.reason
		}
	}
	return ""
}
