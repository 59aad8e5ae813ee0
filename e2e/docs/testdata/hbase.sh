# shellcheck shell=bash
hbase-io write 'hbase://old/t?columns=f:name&create=true' examples/users.tsv
