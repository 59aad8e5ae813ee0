// Package frames guards a connection whose replies each start with their length,
// as ZooKeeper's and a namenode's do. Their client libraries allocate whatever
// length they read, and at a mistyped port the letters HTTP stand for a gigabyte.
package frames

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
)

// MaxLength is the default of Hadoop's ipc.maximum.response.length.
const MaxLength = 128 << 20

// ErrForeign marks a reply that is longer than [MaxLength].
var ErrForeign = errors.New("another kind of server seems to listen there")

// A Conn fails the read that would complete a length above [MaxLength].
type Conn struct {
	net.Conn
	// Refused, if set, learns of that failure, for a library that would hide it.
	Refused func(error)

	length    []byte // as much of the next one as has come
	remaining int    // of the current reply
}

func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	for data := p[:n]; len(data) > 0; {
		if c.remaining > 0 {
			skipped := min(c.remaining, len(data))
			c.remaining, data = c.remaining-skipped, data[skipped:]
			continue
		}
		if c.length, data = append(c.length, data[0]), data[1:]; len(c.length) < 4 {
			continue
		}
		if c.remaining = int(binary.BigEndian.Uint32(c.length)); c.remaining > MaxLength {
			return 0, c.refuse()
		}
		c.length = c.length[:0]
	}
	return n, err
}

func (c *Conn) refuse() error {
	err := fmt.Errorf("a reply starts with %q, so %w", c.length, ErrForeign)
	if c.Refused != nil {
		c.Refused(err)
	}
	_ = c.Close()
	return err
}
