// Package version tells which release of Riffle is running.
package version

// release is replaced at link time by the Makefile.
var release = "devel"

// String returns the release, or "devel" for a plain go build.
func String() string { return release }
