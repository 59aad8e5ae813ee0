package mysqlio

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/mysqlio/reader"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

// ExecCommand returns the verb that runs one statement of any kind.
func ExecCommand() *cobra.Command {
	return &cobra.Command{
		Use:                   "exec URL STATEMENT",
		Short:                 "Run one SQL statement, and print its result under a line of column names",
		Example:               "  mysql-io exec mysql://root@db/testdb 'SHOW TABLES'",
		DisableFlagsInUseLine: true,
		Args:                  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			u, err := sidecar.ParseURL(args[0])
			if err != nil {
				return err
			}
			server, _, err := parseServer(u)
			if err != nil {
				return err
			}
			return reader.Execute(cmd.Context(), server, args[1], os.Stdout)
		},
	}
}
