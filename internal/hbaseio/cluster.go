package hbaseio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

const defaultZooKeeperPort = "2181"

// locateCluster takes ZooKeeper's address from the URL, or else from hbase-site.xml.
func locateCluster(raw *sidecar.URL) (hbase.Config, error) {
	config := hbase.Config{
		Znode: raw.Get("znode"),
		// A task on a cluster may run under the account of the node manager.
		User: cmp.Or(raw.User, os.Getenv("HADOOP_USER_NAME"), os.Getenv("mapreduce_job_user_name")),
	}
	quorum, port := cmp.Or(raw.Host, raw.Get("quorum")), defaultZooKeeperPort
	if quorum == "" {
		site, err := hadoopconf.HBase()
		if err != nil {
			return config, err
		}
		if strings.EqualFold(site.Get("hbase.security.authentication"), "kerberos") {
			return config, fmt.Errorf("hbase-site.xml: %w", hbase.ErrKerberos)
		}
		if quorum = site.Get("hbase.zookeeper.quorum"); quorum == "" {
			return config, errors.New("the URL names no ZooKeeper, and no hbase-site.xml sets hbase.zookeeper.quorum: write hbase://HOST:PORT/TABLE, or set HBASE_CONF_DIR")
		}
		port = cmp.Or(site.Get("hbase.zookeeper.property.clientPort"), port)
		config.Znode = cmp.Or(config.Znode, site.Get("zookeeper.znode.parent"))
	}
	config.Quorum = parseQuorum(quorum, port)
	config.Znode = cmp.Or(config.Znode, hbase.DefaultZnode)
	return config, nil
}

func parseQuorum(list, defaultPort string) []string {
	var quorum []string
	for _, member := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r <= ' ' }) {
		if _, _, err := net.SplitHostPort(member); err != nil {
			member = net.JoinHostPort(strings.Trim(member, "[]"), defaultPort)
		}
		quorum = append(quorum, member)
	}
	return quorum
}

// Open connects to the table, which the caller must close. It refuses a family
// that the URL names and the table lacks, unless create=true is to add it. The
// error for a missing table wraps hbase.ErrNoTable.
func (u *URL) Open(ctx context.Context) (*hbase.Table, error) {
	return u.withClient(ctx, func(client *hbase.Client) (*hbase.Table, error) {
		table, err := client.Open(ctx, u.Table)
		if err != nil || u.Create {
			return table, err
		}
		return u.provideFamilies(ctx, table, u.Families())
	})
}

// Prepare is Open for the moment of writing, when the families of the data are
// known. With create=true it makes a missing table, cut at the split keys, and
// adds missing families.
func (u *URL) Prepare(ctx context.Context, families []string, splits [][]byte) (*hbase.Table, error) {
	families = slices.Compact(slices.Sorted(slices.Values(slices.Concat(families, u.Families()))))
	return u.withClient(ctx, func(client *hbase.Client) (*hbase.Table, error) {
		table, err := client.Open(ctx, u.Table)
		if u.Create && errors.Is(err, hbase.ErrNoTable) {
			if len(families) == 0 {
				return nil, fmt.Errorf("cannot create HBase table %s from no cells: name its families in the option columns", u.Table)
			}
			table, err = client.Create(ctx, u.Table, families, splits)
		}
		if err != nil {
			return nil, err
		}
		return u.provideFamilies(ctx, table, families)
	})
}

// withClient hands a new client to open, and closes it unless a table has it.
func (u *URL) withClient(ctx context.Context, open func(*hbase.Client) (*hbase.Table, error)) (*hbase.Table, error) {
	client, err := hbase.Connect(ctx, u.Cluster)
	if err != nil {
		return nil, err
	}
	table, err := open(client)
	if err == nil {
		return table, nil
	}
	client.Close()
	if errors.Is(err, hbase.ErrNoTable) && u.writing && !u.Create {
		return nil, fmt.Errorf("%w; check the name, or add create=true to make it", err)
	}
	return nil, err
}

func (u *URL) provideFamilies(ctx context.Context, table *hbase.Table, families []string) (*hbase.Table, error) {
	for _, family := range families {
		_, err := table.Family(family)
		if err != nil && u.Create {
			table, err = table.AddFamily(ctx, family)
		}
		if err != nil {
			return nil, err
		}
	}
	return table, nil
}
