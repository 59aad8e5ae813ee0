package main

import (
	"bytes"
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"sync"
)

// A proxy stands before every server, so that one run's connections can be cut.
type proxy struct {
	listeners []net.Listener
	fronts    map[string]string // from a server's address to the proxy's
	disguises []disguise

	mu     sync.Mutex
	links  map[*link]bool
	chunks int64 // passed on since the last call of arm
	cut    cut
	struck bool
}

// A disguise replaces an address that one server gives for another, such as a
// region server's, with the proxy's. Both have the same length.
type disguise struct{ real, shown []byte }

// A cut says when to break connections. The zero value breaks none.
type cut struct {
	chunk   int64  // break them all in the middle of this chunk
	request string // break one in place of the reply to a request with this text
	// alarm, if not nil, is closed when that reply comes, and nothing is broken.
	alarm chan struct{}
}

// A link is a client's connection with its twin to the server.
type link struct {
	client, server net.Conn
	asked          bool // it has carried the request whose reply is to be lost
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

func newProxy() *proxy { return &proxy{fronts: map[string]string{}, links: map[*link]bool{}} }

// front returns the address to use for a server. It is for setting up, before
// the first connection.
func (p *proxy) front(server string) (string, error) {
	if front, ok := p.fronts[server]; ok {
		return front, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	p.listeners = append(p.listeners, listener)
	p.fronts[server] = listener.Addr().String()
	go p.serve(listener, server)
	return p.fronts[server], nil
}

// A spelling is how a protocol writes an address.
type spelling func(host string, port uint64) []byte

func asText(host string, port uint64) []byte {
	return []byte(host + ":" + strconv.FormatUint(port, 10))
}

// asServerName is the host and the second field of HBase's protobuf ServerName.
func asServerName(host string, port uint64) []byte {
	return binary.AppendUvarint(append([]byte(host), 2<<3), port)
}

// asDatanodeID is the fourth field of HDFS's DatanodeIDProto, and the fifth's tag.
func asDatanodeID(_ string, port uint64) []byte {
	return append(binary.AppendUvarint([]byte{4 << 3}, port), 5<<3)
}

// intercept leads clients that are told of a server to the proxy instead.
func (p *proxy) intercept(server string, spellings ...spelling) error {
	front, err := p.front(server)
	if err != nil {
		return err
	}
	host, digits, _ := net.SplitHostPort(server)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return err
	}
	for _, spell := range spellings {
		d := disguise{spell(host, port), spell(host, uint64(netip.MustParseAddrPort(front).Port()))}
		if len(d.real) != len(d.shown) {
			return &net.AddrError{Addr: server, Err: "the proxy needs ports of 16384 or more; raise RIFFLE_SERVICES_PORT"}
		}
		p.disguises = append(p.disguises, d)
	}
	return nil
}

func (p *proxy) serve(listener net.Listener, address string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			_ = client.Close()
			continue
		}
		l := &link{client: client, server: server}
		p.mu.Lock()
		p.links[l] = true
		p.mu.Unlock()
		go p.pump(l, server, client)
		go p.pump(l, client, server)
	}
}

func (p *proxy) pump(l *link, to, from net.Conn) {
	defer func() {
		l.close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, l)
	}()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		chunk := buffer[:n]
		for _, d := range p.disguises {
			copy(chunk, bytes.ReplaceAll(chunk, d.real, d.shown))
		}
		pass, broken := p.inspect(l, to == l.server, chunk)
		_, err = to.Write(chunk[:pass])
		for _, victim := range broken {
			victim.close()
		}
		if err != nil {
			return
		}
	}
}

// inspect returns how much of a chunk may pass, and the links to break after it.
func (p *proxy) inspect(l *link, toServer bool, chunk []byte) (pass int, broken []*link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chunks++
	switch {
	case p.struck:
	case p.chunks == p.cut.chunk:
		p.struck = true
		for other := range p.links {
			broken = append(broken, other)
		}
		return len(chunk) / 2, broken
	case toServer:
		l.asked = l.asked || p.cut.request != "" && bytes.Contains(chunk, []byte(p.cut.request))
	case l.asked && p.cut.request != "":
		if p.struck = true; p.cut.alarm == nil {
			return 0, []*link{l}
		}
		close(p.cut.alarm)
	}
	return len(chunk), nil
}

// arm sets the next cut. It tells how many chunks have passed since the last
// call, and whether that call's cut has struck.
func (p *proxy) arm(next cut) (chunks int64, struck bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	chunks, struck = p.chunks, p.struck
	p.cut, p.chunks, p.struck = next, 0, false
	return chunks, struck
}

func (p *proxy) close() error {
	for _, listener := range p.listeners {
		_ = listener.Close()
	}
	return nil
}
