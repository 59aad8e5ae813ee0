package localrun_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/riffle-mr/riffle/localrun"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	job, err := localrun.Parse([]string{
		"-input", "../examples/users.tsv", "-output", dir + "/names", "-mapper", "cut -f2",
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := localrun.Run(context.Background(), job, localrun.Options{Memory: 64 << 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Counter("Map-Reduce Framework", "Reduce output records"), "names")
	// Output: 3 names
}
