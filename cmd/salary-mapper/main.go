// Salary-mapper is a map-only job that gives each employee a salary.
package main

import (
	"fmt"
	"math"

	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

const (
	help   = `Turns rows of "id<TAB>name" into "id<TAB>salary", where the salary is id × 10.`
	factor = 10
)

var job = streaming.Job{Map: salary, Decode: textfile.Decode, Help: help, Version: version.String()}

func main() { streaming.Main(job) }

func salary(t *streaming.Task, row []byte) error {
	if len(row) == 0 {
		return nil
	}
	field, _, _ := streaming.CutField(row)
	id, err := streaming.ParseInt(field)
	if err != nil {
		return fmt.Errorf(`the id %w; a row is "id<TAB>name", with no header`, err)
	}
	if id > math.MaxInt64/factor || id < math.MinInt64/factor {
		return fmt.Errorf("the salary, %d × %d, overflows a 64-bit integer", id, factor)
	}
	t.EmitInt(field, id*factor)
	return nil
}
