<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.nameservices</name><value>secure</value></property>
  <property><name>dfs.ha.namenodes.secure</name><value>nn1,nn2</value></property>
  <property><name>dfs.client.failover.proxy.provider.secure</name><value>org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider</value></property>
  <property><name>dfs.namenode.shared.edits.dir</name><value>file://@state@/data/kerberos/shared</value></property>
  <property><name>dfs.namenode.rpc-address.secure.nn1</name><value>localhost:@port.secure_nn1@</value></property>
  <property><name>dfs.namenode.rpc-address.secure.nn2</name><value>localhost:@port.secure_nn2@</value></property>
  <property><name>dfs.namenode.http-address.secure.nn1</name><value>localhost:@port.secure_nn1_web@</value></property>
  <property><name>dfs.namenode.http-address.secure.nn2</name><value>localhost:@port.secure_nn2_web@</value></property>
  <property><name>dfs.namenode.name.dir.secure.nn1</name><value>file://@state@/data/kerberos/nn1</value></property>
  <property><name>dfs.namenode.name.dir.secure.nn2</name><value>file://@state@/data/kerberos/nn2</value></property>
  <property><name>dfs.namenode.redundancy.considerLoad</name><value>false</value></property>
  <property><name>dfs.datanode.data.dir</name><value>file://@state@/data/kerberos/data</value></property>
  <property><name>dfs.datanode.hostname</name><value>localhost</value></property>
  <property><name>dfs.datanode.address</name><value>127.0.0.1:@port.secure_datanode@</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>127.0.0.1:0</value></property>
  <property><name>dfs.datanode.http.address</name><value>127.0.0.1:0</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1s</value></property>

  <property><name>dfs.namenode.kerberos.principal</name><value>hdfs/_HOST@RIFFLE.TEST</value></property>
  <property><name>dfs.namenode.keytab.file</name><value>@state@/conf/secure/hdfs.keytab</value></property>
  <property><name>dfs.datanode.kerberos.principal</name><value>hdfs/_HOST@RIFFLE.TEST</value></property>
  <property><name>dfs.datanode.keytab.file</name><value>@state@/conf/secure/hdfs.keytab</value></property>
  <property><name>dfs.web.authentication.kerberos.principal</name><value>HTTP/_HOST@RIFFLE.TEST</value></property>
  <property><name>dfs.web.authentication.kerberos.keytab</name><value>@state@/conf/secure/hdfs.keytab</value></property>
  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>dfs.data.transfer.protection</name><value>privacy</value></property>
  <!-- Otherwise the datanode insists on HTTPS, which no test uses. -->
  <property><name>ignore.secure.ports.for.testing</name><value>true</value></property>
</configuration>
