//go:build services

package mysql

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

const (
	memoryLimit = 100 << 20
	// So many rows of this size are half as much again.
	manyRows, largeRow = 15_000, 10_000
)

// expectSmall looks at a process that is still running, and then ends it.
func (p *process) expectSmall() {
	p.t.Helper()
	resident := command(p.t, "ps", "-o", "rss=", "-p", strconv.Itoa(p.Process.Pid)).succeeds()
	if kib, _ := strconv.Atoi(strings.TrimSpace(resident)); kib == 0 || kib<<10 > memoryLimit {
		p.t.Errorf("%q holds %d KiB", p.Args[1:], kib)
	}
	_ = p.Process.Kill()
	p.status()
}

func TestMemoryDoesNotGrowWithTheRows(t *testing.T) {
	db := newDatabase(t, testenv.MariaDB(t))
	db.numbers(bigReadRows)
	reader := command(t, "mysql-io", "read", db.url(bigQuery+", (SELECT n AS m FROM numbers LIMIT 9) AS times"))
	reader.Stdout = nil
	output, err := reader.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.start()
	if _, err := io.CopyN(io.Discard, output, manyRows*largeRow); err != nil {
		t.Fatal(err, reader.status(), &reader.stderr)
	}
	reader.expectSmall()

	// Falling keys are all held back, to be sorted.
	createTarget(db)
	writer := command(t, "mysql-io", "write", db.url("target"))
	input, err := writer.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	writer.start()
	for id, value := manyRows, strings.Repeat("x", largeRow); id > 0; id-- {
		if _, err := fmt.Fprintf(input, "%d\t%s\n", id, value); err != nil {
			t.Fatal(err, writer.status(), &writer.stderr)
		}
	}
	writer.expectSmall()
}
