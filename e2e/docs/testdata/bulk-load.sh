# shellcheck shell=bash
hbase-io write 'hbase://zk/testdata?columns=cf:colb&create=true' -- true
hbase-io write 'hbase://zk/hits?columns=n:total&create=true' -- true
cp examples/rows.tsv .
mkdir logs
cp examples/members.tsv logs
# Any programs will do under these names.
printf '#!/bin/sh\nexec city-count-mapper\n' >map.py
printf '#!/bin/sh\nexec city-count-reducer\n' >reduce.py
chmod +x map.py reduce.py
