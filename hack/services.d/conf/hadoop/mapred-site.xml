<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>@state@/conf/hadoop,@hadoop_lib@/*</value></property>
  <property><name>mapreduce.shuffle.port</name><value>@port.shuffle@</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>
  <property><name>mapreduce.jobhistory.address</name><value>localhost:@port.history@</value></property>
  <property><name>mapreduce.jobhistory.webapp.address</name><value>localhost:@port.history_web@</value></property>
  <property><name>mapreduce.jobhistory.admin.address</name><value>localhost:@port.history_admin@</value></property>
  <property><name>yarn.app.mapreduce.am.staging-dir</name><value>/user</value></property>
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>1024</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx768m</value></property>
  <property><name>yarn.app.mapreduce.am.admin.user.env</name><value>LD_PRELOAD=@state@/loopback.so</value></property>
  <!-- The class archive applies only if the jars come first. -->
  <property><name>yarn.app.mapreduce.am.admin-command-opts</name><value>@@state@/conf/java/common.args @@state@/conf/java/quick.args @@state@/conf/java/archive.args -cp @hadoop_lib@/*:$CLASSPATH</value></property>
  <property><name>mapreduce.admin.map.child.java.opts</name><value>@@state@/conf/java/common.args @@state@/conf/java/quick.args @@state@/conf/java/archive.args -cp @hadoop_lib@/*:$CLASSPATH</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>@@state@/conf/java/common.args @@state@/conf/java/quick.args @@state@/conf/java/archive.args -cp @hadoop_lib@/*:$CLASSPATH</value></property>

  <!-- On one busy node a second attempt only slows the first. -->
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>

  <!-- A small job otherwise spends most of its time between polls. -->
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>200</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>200</value></property>
</configuration>
