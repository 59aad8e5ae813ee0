package streaming_test

import (
	"bytes"
	"fmt"

	"github.com/riffle-mr/riffle/streaming"
	"github.com/riffle-mr/riffle/streaming/streamingtest"
)

// show runs a job in this process. A real program calls streaming.Main(job).
func show(job streaming.Job, input string, settings ...string) {
	result, err := streamingtest.Run(job, input, settings...)
	fmt.Print(result.Output)
	for name, total := range result.Counters {
		fmt.Println(name, "=", total)
	}
	if err != nil {
		fmt.Println(err)
	}
}

// Word count. Add sums inside the mapper, and Sum finishes the work.
func Example() {
	show(streaming.Job{
		Map: func(t *streaming.Task, line []byte) error {
			for word := range bytes.FieldsSeq(line) {
				t.Add(word, 1)
			}
			return nil
		},
		Reduce: streaming.Sum,
	}, "to be or\nnot to be\n")
	// Output:
	// be	2
	// not	1
	// or	1
	// to	2
}

// The longest word for each initial. A value is borrowed, so the reducer copies
// the one that it keeps.
func ExampleValues_All() {
	var longest []byte
	show(streaming.Job{
		Map: func(t *streaming.Task, word []byte) error {
			t.Emit(word[:1], word)
			return nil
		},
		Reduce: func(t *streaming.Task, initial []byte, words *streaming.Values) error {
			longest = longest[:0]
			for word := range words.All() {
				if len(word) > len(longest) {
					longest = append(longest[:0], word...)
				}
			}
			t.Emit(initial, longest)
			return nil
		},
	}, "ant\nbee\nantelope\nbadger\n")
	// Output:
	// a	antelope
	// b	badger
}

// A grep that takes its pattern from -D grep.pattern=... and counts the rest.
func ExampleTask_Setting() {
	var pattern []byte
	show(streaming.Job{
		Setup: func(t *streaming.Task) error {
			pattern = []byte(t.Setting("grep.pattern"))
			return nil
		},
		Map: func(t *streaming.Task, line []byte) error {
			if bytes.Contains(line, pattern) {
				t.Emit(line)
			} else {
				t.Count("grep", "Other lines", 1)
			}
			return nil
		},
	}, "ant\nbee\nantelope\n", "grep.pattern=ant")
	// Output:
	// ant
	// antelope
	// grep/Other lines = 1
}

// An error fails the task and names the record.
func ExampleRecordError() {
	show(streaming.Job{
		Map: func(_ *streaming.Task, line []byte) error {
			_, err := streaming.ParseInt(line)
			return err
		},
	}, "1\n2\nthree\n")
	// Output:
	// map: input record 3, "three": "three" is not a whole number
}

func ExampleSplitRow() {
	row := []byte("7\t" + `two\nlines` + "\t" + streaming.Null)
	for _, field := range streaming.SplitRow(nil, row) {
		if streaming.IsNull(field) {
			fmt.Println("NULL")
		} else {
			fmt.Printf("%q\n", streaming.Unescape(field))
		}
	}
	// Output:
	// "7"
	// "two\nlines"
	// NULL
}

func ExampleAppendField() {
	fmt.Printf("%s\n", streaming.AppendField(nil, []byte("C:\\temp\tfolder")))
	// Output: C:\\temp\tfolder
}
