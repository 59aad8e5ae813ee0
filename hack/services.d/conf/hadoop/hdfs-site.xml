<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.namenode.name.dir</name><value>file://@state@/data/hdfs/name</value></property>
  <property><name>dfs.namenode.http-address</name><value>127.0.0.1:@port.namenode_web@</value></property>
  <property><name>dfs.namenode.fs-limits.min-block-size</name><value>1024</value></property>
  <property><name>dfs.namenode.avoid.write.stale.datanode</name><value>false</value></property>
  <property><name>dfs.namenode.redundancy.considerLoad</name><value>false</value></property>
  <property><name>dfs.datanode.data.dir</name><value>file://@state@/data/hdfs/data</value></property>
  <property><name>dfs.datanode.hostname</name><value>localhost</value></property>
  <property><name>dfs.datanode.address</name><value>127.0.0.1:@port.datanode@</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>127.0.0.1:@port.datanode_ipc@</value></property>
  <property><name>dfs.datanode.http.address</name><value>127.0.0.1:@port.datanode_web@</value></property>
  <!-- A dead writer's file is recovered on the next heartbeat. -->
  <property><name>dfs.heartbeat.interval</name><value>1s</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>20</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.retries</name><value>12</value></property>
</configuration>
