package hbase

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/riffle-mr/riffle/internal/frames"
)

// A role is a duty of one server, named by the znode that holds its address.
type role string

const (
	master     role = "master"
	metaServer role = "meta-region-server"
)

// memberDelay is how long a member of the quorum has before the next is asked too.
const memberDelay = 500 * time.Millisecond

// protobufMagic precedes the messages that HBase stores in znodes and cells.
const protobufMagic = "PBUF"

// locateRole asks ZooKeeper which server has a role. The library would give up
// on a whole quorum for one name that does not resolve, and wait long for one
// silent member, so each is asked on its own.
func locateRole(ctx context.Context, config Config, of role) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, contactPatience)
	defer cancel()
	type answer struct {
		address string
		err     error
	}
	answers := make(chan answer, len(config.Quorum))
	for turn, i := range rand.Perm(len(config.Quorum)) {
		timer := time.AfterFunc(time.Duration(turn)*memberDelay, func() {
			address, err := readRole(ctx, config, config.Quorum[i], of)
			answers <- answer{address, err}
		})
		defer timer.Stop()
	}
	failure := unreachable(config, errors.New("no answer"))
	for range config.Quorum {
		select {
		case a := <-answers:
			if !errors.Is(a.err, errUnreachable) {
				return a.address, a.err
			}
			if ctx.Err() == nil {
				failure = a.err
			}
		case <-ctx.Done():
			return "", failure
		}
	}
	return "", failure
}

var errUnreachable = errors.New("cannot reach ZooKeeper")

func unreachable(config Config, cause error) error {
	return transientf("%w at %s: %w; check the host and port, and that it is running",
		errUnreachable, strings.Join(config.Quorum, ","), cause)
}

// openSession connects to one member, until ctx ends. The library hides why it
// cannot, and tries for ever, so its dialer tells.
func openSession(ctx context.Context, member string) (*zk.Conn, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	dial := func(network, address string, timeout time.Duration) (net.Conn, error) {
		conn, err := net.DialTimeout(network, address, timeout)
		if err != nil {
			giveUp(err)
			return nil, err
		}
		return &frames.Conn{Conn: conn, Refused: giveUp}, nil
	}
	conn, events, err := zk.Connect([]string{member}, contactPatience, zk.WithDialer(dial), zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, conn.Close)
	for ctx.Err() == nil {
		select {
		case event := <-events:
			if event.State == zk.StateHasSession {
				return conn, nil
			}
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

func readRole(ctx context.Context, config Config, member string, of role) (string, error) {
	conn, err := openSession(ctx, member)
	if err != nil {
		return "", unreachable(config, err)
	}
	znode := path.Join(config.Znode, string(of))
	data, _, err := conn.Get(znode)
	switch {
	case errors.Is(err, zk.ErrNoNode):
		return "", missingZnode(conn, config, of)
	case errors.Is(err, zk.ErrNoAuth):
		return "", fmt.Errorf("ZooKeeper denies access to %s: %w", znode, ErrKerberos)
	case errors.Is(err, zk.ErrInvalidPath):
		return "", fmt.Errorf("znode %q is not a ZooKeeper path such as %s", config.Znode, DefaultZnode)
	case err != nil:
		return "", unreachable(config, err)
	}
	address, err := parseServerZnode(data)
	if err != nil {
		return "", fmt.Errorf("znode %s: %w", znode, err)
	}
	return address, nil
}

// missingZnode tells a cluster that is down from a wrong parent znode.
func missingZnode(conn *zk.Conn, config Config, of role) error {
	quorum := strings.Join(config.Quorum, ",")
	if isHBase, _, err := conn.Exists(path.Join(config.Znode, "rs")); isHBase || err != nil {
		return transientf("ZooKeeper at %s lists no HBase %s; check that HBase is running", quorum, of)
	}
	present, _, _ := conn.Children("/")
	return fmt.Errorf("ZooKeeper at %s has no HBase under %s (it holds /%s); set the znode option to the cluster's zookeeper.znode.parent",
		quorum, config.Znode, strings.Join(present, ", /"))
}

// parseServerZnode returns the host and port in a znode:
//
//	| FF | i32 n | n bytes naming the writer | PBUF | message |
//
// The messages of both roles have the server as their first field.
func parseServerZnode(data []byte) (string, error) {
	errForeign := errors.New("it does not hold the address of an HBase server")
	if len(data) >= 5 && data[0] == 0xFF {
		skip := 5 + int64(binary.BigEndian.Uint32(data[1:]))
		data = data[min(skip, int64(len(data))):]
	}
	message, ok := bytes.CutPrefix(data, []byte(protobufMagic))
	var holder pb.Master
	if !ok || proto.Unmarshal(message, &holder) != nil {
		return "", errForeign
	}
	server := holder.GetMaster()
	return net.JoinHostPort(server.GetHostName(), strconv.Itoa(int(server.GetPort()))), nil
}
