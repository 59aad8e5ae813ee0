// Package hbase checks hbase-io against a real HBase, and reads the results
// back with HBase's own client. The tests need the build tag "services".
package hbase
