<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://secure</value></property>
  <property><name>hadoop.tmp.dir</name><value>@state@/data/kerberos/tmp</value></property>
  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
  <property><name>hadoop.user.group.static.mapping.overrides</name><value>hdfs=supergroup;tester=supergroup</value></property>
  <property><name>ipc.client.connect.retry.interval</name><value>200</value></property>
</configuration>
