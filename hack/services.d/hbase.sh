# shellcheck shell=bash
# HBase on HDFS: ZooKeeper, a master and two region servers, each a process.

regionservers=(regionserver1 regionserver2)

install_hbase() {
  install_java
  cached "$hbase_lib" copy_dependencies maven/hbase.xml
  render conf/hbase "$state/conf/hbase"
}

hbase_start() {
  local name
  if ! intact hbase zookeeper master; then
    hbase_stop
    install_hbase
    hdfs_wait
    await namenode web namenode_web '/webhdfs/v1/hbase?user.name=hdfs&op=DELETE&recursive=true' -X DELETE
    await namenode hdfs_directory /hbase hbase 755
    spawn_java zookeeper hbase "$small_jvm -Dzookeeper.admin.enableServer=false" \
      hbase org.apache.hadoop.hbase.zookeeper.HQuorumPeer
    await zookeeper listening zookeeper
    spawn_java master hbase "$small_jvm" hbase org.apache.hadoop.hbase.master.HMaster start
  fi
  for name in "${regionservers[@]}"; do spawn_regionserver "$name"; done
}

hbase_wait() {
  local name
  await master grep -q 'Master has completed initialization' "$state/log/master.log"
  for name in "${regionservers[@]}"; do await_regionserver "$name"; done
  mark_ready hbase
}

hbase_stop() {
  discard hbase master "${regionservers[@]}" zookeeper
  rm -f "$state"/run/*.znode
}

spawn_regionserver() {
  ! running "$1" || return 0
  install_java
  end_session "$1"
  spawn_java "$1" hbase "-Xms1g -Xmx3g" hbase org.apache.hadoop.hbase.regionserver.HRegionServer \
    -D "hbase.regionserver.port=${port[$1]}" start
}

# A region server writes the name of its znode once the master has accepted it.
await_regionserver() { await "$1" test -s "$state/run/$1.znode"; }

# end_session deletes a dead server's znode, as HBase's own scripts do, so that
# the master need not wait for the session to expire.
end_session() {
  local file=$state/run/$1.znode
  [[ -s $file ]] || return 0
  # The znode is already gone if the session has expired.
  tool hbase hbase zkcli delete "$(<"$file")" >/dev/null 2>&1 || true
  rm -f "$file"
}

check_regionserver() {
  [[ $1 == regionserver[12] ]] || die "name one of: ${regionservers[*]}"
  running zookeeper master || die "HBase is not running; try hack/services up hbase"
}

regionserver_kill() {
  check_regionserver "$1"
  end_group "$(pid_of "$1")"
  end_session "$1"
}

regionserver_start() {
  check_regionserver "$1"
  spawn_regionserver "$1"
  await_regionserver "$1"
}
