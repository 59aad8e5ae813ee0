<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>hbase.cluster.distributed</name><value>true</value></property>
  <property><name>hbase.rootdir</name><value>hdfs://127.0.0.1:@port.namenode@/hbase</value></property>
  <property><name>hbase.tmp.dir</name><value>@state@/data/hbase/tmp</value></property>
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>@port.zookeeper@</value></property>
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.dataDir</name><value>@state@/data/hbase/zookeeper</value></property>
  <property><name>hbase.zookeeper.property.forceSync</name><value>no</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.port</name><value>@port.master@</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.master.wait.on.regionservers.mintostart</name><value>2</value></property>
  <property><name>hbase.master.wait.on.regionservers.interval</name><value>200</value></property>
  <property><name>hbase.master.wait.on.regionservers.timeout</name><value>200</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>
  <property><name>hbase.regionserver.msginterval</name><value>1000</value></property>
  <!-- The default WAL reaches into the internals of one HDFS client version. -->
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>
  <!-- The server reads every cell of a file before it adopts it. -->
  <property><name>hbase.hstore.bulkload.verify</name><value>true</value></property>

  <!-- A busy machine must not pass for a dead server. `hack/services kill` ends the session at once. -->
  <property><name>zookeeper.session.timeout</name><value>120000</value></property>
  <property><name>hbase.lease.recovery.first.pause</name><value>200</value></property>
  <property><name>hbase.lease.recovery.pause</name><value>200</value></property>
  <property><name>hbase.procedure.remote.dispatcher.delay.msec</name><value>20</value></property>
  <property><name>hbase.regionserver.executor.openregion.threads</name><value>8</value></property>
  <property><name>hbase.regionserver.executor.closeregion.threads</name><value>8</value></property>

  <!-- A benchmark drops gigabytes a minute, which by default stay on disk for a quarter of an hour. -->
  <property><name>hbase.master.cleaner.interval</name><value>20000</value></property>
  <property><name>hbase.master.hfilecleaner.ttl</name><value>20000</value></property>
  <property><name>hbase.master.logcleaner.ttl</name><value>20000</value></property>
</configuration>
