package hbase

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/region"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const (
	masterService = region.MasterClient
	regionService = region.RegionClient

	dialTimeout = 5 * time.Second
	// noReadTimeout takes gohbase's own timer out of play: contexts bound calls.
	noReadTimeout = 24 * time.Hour
)

func init() {
	// gohbase logs the failures that it also returns.
	logrus.SetOutput(io.Discard)
}

// An endpoint is one service of one server.
type endpoint struct {
	address string
	service region.ClientType
}

// A pool keeps idle connections. Each call has a connection to itself, so a
// large reply delays no other, and a call is abandoned by closing it.
type pool struct {
	user  string
	route func(advertised string) string

	mu     sync.Mutex
	idle   []idleConnection // oldest first
	closed bool
}

type idleConnection struct {
	to   endpoint
	conn hrpc.RegionClient
}

// maxIdle keeps a client of a large cluster within a low limit on open files.
const maxIdle = 64

// send sends a call once and waits for its reply.
func (p *pool) send(ctx context.Context, to endpoint, c *call) error {
	if p.route != nil {
		to.address = p.route(to.address)
	}
	conn, err := p.take(ctx, to)
	if err != nil {
		return err
	}
	c.result = make(chan hrpc.RPCResult, 1)
	keep := context.AfterFunc(ctx, conn.Close)
	conn.QueueRPC(c)
	select {
	case result := <-c.result:
		err = result.Error
	case <-ctx.Done():
		err = ctx.Err()
	}
	exception := parseException(to.address, err)
	if keep() && (err == nil || exception != nil) {
		p.put(to, conn)
	} else {
		conn.Close()
	}

	switch {
	case err == nil:
		return nil
	case exception != nil:
		return exception
	case ctx.Err() != nil:
		return transientf("HBase server %s did not answer %s in time: %w", to.address, c.method, ErrReplyLost)
	}
	if refusal := probe(ctx, to.address); errors.Is(refusal, ErrKerberos) {
		return refusal
	}
	return transientf("HBase server %s broke off %s: %w", to.address, c.method, ErrReplyLost)
}

// parseException recovers the exception that gohbase has turned into text.
func parseException(server string, err error) *Exception {
	if err == nil {
		return nil
	}
	_, text, ok := strings.Cut(err.Error(), "HBase Java exception ")
	if !ok {
		return nil
	}
	class, trace, _ := strings.Cut(text, ":\n")
	return newException(server, class, trace)
}

// take returns an idle connection that is still open, or else a new one.
func (p *pool) take(ctx context.Context, to endpoint) (hrpc.RegionClient, error) {
	for conn := p.takeIdle(to); conn != nil; conn = p.takeIdle(to) {
		// Dialling again only tells whether the server has hung up meanwhile.
		if conn.Dial(ctx) == nil {
			return conn, nil
		}
	}
	dialCtx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn := region.NewClient(to.address, to.service, 1, 0, p.user, noReadTimeout, nil)
	if conn.Dial(dialCtx) == nil {
		return conn, nil
	}
	if cause := probe(dialCtx, to.address); cause != nil {
		return nil, cause
	}
	return nil, transientf("HBase server %s closed a new connection", to.address)
}

func (p *pool) takeIdle(to endpoint) hrpc.RegionClient {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.idle) - 1; i >= 0; i-- {
		if found := p.idle[i]; found.to == to {
			p.idle = slices.Delete(p.idle, i, i+1)
			return found.conn
		}
	}
	return nil
}

func (p *pool) put(to endpoint, conn hrpc.RegionClient) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idleConnection{to, conn})
	if p.closed || len(p.idle) > maxIdle {
		p.idle[0].conn.Close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		idle.conn.Close()
	}
	p.idle, p.closed = nil, true
}

// probe finds out why a connection failed, which gohbase does not tell. It
// connects and offers simple authentication: a secured server answers that with
// an exception, any other waits for more.
func probe(ctx context.Context, address string) error {
	const (
		simpleAuthentication = "HBas\x00\x50"
		answerTimeout        = 300 * time.Millisecond
	)
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return fmt.Errorf("HBase advertises the server %s, whose name does not resolve here; add it to DNS or /etc/hosts", address)
	}
	if err != nil {
		return transientf("cannot reach HBase server %s: %w", address, err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(answerTimeout))
	_, _ = io.WriteString(conn, simpleAuthentication)
	answer, _ := io.ReadAll(io.LimitReader(conn, 64<<10))

	var header pb.ResponseHeader
	message, _ := protowire.ConsumeBytes(answer[min(4, len(answer)):])
	if proto.Unmarshal(message, &header) == nil && strings.HasSuffix(header.GetException().GetExceptionClassName(), ".AccessDeniedException") {
		return fmt.Errorf("HBase server %s: %w", address, ErrKerberos)
	}
	return nil
}

// A call is one request and its reply, in the form that gohbase sends. Cells
// travel beside the messages, in blocks of | i32 length | KeyValue |.
type call struct {
	method        string
	request       proto.Message
	requestCells  []byte
	response      proto.Message
	responseCells []byte // never overwritten by a later reply

	result chan hrpc.RPCResult
}

func (c *call) Name() string                    { return c.method }
func (c *call) ToProto() proto.Message          { return c.request }
func (c *call) NewResponse() proto.Message      { return c.response }
func (c *call) ResultChan() chan hrpc.RPCResult { return c.result }
func (c *call) CellBlocksEnabled() bool         { return len(c.requestCells) > 0 }

func (c *call) SerializeCellBlocks() (proto.Message, [][]byte, uint32) {
	return c.request, [][]byte{c.requestCells}, uint32(len(c.requestCells))
}

func (c *call) DeserializeCellBlocks(_ proto.Message, cells []byte) (uint32, error) {
	c.responseCells = cells
	return uint32(len(cells)), nil
}

// Context never ends, since gohbase delivers no result to a call whose context has.
func (*call) Context() context.Context { return context.Background() }

// The rest of hrpc.Call serves gohbase's routing, which is not used.

func (*call) Table() []byte             { return nil }
func (*call) Key() []byte               { return nil }
func (*call) Region() hrpc.RegionInfo   { return nil }
func (*call) SetRegion(hrpc.RegionInfo) {}
