// Package codec reads and writes the compressed formats that Hadoop does.
//
// Streams ([Codec.NewReader], [Codec.NewWriter]) work on other cores than their
// caller's. [Codec.Encode] and [Codec.Decode] handle the same formats a buffer
// at a time, for containers that compress many small blocks.
package codec

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// A Codec is one compressed format. It is safe for concurrent use.
type Codec struct {
	Name      string // "gzip"
	Class     string // the full name of Hadoop's class
	Extension string // ".gz"

	aliases    []string
	layout     layout
	newDecoder func() decoder
	sessions   sync.Pool // of *session
}

const (
	hadoopPackage = "org.apache.hadoop.io.compress."
	lzoPackage    = "com.hadoop.compression.lzo."
)

// The codecs.
var (
	Deflate = &Codec{
		Name: "deflate", Class: hadoopPackage + "DefaultCodec", Extension: ".deflate",
		aliases: []string{"default", hadoopPackage + "DeflateCodec"},
		layout:  zlibLayout, newDecoder: func() decoder { return new(zlibDecoder) },
	}
	Gzip = &Codec{
		Name: "gzip", Class: hadoopPackage + "GzipCodec", Extension: ".gz",
		aliases: []string{"gz"},
		layout:  gzipLayout, newDecoder: func() decoder { return new(gzipDecoder) },
	}
	Bzip2 = &Codec{
		Name: "bzip2", Class: hadoopPackage + "BZip2Codec", Extension: ".bz2",
		aliases: []string{"bz2"},
		layout:  bzip2Layout, newDecoder: func() decoder { return new(bzip2Decoder) },
	}
	Snappy = &Codec{
		Name: "snappy", Class: hadoopPackage + "SnappyCodec", Extension: ".snappy",
		layout: snappyBlocks.layout(), newDecoder: snappyBlocks.newDecoder,
	}
	LZ4 = &Codec{
		Name: "lz4", Class: hadoopPackage + "Lz4Codec", Extension: ".lz4",
		layout: lz4Blocks.layout(), newDecoder: lz4Blocks.newDecoder,
	}
	Zstd = &Codec{
		Name: "zstd", Class: hadoopPackage + "ZStandardCodec", Extension: ".zst",
		aliases: []string{"zstandard"},
		layout:  zstdLayout, newDecoder: newZstdDecoder,
	}
	Lzop = &Codec{
		Name: "lzop", Class: lzoPackage + "LzopCodec", Extension: ".lzo",
		layout: lzopLayout, newDecoder: newLzopDecoder,
	}
	LZO = &Codec{
		Name: "lzo", Class: lzoPackage + "LzoCodec", Extension: ".lzo_deflate",
		aliases: []string{hadoopPackage + "LzoCodec"},
		layout:  lzoBlocks.layout(), newDecoder: lzoBlocks.newDecoder,
	}
)

// All is the table of codecs.
var All = []*Codec{Deflate, Gzip, Bzip2, Snappy, LZ4, Zstd, Lzop, LZO}

// ByExtension returns the codec that a file's name calls for, in any case, or nil.
func ByExtension(fileName string) *Codec {
	extension := fileName[max(strings.LastIndexByte(fileName, '.'), 0):]
	for _, c := range All {
		if strings.EqualFold(extension, c.Extension) {
			return c
		}
	}
	return nil
}

// ByName finds a codec by its short name or its Java class, with or without the package.
func ByName(name string) (*Codec, error) {
	matches := func(known string) bool {
		return name == known || strings.EqualFold(name, known[strings.LastIndexByte(known, '.')+1:])
	}
	var names []string
	for _, c := range All {
		if matches(c.Name) || matches(c.Class) || slices.ContainsFunc(c.aliases, matches) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("unknown codec %q: use one of %s, or run the job on Hadoop with `riffle submit`", name, strings.Join(names, ", "))
}

// Encode appends to dst the whole stream that holds src.
func (c *Codec) Encode(dst, src []byte) []byte {
	l := &c.layout
	total := l.newTotal()
	total.add(src)
	return l.appendTrailer(l.appendPieces(append(dst, l.header...), src), total)
}

// Decode appends to dst the content of the whole stream in src. Content of more
// than limit bytes is an error.
func (c *Codec) Decode(dst, src []byte, limit int) ([]byte, error) {
	s := c.session()
	defer c.release(s)
	s.whole.Reset(src)
	s.start(&s.whole)
	for start := len(dst); len(dst)-start <= limit; {
		dst = slices.Grow(dst, 1)
		n, err := s.Read(dst[len(dst):cap(dst)])
		dst = dst[:len(dst)+n]
		if err != nil && len(dst)-start <= limit {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return dst, err
		}
	}
	return dst, fmt.Errorf("%s data holds more than the expected %d bytes", c.Name, limit)
}

// A decoder reads one stream after another.
type decoder interface {
	io.Reader
	reset(src *bufio.Reader) error
}

// A session is a decoder with its buffer, which are costly enough to reuse.
type session struct {
	codec   *Codec
	decoder decoder
	src     *bufio.Reader
	whole   bytes.Reader
	err     error
}

func (c *Codec) session() *session {
	if s, ok := c.sessions.Get().(*session); ok {
		return s
	}
	return &session{codec: c, decoder: c.newDecoder(), src: bufio.NewReaderSize(nil, 128<<10)}
}

func (c *Codec) release(s *session) {
	s.src.Reset(nil)
	s.whole.Reset(nil)
	c.sessions.Put(s)
}

func (s *session) start(src io.Reader) {
	s.src.Reset(src)
	s.err = s.codec.explain(unexpected(s.decoder.reset(s.src)))
}

func (s *session) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, err = s.decoder.Read(p)
		s.err = s.codec.explain(err)
	}
	return n, s.err
}

// ErrTruncated reports compressed data that stops before its end. It is not
// io.ErrUnexpectedEOF, which callers of io.ReadFull take for a short last block.
var ErrTruncated = errors.New("the data is cut short; was the file copied in full?")

func (c *Codec) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrTruncated
	}
	return fmt.Errorf("cannot decompress as %s: %w", c.Name, err)
}

// unexpected is for the places where a stream may not end.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
