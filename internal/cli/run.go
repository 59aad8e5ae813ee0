package cli

import "github.com/spf13/cobra"

func newRun() *cobra.Command {
	return planCommand(&cobra.Command{
		Use:   "run -input PATH -output DIR -mapper COMMAND [OPTION...]",
		Short: "Run a job on this machine",
		Long: `Run a Hadoop Streaming job on this machine, with the result that a cluster would give.
The output appears whole or not at all.`,
		Example: `  # Find grandchildren and their grandparents
  riffle run -input family.txt -output out -mapper selfjoin-mapper -reducer selfjoin-reducer

  # Any language will do
  riffle run -files map.py,sum.awk -input 'logs/*.gz' -output out \
      -mapper 'python3 map.py' -reducer 'awk -f sum.awk'

  # From one table into another
  riffle run -input 'mysql://root@db/testdb/user?columns=id,name' \
      -output mysql://root@db/testdb/user_dat -mapper salary-mapper

  # Count cities, then rank them
  riffle run -input members.tsv -mapper city-count-mapper -reducer city-count-reducer \
      -then -mapper cat -reducer 'sort -k2,2nr' -output ranking`,
	}, false)
}
