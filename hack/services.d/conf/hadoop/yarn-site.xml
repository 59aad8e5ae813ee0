<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.resourcemanager.address</name><value>localhost:@port.resourcemanager@</value></property>
  <property><name>yarn.resourcemanager.webapp.address</name><value>localhost:@port.resourcemanager_web@</value></property>
  <property><name>yarn.resourcemanager.scheduler.address</name><value>localhost:@port.scheduler@</value></property>
  <property><name>yarn.resourcemanager.resource-tracker.address</name><value>localhost:@port.tracker@</value></property>
  <property><name>yarn.resourcemanager.admin.address</name><value>localhost:@port.resourcemanager_admin@</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.nodemanager.address</name><value>localhost:@port.nodemanager@</value></property>
  <property><name>yarn.nodemanager.webapp.address</name><value>localhost:@port.nodemanager_web@</value></property>
  <property><name>yarn.nodemanager.localizer.address</name><value>localhost:@port.localizer@</value></property>
  <property><name>yarn.nodemanager.local-dirs</name><value>@state@/data/yarn/local</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>@state@/data/yarn/logs</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.application.classpath</name><value>@state@/conf/hadoop,@hadoop_lib@/*</value></property>
  <property><name>yarn.log-aggregation-enable</name><value>true</value></property>

  <!-- Room for several jobs at once, whatever the machine has. -->
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>8192</value></property>
  <property><name>yarn.nodemanager.resource.cpu-vcores</name><value>8</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <property><name>yarn.nodemanager.pmem-check-enabled</name><value>false</value></property>
  <property><name>yarn.nodemanager.container-monitor.enabled</name><value>false</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>100</value></property>

  <!-- A small job otherwise spends most of its time between heartbeats. -->
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>200</value></property>
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>200</value></property>
  <property><name>yarn.resourcemanager.connect.max-wait.ms</name><value>120000</value></property>
  <property><name>yarn.client.application-client-protocol.poll-interval-ms</name><value>50</value></property>
</configuration>
