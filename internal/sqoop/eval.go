package sqoop

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/streaming"
)

// list prints the first column of a query.
func (r *run) list(ctx context.Context, query string) error {
	var rows, names bytes.Buffer
	if err := r.db.read(ctx, query, &rows); err != nil {
		return err
	}
	for row := range bytes.Lines(rows.Bytes()) {
		name, _, _ := streaming.CutField(row[:len(row)-1])
		fmt.Fprintf(&names, "%s\n", streaming.Unescape(name))
	}
	_, err := names.WriteTo(r.Stdout)
	return err
}

func (r *run) eval(ctx context.Context) error {
	rows, pipe := io.Pipe()
	defer rows.Close()
	called := make(chan error, 1)
	go func() {
		err := r.db.client.Call(ctx, "exec", r.db.forCall(r.db.server), []string{"--", r.Get("query")}, pipe)
		called <- err
		pipe.CloseWithError(err)
	}()
	err := printTable(r.Stdout, rows)
	rows.CloseWithError(err)
	return cmp.Or(err, <-called)
}

// columnWidth is the most that Sqoop's ResultSetPrinter gives a column. A longer value is shown whole.
const columnWidth = 20

var affectedPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d+) rows affected$`)
})

// printTable draws the output of mysql-io exec as Sqoop draws a result.
func printTable(w io.Writer, rows io.Reader) error {
	in, out := lines.NewReader(rows, lines.LF), bufio.NewWriter(w)
	if !in.Next() {
		return in.Err()
	}
	if match := affectedPattern().FindSubmatch(in.Line()); match != nil {
		_, err := fmt.Fprintf(w, "%s row(s) updated.\n", match[1])
		return err
	}
	printRow := func() {
		for _, field := range streaming.SplitRow(nil, in.Line()) {
			if streaming.IsNull(field) {
				field = []byte("(null)")
			}
			fmt.Fprintf(out, "| %-*s ", columnWidth, streaming.Unescape(field))
		}
		fmt.Fprintln(out, "| ")
	}
	border := strings.Repeat("-", 1+(columnWidth+3)*len(streaming.SplitRow(nil, in.Line())))
	fmt.Fprintln(out, border)
	printRow()
	fmt.Fprintln(out, border)
	for in.Next() {
		printRow()
	}
	if in.Err() == nil {
		fmt.Fprintln(out, border)
	}
	return cmp.Or(out.Flush(), in.Err())
}
