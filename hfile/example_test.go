package hfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/riffle-mr/riffle/hfile"
)

func Example() {
	var file bytes.Buffer
	w, err := hfile.NewWriter(&file, hfile.Options{Compression: hfile.Snappy})
	if err != nil {
		log.Fatal(err)
	}
	cell := hfile.Cell{Family: []byte("cf"), Qualifier: []byte("colb"), Timestamp: 1700000000000, Type: hfile.Put}
	for i, value := range []string{"N", "M", "B"} {
		cell.Row, cell.Value = fmt.Appendf(nil, "row%d", i+1), []byte(value)
		if err := w.Append(&cell); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	r, err := hfile.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		log.Fatal(err)
	}
	cells := r.Scan([]byte("row2"))
	for cells.Next() {
		fmt.Printf("%s %s\n", cells.Cell().Row, cells.Cell().Value)
	}
	if err := cells.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// row2 M
	// row3 B
}

func ExampleWriter_Append_outOfOrder() {
	w, err := hfile.NewWriter(io.Discard, hfile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range []string{"row9", "row10"} {
		err = w.Append(&hfile.Cell{Row: []byte(row), Family: []byte("f"), Timestamp: 1, Type: hfile.Put})
	}
	fmt.Println(errors.Is(err, hfile.ErrOrder))
	fmt.Println(err)
	// Output:
	// true
	// hfile: cells are out of order: "row10"/"f":""/1/Put follows "row9"/"f":""/1/Put
}

func ExampleCell_AppendKeyValue() {
	cell := hfile.Cell{Row: []byte("ox"), Family: []byte("f"), Qualifier: []byte("q"), Timestamp: 1, Type: hfile.Put, Value: []byte("7")}
	fmt.Printf("%x\n", cell.AppendKeyValue(nil))
	// Output: 000000100000000100026f7801667100000000000000010437
}
