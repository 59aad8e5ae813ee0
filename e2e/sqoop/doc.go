// Package sqoop runs Sqoop's command lines against real MySQL, HBase and Hadoop.
package sqoop
