// Package mysql tests mysql-io, and jobs that use it, against MariaDB and MySQL.
package mysql
