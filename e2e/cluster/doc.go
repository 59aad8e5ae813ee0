// Package cluster tests the jobs and `riffle submit` on a real YARN cluster.
// The tests need the build tag services.
package cluster
