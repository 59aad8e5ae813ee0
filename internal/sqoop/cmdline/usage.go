package cmdline

// Usage is the text of sqoop help.
const Usage = `Run a command line of Sqoop 1.4.7. Linked as sqoop, sqoop-import or sqoop-export,
riffle acts as that command. docs/sqoop-migration.md lists what differs.

Usage:
  riffle sqoop import|export|eval|list-tables|list-databases [-D NAME=VALUE] FLAG...

Examples:
  riffle sqoop import --connect jdbc:mysql://db/testdb --username root -P --table ceshi \
      --hbase-table Nbigdata --column-family gps --hbase-row-key id
  riffle sqoop export --connect jdbc:mysql://db/testdb --username root -P --table copy --export-dir ceshi

Connecting:
  --connect jdbc:mysql://HOST:PORT/DATABASE   --username NAME
  --password TEXT | -P | --password-file FILE   --options-file FILE

Rows to import:
  --table NAME | --query 'SELECT ... WHERE $CONDITIONS'   --columns A,B   --where SQL
  -m N   --split-by COLUMN   --boundary-query SQL
  --incremental append|lastmodified   --check-column COLUMN   --last-value VALUE   --merge-key COLUMN

Into files, on Hadoop's default file system if one is configured:
  --target-dir DIR | --warehouse-dir DIR   --append | --delete-target-dir
  --fields-terminated-by C   --lines-terminated-by C   --escaped-by C   --mysql-delimiters
  --enclosed-by C | --optionally-enclosed-by C   --null-string TEXT   --null-non-string TEXT
  --hive-drop-import-delims | --hive-delims-replacement TEXT   -z   --compression-codec NAME

Into HBase, found through hbase-site.xml or -D hbase.zookeeper.quorum:
  --hbase-table NAME   --column-family NAME   --hbase-row-key A,B   --hbase-create-table   --hbase-bulkload
  --hbase-row-key-format '{id}:custom'   a row key with a prefix, a suffix or other joiners
  --transformer COMMAND                  a program that turns a row into its key and cells
  --hbase-overwrite-duplicates           keep one of the rows that share a key, and do not fail

Export, in one transaction:
  --table NAME   --export-dir DIR   --columns A,B   --update-key A,B   --update-mode updateonly|allowinsert
  --input-fields-terminated-by C, --input-null-string TEXT and so on

Riffle's own:
  --submit   run on Hadoop, and not on this machine
  --quiet, --dry-run, --memory SIZE, --parallel N   as for riffle run`
