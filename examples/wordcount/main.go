// Wordcount counts the words of a text.
package main

import (
	"bytes"

	"github.com/riffle-mr/riffle/streaming"
)

func main() {
	streaming.Main(streaming.Job{Map: countWords, Reduce: streaming.Sum})
}

func countWords(t *streaming.Task, line []byte) error {
	for word := range bytes.FieldsSeq(line) {
		t.Add(word, 1)
	}
	return nil
}
