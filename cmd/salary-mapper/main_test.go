package main

import (
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/streaming/streamingtest"
)

func TestSalaries(t *testing.T) {
	result, err := streamingtest.Run(job, "1\tTom\n\n-20\t\\N\n922337203685477580\tMax\n")
	if want := "1\t10\n-20\t-200\n922337203685477580\t9223372036854775800\n"; err != nil || result.Output != want {
		t.Errorf("got %q, %v; want %q", result.Output, err, want)
	}
}

func TestBadIDs(t *testing.T) {
	for id, want := range map[string]string{
		"922337203685477581":   "overflows",
		"-922337203685477581":  "overflows",
		"18446744073709551615": "overflows",
		"id":                   "not a whole number",
		`\N`:                   "not a whole number",
	} {
		if _, err := streamingtest.Run(job, id+"\tTom\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
}
