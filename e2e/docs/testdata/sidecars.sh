# shellcheck shell=bash
mysql-io exec mysql://root@db/testdb 'CREATE TABLE user (id INT PRIMARY KEY, name VARCHAR(64))'
mysql-io exec mysql://root@db/testdb 'CREATE TABLE user_dat (id INT PRIMARY KEY, salary INT)'
mysql-io write mysql://root@db/testdb/user examples/users.tsv
