package writer

// batchSize is large enough to hide the round trips between batches, and small
// enough for the server to parse as one statement within its caches.
const batchSize = 256 << 10

// A row is an encoded row, without its newline.
type row struct {
	text   []byte
	number int64 // its place in the input, from 1
}

// A batch is the rows that the server gets at once.
type batch struct {
	text     []byte // the rows, each with its newline
	rows     []row
	distinct bool // no two rows have the same sort key
}

func newBatch() *batch { return &batch{text: make([]byte, 0, batchSize+batchSize/4)} }

// extend takes the batch's text with one more row appended.
func (b *batch) extend(text []byte, number int64) {
	b.rows = append(b.rows, row{text[len(b.text) : len(text)-1], number})
	b.text = text
}

func (b *batch) full() bool { return len(b.text) >= batchSize }

func (b *batch) reset() { b.text, b.rows, b.distinct = b.text[:0], b.rows[:0], false }
