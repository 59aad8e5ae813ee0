package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
	libconf "github.com/colinmarc/hdfs/v2/hadoopconf"

	"github.com/riffle-mr/riffle/internal/frames"
	"github.com/riffle-mr/riffle/internal/hadoopconf"
)

const (
	defaultNamenodePort = "8020"
	hdfsConnectTimeout  = 10 * time.Second
)

// A namenode is the connection to one HDFS, with the settings for new files.
type namenode struct {
	client          *hdfs.Client
	authority, home string
	fileSettings
}

// namenodes keeps each connection for the life of the process, by the
// authority that was asked for.
var namenodes = struct {
	sync.Mutex
	open map[string]*namenode
}{open: map[string]*namenode{}}

func connectHDFS(ctx context.Context, authority string) (*namenode, error) {
	namenodes.Lock()
	defer namenodes.Unlock()
	if node, ok := namenodes.open[authority]; ok {
		return node, nil
	}
	if strings.Contains(authority, "@") {
		return nil, errors.New("an hdfs:// URI takes no user; set HADOOP_USER_NAME, or run kinit")
	}
	conf, err := hadoopconf.Hadoop()
	if err != nil {
		return nil, err
	}
	node := &namenode{authority: authority}
	if authority == "" {
		scheme, configured, _ := splitURI(conf.Get("fs.defaultFS"))
		if node.authority = configured; scheme != "hdfs" || configured == "" {
			return nil, fmt.Errorf("the hdfs: URI has no host, and fs.defaultFS in %s names no HDFS; write hdfs://HOST:PORT/PATH, or set HADOOP_CONF_DIR", conf.Dir)
		}
	}
	if err := node.connect(ctx, conf); err != nil {
		return nil, fmt.Errorf("hdfs://%s: %w", node.authority, err)
	}
	namenodes.open[authority] = node
	return node, nil
}

func (n *namenode) connect(ctx context.Context, conf hadoopconf.Conf) error {
	options, err := clientOptions(conf, n.authority)
	if err != nil {
		return err
	}
	// A lone address that does not answer is likely a mistake, and several are likely failing over.
	var patience time.Duration
	if len(options.Addresses) > 1 {
		patience = hdfsConnectTimeout
	}
	var defaults hdfs.ServerDefaults
	err = persist(ctx, patience, func() (err error) {
		if n.client, err = hdfs.NewClient(options); err != nil {
			return err
		}
		// This finds the active namenode, and fills a cache that the library does not lock.
		if defaults, err = n.client.ServerDefaults(); err != nil {
			_ = n.client.Close()
		}
		return err
	})
	if err != nil {
		return connectFailure(ctx, err, conf)
	}
	n.home = path.Join(cmp.Or(conf.Get("dfs.user.home.dir.prefix"), "/user"), n.client.User())
	n.fileSettings, err = readFileSettings(conf, defaults)
	return err
}

func connectFailure(ctx context.Context, err error, conf hadoopconf.Conf) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	advice := "check the address, and that HADOOP_CONF_DIR holds this cluster's configuration"
	switch err = withoutStackTrace(err); {
	case strings.Contains(err.Error(), "unexpected sequence number"): // How the library reports a refused login.
		advice = "if this HDFS needs Kerberos, set HADOOP_CONF_DIR to its configuration, and run kinit"
	case strings.Contains(err.Error(), "SASL"):
		advice = "renew your ticket with kinit, and check dfs.namenode.kerberos.principal in " + conf.Dir
	}
	return fmt.Errorf("%w; %s", err, advice)
}

func clientOptions(conf hadoopconf.Conf, authority string) (hdfs.ClientOptions, error) {
	// The library reads these itself, but neither trims nor expands them.
	known := libconf.HadoopConf{}
	for _, name := range []string{
		"dfs.client.use.datanode.hostname", "hadoop.security.authentication", "dfs.namenode.kerberos.principal",
		"dfs.data.transfer.protection", "dfs.encrypt.data.transfer",
	} {
		known[name] = strings.Join(conf.List(name), ",")
	}
	options := hdfs.ClientOptionsFromConf(known)
	options.Addresses = namenodeAddresses(conf, authority)
	timeout := time.Duration(conf.Int("dfs.client.socket-timeout", 60_000)) * time.Millisecond
	dial := dialWithin(timeout)
	options.DatanodeDialFunc = dial
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &frames.Conn{Conn: conn}, nil
	}
	if options.KerberosClient != nil {
		err := authenticate(&options)
		return options, err
	}
	// A task on a cluster may run under the node manager's account.
	if options.User = cmp.Or(os.Getenv("HADOOP_USER_NAME"), os.Getenv("mapreduce_job_user_name")); options.User == "" {
		account, err := user.Current()
		if err != nil {
			return options, fmt.Errorf("%w; set HADOOP_USER_NAME", err)
		}
		options.User = account.Username
	}
	return options, nil
}

// namenodeAddresses resolves a name service, or takes the authority for a host.
func namenodeAddresses(conf hadoopconf.Conf, authority string) []string {
	var addresses []string
	for _, id := range conf.List("dfs.ha.namenodes." + authority) {
		if address := conf.Get("dfs.namenode.rpc-address." + authority + "." + id); address != "" {
			addresses = append(addresses, address)
		}
	}
	if addresses == nil {
		addresses = []string{cmp.Or(conf.Get("dfs.namenode.rpc-address."+authority), authority)}
	}
	for i, address := range addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			addresses[i] = address + ":" + defaultNamenodePort
		}
	}
	return addresses
}

func dialWithin(timeout time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: hdfsConnectTimeout}).DialContext(ctx, network, address)
		if err != nil {
			// Not wrapped: a firewall's EACCES must not pass for the namenode's answer.
			return nil, errors.New(err.Error())
		}
		return guardedConn{conn, timeout}, nil
	}
}

// A guardedConn fails a read or a write that makes no progress for the timeout,
// however long the whole transfer takes. Zero is no limit, as on Hadoop.
type guardedConn struct {
	net.Conn
	timeout time.Duration
}

func (c guardedConn) deadline() time.Time {
	if c.timeout <= 0 {
		return time.Time{}
	}
	return time.Now().Add(c.timeout)
}

func (c guardedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(c.deadline()) // It fails only where the read does.
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) {
		// The library would take this for the end of a block, and ask again for ever.
		err = fmt.Errorf("%s closed the connection", c.RemoteAddr())
	}
	return n, err
}

func (c guardedConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(c.deadline())
	return c.Conn.Write(p)
}
