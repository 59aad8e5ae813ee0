// City-count counts the rows of each city.
package main

import (
	"bytes"
	"errors"

	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

const help = `Turns rows of "rowkey<TAB>city" into "city<TAB>count".

Rows with no city are skipped and counted. The reducer is a valid combiner.`

var job = streaming.Job{Map: countCity, Combine: streaming.Sum, Reduce: streaming.Sum, Decode: textfile.Decode, Help: help, Version: version.String()}

func main() { streaming.Main(job) }

func countCity(t *streaming.Task, row []byte) error {
	tab := bytes.IndexByte(row, '\t')
	if city := row[tab+1:]; tab >= 0 && len(city) > 0 && !streaming.IsNull(city) {
		if isNew := t.Add(city, 1); isNew && bytes.IndexByte(city, '\t') >= 0 {
			return errors.New(`the row has more than two fields; select only "rowkey<TAB>city"`)
		}
	} else if len(row) > 0 {
		t.Count("city-count", "Rows without a city", 1)
	}
	return nil
}
