package lines

import "bytes"

// First finds the first line of a block of whole lines: its LF is at end, and
// its first separator at cut, which is end if it has none.
func First(block []byte, separator byte) (cut, end int) {
	// A fixed window, not the line, is searched: lengths that vary around a
	// vector's size cost more in mispredicted branches than the search itself.
	const window = 64
	end = bytes.IndexByte(block, '\n')
	cut = bytes.IndexByte(block[:min(len(block), max(end, window))], separator)
	if uint(cut) > uint(end) {
		cut = end
	}
	return cut, end
}
