package sorter

// A Layout says which part of each record goes into a [Block].
type Layout int

const (
	// KeyAndValue is each key directly followed by its value.
	KeyAndValue Layout = iota
	// ValueOnly is the values alone.
	ValueOnly
	// framed is the records as they are stored.
	framed
)

// A Block is a run of sorted records. It is borrowed for the length of a call.
type Block struct {
	Data    []byte
	Records int
	Keys    int // the distinct keys that no earlier block had

	layout Layout
	prefix int
}

// reset empties the block and makes room for size bytes.
func (b *Block) reset(layout Layout, prefix, size int) {
	*b = Block{Data: sized(b.Data, size)[:0], layout: layout, prefix: prefix}
}

// fill adds the records of buf in the order of entries. The block has room.
func (b *Block) fill(buf []byte, entries []entry) {
	data, length, repeats := b.Data, len(b.Data), 0
	for _, e := range entries {
		from, value, end := locate(buf, e.at)
		switch b.layout {
		case KeyAndValue:
			from += b.prefix
		case ValueOnly:
			from = value
		case framed:
			from = e.at
		}
		move(data, length, buf, from, end-from)
		length += end - from
		repeats += (int(byte(e.word)) + 1) >> 8 // 1 if the word is repeated, without a branch
	}
	b.Data = data[:length]
	b.Records += len(entries)
	b.Keys += len(entries) - repeats
}
