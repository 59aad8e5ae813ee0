package sqoop

import (
	"testing"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
)

func TestLastValueOfADate(t *testing.T) {
	for last, valid := range map[string]bool{
		"0": true, "2024-5-1": true, "2024-05-01T12:00": true, "2024-05-01 2:03:04.0": true, "0000-00-00 00:00:00": true,
		"2024-13-01": false, "2023-02-29": false, "2024-05-01 25:00:00": false, "01/05/2024": false, "2024-05-01' OR '1": false,
	} {
		if err := checkIncrement(value.Column{Kind: value.DateTime}, false, last); (err == nil) != valid {
			t.Errorf("%s: got %v", last, err)
		}
	}
}
