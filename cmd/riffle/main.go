// Riffle runs Hadoop Streaming jobs on this machine or on a cluster, between
// files and database tables.
package main

import (
	"os"

	"github.com/riffle-mr/riffle/internal/cli"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

func main() { os.Exit(cli.Main(append(cli.Implied(os.Args[0]), sidecar.ProcessArgs()...))) }
