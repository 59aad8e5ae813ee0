// Package textfile reads tables as people save them: with any usual separator,
// quotes, padding, byte-order marks, and in UTF-16.
//
// A mapper may start anywhere in a file, so each line is parsed alone. Bytes
// above 0x7F pass unchanged, which serves UTF-8, GBK and the Windows code pages
// alike: none of them has a separator or a quote inside a character. There are
// no escapes, and a backslash is a backslash.
package textfile

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// IsUTF16 reports whether a file that starts with head, of which two bytes are
// enough, is UTF-16. No engine can cut such a file into lines: copy it through
// [Decode] first.
func IsUTF16(head []byte) bool {
	return len(head) >= 2 && (string(head[:2]) == "\xFF\xFE" || string(head[:2]) == "\xFE\xFF")
}

// Decode returns the text of r: as UTF-8 if r starts with UTF-16's byte-order
// mark, and otherwise unchanged. It suits streaming.Job's field of that name.
func Decode(r io.Reader) io.Reader {
	// Large reads bypass the buffer, so other encodings cost nothing.
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(2)
	if err != nil {
		return &shortInput{head, err}
	}
	if IsUTF16(head) {
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}

// shortInput replays an input that ended or failed while Decode peeked at it.
type shortInput struct {
	data []byte
	err  error
}

func (s *shortInput) Read(p []byte) (int, error) {
	if len(s.data) == 0 {
		return 0, s.err
	}
	n := copy(p, s.data)
	s.data = s.data[n:]
	return n, nil
}
