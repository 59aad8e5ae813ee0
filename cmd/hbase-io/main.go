// Command hbase-io is the side-car that reads and writes HBase tables.
package main

import (
	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/bulkload"
	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

func main() {
	sidecar.Main(sidecar.Program{
		Scheme:  "hbase",
		Summary: "Read and write HBase tables as lines of text, without a JVM.",
		Help:    hbaseio.Help,
		Example: hbaseio.Example,
		New: func(monitor sidecar.Monitor) sidecar.Store {
			return bulkload.NewStore(monitor)
		},
		Verbs: func(sidecar.Monitor) []*cobra.Command {
			return []*cobra.Command{bulkload.InspectCommand()}
		},
	})
}
