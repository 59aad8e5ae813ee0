// City-count counts the rows of each city.
package main

import (
	"errors"

	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

const help = `Turns rows of "rowkey<TAB>city" into "city<TAB>count".

Rows with no city are skipped and counted. The reducer is a valid combiner.`

var job = streaming.Job{Map: countCity, Combine: streaming.Sum, Reduce: streaming.Sum, Help: help, Version: version.String()}

func main() { streaming.Main(job) }

func countCity(t *streaming.Task, row []byte) error {
	_, rest, _ := streaming.CutField(row)
	city, _, more := streaming.CutField(rest)
	switch {
	case more:
		return errors.New(`the row has more than two fields; select only "rowkey<TAB>city"`)
	case len(city) > 0 && !streaming.IsNull(city):
		t.Add(city, 1)
	case len(row) > 0:
		t.Count("city-count", "Rows without a city", 1)
	}
	return nil
}
