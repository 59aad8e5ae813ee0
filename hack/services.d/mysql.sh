# shellcheck shell=bash
# MariaDB and MySQL. Both let root in without a password, and offer TLS.

mysql8_version=8.4
mysql8_home=$cache/mysql-$mysql8_version

make_certificates() {
  local dir=$state/tls new=(openssl req -x509 -newkey rsa:2048 -nodes -days 3650)
  [[ ! -e $dir/server.pem ]] || return 0
  mkdir -p "$dir"
  prepare tls "${new[@]}" -subj '/CN=Riffle test CA' -keyout "$dir/ca-key.pem" -out "$dir/ca.pem"
  prepare tls "${new[@]}" -subj /CN=localhost -keyout "$dir/server-key.pem" -out "$dir/server.pem" \
    -CA "$dir/ca.pem" -CAkey "$dir/ca-key.pem" \
    -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1
}

configure_mysql() {
  need mariadb:mariadb-client-core openssl:openssl
  make_certificates
  render conf/mysql "$state/conf/mysql"
  mkdir -p "$state/data/$1"
}

await_mysql() {
  await "$1" mariadb --no-defaults --host=127.0.0.1 --port="${port[$1]}" --user=root --execute='SELECT 1'
  mark_ready "$1"
}

mariadb_start() {
  ! intact mariadb mariadb || return 0
  mariadb_stop
  need mariadbd:mariadb-server-core
  configure_mysql mariadb
  prepare mariadb mariadb-install-db --no-defaults --datadir="$state/data/mariadb/db" \
    --auth-root-authentication-method=normal --skip-test-db --skip-name-resolve
  spawn mariadb mariadbd --defaults-file="$state/conf/mysql/mariadb.cnf"
}

mariadb_wait() { await_mysql mariadb; }
mariadb_stop() { discard mariadb mariadb; }

install_mysql8() {
  micromamba create --yes --quiet --channel conda-forge "mysql-server=$mysql8_version" --prefix "$1"
}

mysql8_start() {
  ! intact mysql8 mysql8 || return 0
  mysql8_stop
  [[ -e $mysql8_home/.complete ]] || command -v micromamba >/dev/null ||
    die "MySQL $mysql8_version comes from conda-forge; install micromamba and try again"
  cached "$mysql8_home" install_mysql8
  configure_mysql mysql8
  local server=("$mysql8_home/bin/mysqld" --defaults-file="$state/conf/mysql/mysql8.cnf")
  prepare mysql8 "${server[@]}" --initialize-insecure --innodb-buffer-pool-size=64M --innodb-redo-log-capacity=16M
  spawn mysql8 "${server[@]}"
}

mysql8_wait() { await_mysql mysql8; }
mysql8_stop() { discard mysql8 mysql8; }
