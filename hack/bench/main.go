// Bench measures Riffle beside its peers, and writes docs/benchmarks.md.
//
// Run it from the root of the checkout, after make build:
//
//	go run ./hack/bench [flags] [AREA or WORKLOAD...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type options struct {
	runs        int
	cap         time.Duration
	scale       float64
	without     string
	bin, out    string
	list, print bool
	cache, work string
}

func main() {
	log.SetFlags(0)
	var o options
	flag.IntVar(&o.runs, "runs", 5, "runs of each contender")
	flag.DurationVar(&o.cap, "cap", 25*time.Second, "repeat a contender only while its runs fit in this time; each runs at least once")
	flag.Float64Var(&o.scale, "scale", 1, "multiply the sizes of the data")
	flag.StringVar(&o.without, "without", "", "leave out the peers whose name and variant match this `regexp`, in any case")
	flag.StringVar(&o.bin, "bin", "bin", "`directory` of Riffle's executables")
	flag.StringVar(&o.out, "out", "", "`directory` of the results, page and chart (default docs, but none with -scale or -without)")
	flag.BoolVar(&o.list, "list", false, "list the workloads, and run nothing")
	flag.BoolVar(&o.print, "print", false, "make the data and print the commands, and time nothing")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./hack/bench [flags] [AREA or WORKLOAD...]\n\n"+
			"Names may have wildcards. With -runs 0, the page is only written again from the recorded results.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if o.out == "" && o.scale == 1 && o.without == "" {
		o.out = "docs"
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench(ctx, &o, flag.Args())
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}
