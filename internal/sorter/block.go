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
	// Keys counts the distinct keys that no earlier block had.
	Keys int
	// Continued counts the first records, whose key the block before ended with.
	Continued int
	// Largest is the longest run of one key after those, and Last the final one.
	Largest, Last Group

	layout Layout
	prefix int
}

// A Group is the records of one key within a block.
type Group struct {
	Records int
	start   int
}

// First returns the data from the start of g's first record to the end of the block.
func (b *Block) First(g Group) []byte {
	if b.layout != framed {
		return b.Data[g.start:]
	}
	key, _, end := locate(b.Data, g.start)
	return b.Data[key+b.prefix : end]
}

// reset empties the block and makes room for size bytes.
func (b *Block) reset(layout Layout, prefix, size int) {
	*b = Block{Data: sized(b.Data, size)[:0], layout: layout, prefix: prefix}
}

// fill adds the records of buf in the order of entries. The block has room.
func (b *Block) fill(buf []byte, entries []entry) {
	data, length := b.Data, len(b.Data)
	last, keys := b.Last, b.Keys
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

		// Arithmetic in place of a branch, which short groups would make unpredictable.
		same := (int(byte(e.word)) + 1) >> 8
		keys += 1 - same
		last.Records = last.Records&-same + 1
		last.start = length + (last.start-length)&-same
		if last.Records > b.Largest.Records {
			b.noteGroup(last, keys)
		}
		length += end - from
	}
	b.Data, b.Last, b.Keys = data[:length], last, keys
	b.Records += len(entries)
}

func (b *Block) noteGroup(g Group, keys int) {
	if keys == 0 {
		b.Continued = g.Records
	} else {
		b.Largest = g
	}
}
