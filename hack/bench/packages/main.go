// Packages calls Riffle's Go packages as a user's program would, for the benchmarks.
//
//	packages run STREAMING_OPTION...   localrun
//	packages write FILE <ROWS          hfile's Writer
//	packages print FILE                hfile's Reader
//	packages count <ROWS               city-count's mapper without the SDK
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/localrun"
)

func main() {
	verbs := map[string]func(args []string) error{"run": run, "write": write, "print": printRows, "count": count}
	if len(os.Args) < 2 || verbs[os.Args[1]] == nil {
		log.Fatal("usage: packages run|write|print|count ...")
	}
	if err := verbs[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	job, err := localrun.Parse(args)
	if err == nil {
		_, err = localrun.Run(context.Background(), job, localrun.Options{})
	}
	return err
}

func stdinLines() *bufio.Scanner {
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(make([]byte, 256<<10), 0)
	return in
}

func write(args []string) error {
	file, err := os.Create(args[0])
	if err != nil {
		return err
	}
	w, err := hfile.NewWriter(file, hfile.Options{})
	in, cell := stdinLines(), hfile.Cell{Family: []byte("f"), Qualifier: []byte("c0"), Timestamp: 1, Type: hfile.Put}
	for err == nil && in.Scan() {
		cell.Row, cell.Value, _ = bytes.Cut(in.Bytes(), []byte("\t"))
		err = w.Append(&cell)
	}
	return cmp.Or(err, in.Err(), w.Close(), file.Close())
}

func printRows(args []string) error {
	file, err := os.Open(args[0])
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	r, err := hfile.NewReader(file, info.Size())
	if err != nil {
		return err
	}
	out, cells := bufio.NewWriterSize(os.Stdout, 256<<10), r.Scan(nil)
	for cells.Next() {
		line := append(append(out.AvailableBuffer(), cells.Cell().Row...), '\t')
		_, _ = out.Write(append(append(line, cells.Cell().Value...), '\n')) // Flush reports a failure.
	}
	return cmp.Or(cells.Err(), out.Flush())
}

func count([]string) error {
	in, counts := stdinLines(), make(map[string]int)
	for in.Scan() {
		if _, city, _ := strings.Cut(in.Text(), "\t"); city != "" && city != `\N` {
			counts[city]++
		}
	}
	out := bufio.NewWriter(os.Stdout)
	for city, n := range counts {
		fmt.Fprintf(out, "%s\t%d\n", city, n)
	}
	return cmp.Or(in.Err(), out.Flush())
}
