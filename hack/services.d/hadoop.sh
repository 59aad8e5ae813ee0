# shellcheck shell=bash
# HDFS, with one datanode, and YARN, with one node and a job history server.
# Each service has a user of its own, so the tests meet HDFS's permissions.

# tool USER LAUNCHER ARGUMENT... runs a short-lived command of this instance,
# whatever the caller's environment points at.
tool() {
  local quick=@$state/conf/java/quick.args
  env -i HADOOP_USER_NAME="$1" HADOOP_OPTS="$quick @$state/conf/java/archive.args" HBASE_OPTS="$quick" \
    PATH="$PATH" "$state/bin/$2" "${@:3}"
}

# spawn_java NAME USER JVM_OPTIONS LAUNCHER CLASS [ARGUMENT...]
spawn_java() {
  local options="-XX:+UseParallelGC -XX:-UsePerfData $3"
  spawn "$1" env -i HADOOP_USER_NAME="$2" HADOOP_OPTS="$options" HBASE_OPTS="$options" \
    HADOOP_CONF_DIR="$state/conf/hadoop" HBASE_ZNODE_FILE="$state/run/$1.znode" \
    LD_PRELOAD="$state/loopback.so" JAVA_HOME="$java_home" LANG=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/bin \
    "$state/bin/$4" "${@:5}"
}

# Servers that only coordinate are not worth the optimizing compiler's time.
small_jvm="-Xmx512m -XX:TieredStopAtLevel=1"

# web PORT_NAME PATH [CURL_OPTION...]
web() {
  curl --silent --fail --noproxy '*' --max-time 20 "${@:3}" "http://127.0.0.1:${port[$1]}$2"
}

web_shows() { [[ $(web "$1" "$2") =~ $3 ]]; }

# hdfs_directory PATH OWNER MODE, over HTTP to spare a JVM.
hdfs_directory() {
  web namenode_web "/webhdfs/v1$1?user.name=hdfs&op=MKDIRS&permission=$3" -X PUT &&
    web namenode_web "/webhdfs/v1$1?user.name=hdfs&op=SETOWNER&owner=$2" -X PUT
}

hdfs_start() {
  ! intact hdfs namenode datanode || return 0
  yarn_stop
  hbase_stop
  hdfs_stop
  install_java
  prepare namenode tool hdfs hdfs namenode -format -nonInteractive
  spawn_java namenode hdfs -Xmx1g hdfs namenode
  spawn_java datanode hdfs -Xmx512m hdfs org.apache.hadoop.hdfs.server.datanode.DataNode
}

hdfs_wait() {
  [[ ! -e $state/data/hdfs/ready ]] || return 0
  await namenode listening namenode
  await datanode web_shows namenode_web '/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState' '"CapacityRemaining" : [1-9]'
  await namenode hdfs_directory /tmp hdfs 1777
  await namenode hdfs_directory /user hdfs 1777
  await namenode hdfs_directory "/user/$user" "$user" 755
  await namenode hdfs_directory /user/history hdfs 755
  await namenode hdfs_directory /tmp/logs yarn 1777
  mark_ready hdfs
}

hdfs_stop() { discard hdfs namenode datanode; }

yarn_start() {
  ! intact yarn resourcemanager nodemanager history || return 0
  yarn_stop
  install_java
  hdfs_wait
  mkdir -p "$state/data/yarn"
  spawn_java resourcemanager yarn "$small_jvm" yarn org.apache.hadoop.yarn.server.resourcemanager.ResourceManager
  spawn_java nodemanager yarn "$small_jvm" yarn org.apache.hadoop.yarn.server.nodemanager.NodeManager
  spawn_java history hdfs "$small_jvm" mapred org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer
}

yarn_wait() {
  await resourcemanager listening resourcemanager
  await nodemanager web_shows resourcemanager_web /ws/v1/cluster/metrics '"activeNodes":1'
  await history listening history
  mark_ready yarn
  install_java
  cached "$class_archive" archive_classes
}

# archive_classes DIR runs one job, and archives the classes that its JVMs load.
# Loading them is most of what a small job costs.
archive_classes() {
  local list="-XX:DumpLoadedClassList=$1/%p.list"
  mkdir -p "$1" &&
    env -i PATH="$PATH" HADOOP_OPTS="@$state/conf/java/quick.args $list" "$state/bin/mapred" streaming \
      -D "yarn.app.mapreduce.am.command-opts=$list" -D "mapred.child.java.opts=$list" -D mapreduce.job.maps=1 \
      -input "file:$state/conf/java/hosts" -output "/tmp/first-job-$$" -mapper cat -reducer cat &&
    grep -hv '^[@#]' "$1"/*.list | cut -d' ' -f1 | sort -u >"$1/classes" &&
    "$java_home/bin/java" -Xshare:dump -XX:SharedClassListFile="$1/classes" -XX:SharedArchiveFile="$1/classes.new" -cp "$hadoop_lib/*" &&
    mv "$1/classes.new" "$1/classes.jsa"
}

yarn_stop() {
  local file
  end_group "$(pid_of nodemanager)"
  # Each container is a session of its own, whose id the node has recorded.
  for file in "$state"/data/yarn/local/nmPrivate/application_*/container_*/*.pid; do
    if [[ -e $file ]]; then end_group "$(<"$file")"; fi
  done
  discard yarn nodemanager resourcemanager history
}
