// Package docs runs the commands in README.md and docs/*.md.
//
// The blocks of a page run in order, in one shell, in a scratch directory that
// has examples/ and bin/. A page that names a server needs the tag services,
// and its hosts, databases, tables and HDFS paths are replaced by the test's own.
//
//   - An sh block must succeed.
//   - A block with no language that directly follows it is its standard output.
//   - An sql block runs in the page's database.
//   - testdata/PAGE.sh, if there is one, first makes what the page takes for granted.
//
// A comment on the line before a block says otherwise:
//
//	<!-- not run: REASON -->   only its syntax is checked
//	<!-- fails: TEXT -->       it must fail, and print TEXT
//	<!-- file: NAME -->        it is saved under that name
//	<!-- not compared: WHY --> it is not the exact output
package docs
