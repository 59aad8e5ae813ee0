# shellcheck shell=bash
# A KDC, and the HDFS name service "secure": Kerberos, encrypted transfers and
# two namenodes. The first listed is the standby, so a client has to fail over.

secure_servers=(secure_nn1 secure_nn2 secure_datanode kdc)

kdc_tool() {
  KRB5_CONFIG=$state/conf/secure/krb5.conf KRB5_KDC_PROFILE=$state/conf/secure/kdc.conf "$@"
}

# add_principal NAME KEYTAB
add_principal() {
  prepare kdc kdc_tool kadmin.local -p admin addprinc -randkey "$1"
  prepare kdc kdc_tool kadmin.local -p admin ktadd -k "$state/conf/secure/$2" "$1"
}

kerberos_start() {
  local id data=$state/data/kerberos
  ! intact kerberos "${secure_servers[@]}" || return 0
  kerberos_stop
  need krb5kdc:krb5-kdc kadmin.local:krb5-admin-server kinit:krb5-user
  install_java
  render conf/secure "$state/conf/secure"
  cp "$state/conf/hadoop/log4j.properties" "$state/conf/secure/"
  mkdir -p "$data/shared"

  prepare kdc kdc_tool kdb5_util create -s -P "$RANDOM$RANDOM$RANDOM"
  add_principal hdfs/localhost hdfs.keytab
  add_principal HTTP/localhost hdfs.keytab
  add_principal tester tester.keytab
  kdc_tool spawn kdc krb5kdc -n -P "$data/kdc.pid"
  await kdc listening kdc

  prepare secure_nn1 tool hdfs secure-hdfs namenode -D dfs.ha.namenode.id=nn1 -format -nonInteractive
  cp -r "$data/nn1" "$data/nn2"
  for id in nn1 nn2; do
    spawn_java "secure_$id" hdfs "$small_jvm" secure-hdfs namenode -D "dfs.ha.namenode.id=$id"
  done
  spawn_java secure_datanode hdfs "$small_jvm" secure-hdfs org.apache.hadoop.hdfs.server.datanode.DataNode
}

kerberos_wait() {
  local id
  [[ ! -e $state/data/kerberos/ready ]] || return 0
  for id in nn1 nn2; do
    await secure_datanode grep -q "${port[secure_$id]} successfully registered" "$state/log/secure_datanode.log"
  done
  await secure_nn2 tool hdfs secure-hdfs haadmin -transitionToActive nn2
  mark_ready kerberos
}

kerberos_stop() {
  discard kerberos "${secure_servers[@]}"
  rm -f "$state"/conf/secure/*.keytab
}
