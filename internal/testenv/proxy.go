package testenv

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"testing"
)

// A Proxy passes TCP connections on to a server, and breaks them on demand.
// Each fault strikes once; later connections pass unharmed.
type Proxy struct {
	// Addr is the host:port to connect to in place of the server's.
	Addr string

	mu     sync.Mutex
	links  []*link
	fault  fault
	faults int
}

// A fault sees each chunk before it is passed on, and returns how much of it
// may pass and whether the fault has now struck.
type fault func(l *link, toServer bool, chunk []byte) (pass int, struck bool)

// A link is a client's connection with its twin to the server.
type link struct {
	client, server net.Conn
	marked         bool // the request whose reply is to be dropped has passed
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

// NewProxy listens on loopback until the test ends.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Addr: listener.Addr().String()}
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	go func() {
		defer p.Cut()
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.connect(client, server)
		}
	}()
	return p
}

func (p *Proxy) connect(client net.Conn, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links = append(p.links, l)
	go p.pump(l, server, client, true)
	go p.pump(l, client, server, false)
}

func (p *Proxy) pump(l *link, to io.Writer, from io.Reader, toServer bool) {
	defer l.close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		pass, struck := p.inspect(l, toServer, buffer[:n])
		if _, err := to.Write(buffer[:pass]); err != nil || struck {
			return
		}
	}
}

func (p *Proxy) inspect(l *link, toServer bool, chunk []byte) (pass int, struck bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault == nil {
		return len(chunk), false
	}
	if pass, struck = p.fault(l, toServer, chunk); struck {
		p.fault = nil
		p.faults++
	}
	return pass, struck
}

func (p *Proxy) arm(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

// Cut closes every open connection now.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.links {
		l.close()
	}
	p.links = nil
}

// CutAfterSending closes the connection that brings the bytes sent to the server to n.
func (p *Proxy) CutAfterSending(n int) { p.cutAfter(n, true) }

// CutAfterReceiving closes the connection that brings the bytes from the server to n.
func (p *Proxy) CutAfterReceiving(n int) { p.cutAfter(n, false) }

func (p *Proxy) cutAfter(left int, direction bool) {
	p.arm(func(_ *link, toServer bool, chunk []byte) (int, bool) {
		if toServer != direction {
			return len(chunk), false
		}
		pass := min(left, len(chunk))
		left -= pass
		return pass, left == 0
	})
}

// DropReplyTo lets the next request that contains marker reach the server, and
// closes its connection when the answer comes. The traffic must be unencrypted,
// and the marker must arrive in one piece, as it does in a short request.
func (p *Proxy) DropReplyTo(marker string) {
	p.arm(func(l *link, toServer bool, chunk []byte) (int, bool) {
		if !toServer && l.marked {
			return 0, true
		}
		l.marked = l.marked || toServer && bytes.Contains(chunk, []byte(marker))
		return len(chunk), false
	})
}

// Faults returns how many faults have struck, so that a test can prove it met one.
func (p *Proxy) Faults() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.faults
}
