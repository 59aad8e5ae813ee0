// Package hbase is a small HBase client: tables, regions, scans, puts and bulk loads.
//
// It takes the wire protocol from gohbase and nothing above it. That library's
// routing resends calls unasked and without end, and its scanner can skip rows
// when it does. Here a call is sent once, and each operation decides for itself
// what is safe to repeat.
package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/riffle-mr/riffle/internal/retry"
)

const (
	// DefaultZnode is where HBase keeps its addresses in ZooKeeper.
	DefaultZnode = "/hbase"

	// contactPatience bounds the first contact, where silence most likely
	// means a wrong address.
	contactPatience = 10 * time.Second
	// recoveryPatience bounds the wait for a region that was served before. It
	// outlasts ZooKeeper's session timeout and the replay of a dead server's log.
	recoveryPatience = 10 * time.Minute
	// putTimeout bounds one batch of puts.
	putTimeout = 90 * time.Second
	// scanTimeout bounds one reply of a scan. A server sends a heartbeat after
	// half its own time limit, which sites often raise to ten minutes.
	scanTimeout = 6 * time.Minute
)

// A Config locates a cluster.
type Config struct {
	Quorum []string // ZooKeeper servers, as host:port
	Znode  string   // DefaultZnode if empty
	User   string   // HADOOP_USER_NAME or the login name if empty

	// Notify, if not nil, is told when the client starts a long wait.
	Notify func(line string)
	// Route, if not nil, gives the address to dial for one that a server
	// advertises. It lets a test put a proxy between the two.
	Route func(advertised string) string
}

// A Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	config      Config
	connections pool

	mu        sync.Mutex
	addresses map[role]string
}

// Connect finds the cluster's master through ZooKeeper, or says within ten
// seconds why it cannot.
func Connect(ctx context.Context, config Config) (*Client, error) {
	config.Znode = cmp.Or(config.Znode, DefaultZnode)
	config.User = cmp.Or(config.User, os.Getenv("HADOOP_USER_NAME"), loginName())
	c := &Client{config: config, connections: pool{user: config.User, route: config.Route}, addresses: map[role]string{}}
	err := c.persist(ctx, contactPatience, func(ctx context.Context) error {
		_, err := c.address(ctx, master)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func loginName() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "riffle"
}

// Close drops the client's connections.
func (c *Client) Close() { c.connections.close() }

// address returns where a role was last seen, asking ZooKeeper if need be.
func (c *Client) address(ctx context.Context, of role) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.addresses[of] == "" {
		address, err := locateRole(ctx, c.config, of)
		if err != nil {
			return "", err
		}
		c.addresses[of] = address
	}
	return c.addresses[of], nil
}

// withRole runs use with the role's address, and forgets the address if that fails.
func (c *Client) withRole(ctx context.Context, of role, use func(address string) error) error {
	address, err := c.address(ctx, of)
	if err != nil {
		return err
	}
	if err = use(address); err != nil {
		c.mu.Lock()
		delete(c.addresses, of)
		c.mu.Unlock()
	}
	return err
}

// callMaster sends one call to the active master.
func (c *Client) callMaster(ctx context.Context, method string, request, response proto.Message) error {
	return c.withRole(ctx, master, func(address string) error {
		return c.connections.send(ctx, endpoint{address, masterService}, &call{method: method, request: request, response: response})
	})
}

// persist repeats an operation that is safe to repeat, until it succeeds, fails
// for good or has used up its patience. The error is the last telling one,
// never a bare deadline.
func (c *Client) persist(ctx context.Context, patience time.Duration, attempt func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var last error
	start, notified := time.Now(), c.config.Notify == nil
	err := retry.Do(limited, patience, func() error {
		err := attempt(limited)
		if last == nil || limited.Err() == nil {
			last = err
		}
		if err != nil && !repeatable(err) {
			return retry.Permanent(err)
		}
		if err != nil && !notified && patience > contactPatience && time.Since(start) > contactPatience && limited.Err() == nil {
			c.config.Notify(fmt.Sprintf("waiting up to %v for HBase to recover: %v", patience, err))
			notified = true
		}
		return err
	})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case last == nil:
		return err
	case repeatable(last) || errors.Is(last, context.DeadlineExceeded):
		return fmt.Errorf("%w (tried for %v)", last, patience)
	}
	return last
}
