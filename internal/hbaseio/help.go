package hbaseio

// Help describes the URL and its options.
const Help = `A table is hbase://[USER@]ZOOKEEPER[:PORT][,...]/[NAMESPACE:]TABLE?OPTION=VALUE&...
With no host, as in hbase:///TABLE, hbase-site.xml supplies it. In keys and
column names \xNN is a byte, as in the HBase shell.

  columns=F:Q,F:Q   a line is the row key, then these columns; \N is no cell
  format=cells      a line is key, family:qualifier, timestamp and value;
                    columns is then optional, and may name whole families
  znode=PATH        HBase's parent znode (default /hbase)
  quorum=HOSTS      ZooKeeper, for a URL with no host

Reading:
  start=KEY         the first row
  stop=KEY          the first row that is left out
  prefix=KEY        only rows whose keys start so
  since=TIME        only cells written then or later; a time is milliseconds
                    since 1970, 2024-05-01 or 2024-05-01T12:00:00Z
  until=TIME        only cells written before then

Writing:
  mode=put|bulk     puts (the default), or HFiles that the region servers adopt
  create=true       make the table and its families if they are missing
  regions=N         cut a new table into N regions, by the data
  timestamp=TIME    of the cells (default: the start of the job)
  nulls=skip|delete \N leaves a cell alone (the default), or deletes every version
  max-cell-size=N   the most bytes that the servers accept in a put cell (10 MiB)
  staging=DIR       for mode=bulk, where HFiles wait for the region servers
  hfiles=DIR        for mode=bulk, write the HFiles there and keep them
  load=false        with hfiles, leave the loading for later`

// Example shows the commonest commands.
const Example = `  hbase-io read 'hbase://zk/member?columns=address:city'
  hbase-io read 'hbase://zk/member?format=cells&prefix=li'
  hbase-io write 'hbase://zk/result?columns=content:count&create=true' counts.tsv
  hbase-io write 'hbase://zk/big?columns=cf:colb&mode=bulk' -- zcat rows.tsv.gz`
