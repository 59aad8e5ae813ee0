package cli

import "github.com/spf13/cobra"

func newSubmit() *cobra.Command {
	return planCommand(&cobra.Command{
		Use:   "submit -input PATH -output DIR -mapper COMMAND [OPTION...]",
		Short: "Run a job on a Hadoop cluster",
		Long: `Run a job on Hadoop, with the arguments of riffle run. The programs that the job
names are shipped to its tasks. A bare path is on Hadoop's default file system,
and a file: input is uploaded. Ctrl-C kills the job.`,
		Example: `  riffle submit -input "file:$PWD/family.txt" -output out \
      -mapper selfjoin-mapper -reducer selfjoin-reducer

  # From one HBase table into another
  riffle submit -input 'hbase://zk/member?columns=address:city' \
      -output 'hbase://zk/result?columns=content:count' \
      -mapper city-count-mapper -reducer city-count-reducer

  # Write a script that does the same without riffle
  riffle submit -dry-run -input mysql://root@db/testdb/user -output users > job.sh`,
	}, true)
}
