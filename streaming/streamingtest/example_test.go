package streamingtest_test

import (
	"fmt"

	"github.com/riffle-mr/riffle/streaming"
	"github.com/riffle-mr/riffle/streaming/streamingtest"
)

// Settings shape the shuffle as they do on Hadoop: here a key is two fields.
func ExampleRun() {
	job := streaming.Job{
		Map: func(t *streaming.Task, date []byte) error {
			t.Count("dates", "Seen", 1)
			t.EmitInt(date[:len("2024-01")], 1)
			return nil
		},
		Reduce: streaming.Sum,
	}
	result, err := streamingtest.Run(job, "2024-02-09\n2024-01-31\n2024-02-01\n",
		"stream.map.output.field.separator=-", "stream.num.map.output.key.fields=2")
	fmt.Print(result.Output)
	fmt.Println(result.Counters, err)
	// Output:
	// 2024-01	1
	// 2024-02	2
	// map[dates/Seen:3] <nil>
}
