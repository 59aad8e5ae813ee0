package hbase

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
)

// A role is a duty of one server, named by the znode that holds its address.
type role string

const (
	master     role = "master"
	metaServer role = "meta-region-server"
)

// zookeeperTimeout leaves time to try another member of the quorum when one
// accepts the connection and then stays silent.
const zookeeperTimeout = 4 * time.Second

// protobufMagic precedes the messages that HBase stores in znodes and cells.
const protobufMagic = "PBUF"

// locateRole asks ZooKeeper which server has a role.
func locateRole(ctx context.Context, config Config, of role) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, zookeeperTimeout)
	defer cancel()
	type answer struct {
		address string
		err     error
	}
	// The library takes no context, and may sit in a connection attempt.
	answered := make(chan answer, 1)
	go func() {
		address, err := readRole(ctx, config, of)
		answered <- answer{address, err}
	}()
	select {
	case a := <-answered:
		return a.address, a.err
	case <-ctx.Done():
		return "", unreachable(config, errors.New("no answer"))
	}
}

func unreachable(config Config, cause error) error {
	return transientf("cannot reach ZooKeeper at %s: %w; check the host and port, and that it is running",
		strings.Join(config.Quorum, ","), cause)
}

func readRole(ctx context.Context, config Config, of role) (string, error) {
	conn, _, err := zk.Connect(resolvable(ctx, config.Quorum), zookeeperTimeout, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return "", unreachable(config, err)
	}
	context.AfterFunc(ctx, conn.Close)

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

// resolvable drops the members of a quorum whose names do not resolve, since
// the library refuses the whole list for one of them. If that leaves none it
// keeps all, for the library to report.
func resolvable(ctx context.Context, quorum []string) []string {
	var known []string
	for _, member := range quorum {
		host, _, _ := net.SplitHostPort(member)
		if _, err := net.DefaultResolver.LookupHost(ctx, host); err == nil {
			known = append(known, member)
		}
	}
	if known == nil {
		return quorum
	}
	return known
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
