<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://127.0.0.1:@port.namenode@</value></property>
  <property><name>hadoop.tmp.dir</name><value>@state@/data/hdfs/tmp</value></property>
  <!-- A server that is still starting is tried again soon. -->
  <property><name>ipc.client.connect.retry.interval</name><value>200</value></property>
  <property><name>ipc.client.connect.max.retries</name><value>50</value></property>
  <!-- Spares the servers a process per user lookup. -->
  <property><name>hadoop.user.group.static.mapping.overrides</name><value>hdfs=supergroup;hbase=hbase;yarn=yarn;@user@=@user@</value></property>
</configuration>
