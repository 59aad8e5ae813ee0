package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tsuna/gohbase/pb"
)

const defaultNamespace = "default"

// A TableName is a table within a namespace.
type TableName struct {
	Namespace string
	Name      string
}

// tableNamePattern is the rule of HBase's TableName.
var tableNamePattern = regexp.MustCompile(`^(?:([\pL\pN_]+):)?([\pL\pN_][\pL\pN_.-]*)$`)

// ParseTableName reads "table" or "namespace:table".
func ParseTableName(text string) (TableName, error) {
	parts := tableNamePattern.FindStringSubmatch(text)
	if parts == nil {
		return TableName{}, fmt.Errorf("%q is not an HBase table name: write table or namespace:table, in letters, digits, _, - and dots", text)
	}
	return TableName{Namespace: cmp.Or(parts[1], defaultNamespace), Name: parts[2]}, nil
}

// String spells the name as HBase does, without the default namespace.
func (n TableName) String() string {
	if n.Namespace == defaultNamespace {
		return n.Name
	}
	return n.Namespace + ":" + n.Name
}

// proto returns the name as requests carry it.
func (n TableName) proto() *pb.TableName {
	return &pb.TableName{Namespace: []byte(n.Namespace), Qualifier: []byte(n.Name)}
}

// A Family is a column family with its settings, such as COMPRESSION.
type Family struct {
	Name       string
	Attributes map[string]string
}

// A Table is an enabled table and its descriptor. It is safe for concurrent use.
type Table struct {
	Name       TableName
	Attributes map[string]string
	Families   []Family

	client  *Client
	writers atomic.Int32 // that are open

	mu      sync.Mutex
	regions []Region // for writers; nil once found stale
}

// Open returns a table. The error wraps ErrNoTable or ErrDisabled if that is
// the cause.
func (c *Client) Open(ctx context.Context, name TableName) (*Table, error) {
	var response pb.GetTableDescriptorsResponse
	request := &pb.GetTableDescriptorsRequest{TableNames: []*pb.TableName{name.proto()}, IncludeSysTables: new(true)}
	err := c.persist(ctx, contactPatience, func(ctx context.Context) error {
		return c.callMaster(ctx, "GetTableDescriptors", request, &response)
	})
	if err != nil {
		return nil, err
	}
	if len(response.TableSchema) == 0 {
		return nil, tableError(name, ErrNoTable)
	}
	schema := response.TableSchema[0]
	t := &Table{Name: name, Attributes: attributes(schema.Attributes, schema.Configuration), client: c}
	for _, family := range schema.ColumnFamilies {
		t.Families = append(t.Families, Family{string(family.Name), attributes(family.Attributes, family.Configuration)})
	}
	if err := c.persist(ctx, recoveryPatience, t.checkEnabled); err != nil {
		return nil, err
	}
	return t, nil
}

func tableError(name TableName, state error) error {
	if errors.Is(state, ErrDisabled) {
		return fmt.Errorf("HBase table %s %w; run enable '%s' in the HBase shell", name, state, name)
	}
	return fmt.Errorf("HBase table %s %w", name, state)
}

func attributes(pairs []*pb.BytesBytesPair, configuration []*pb.NameStringPair) map[string]string {
	settings := make(map[string]string)
	for _, pair := range configuration {
		settings[pair.GetName()] = pair.GetValue()
	}
	for _, pair := range pairs {
		settings[string(pair.First)] = string(pair.Second)
	}
	return settings
}

// User returns the name under which the servers see the table's client.
func (t *Table) User() string { return t.client.config.User }

// Close closes the client that opened the table.
func (t *Table) Close() { t.client.Close() }

// Family returns a family, or an error that lists those the table has.
func (t *Table) Family(name string) (Family, error) {
	var names []string
	for _, family := range t.Families {
		if family.Name == name {
			return family, nil
		}
		names = append(names, family.Name)
	}
	return Family{}, fmt.Errorf("HBase table %s has no column family %q; it has %s", t.Name, name, strings.Join(names, ", "))
}

func (c *Client) callRegion(ctx context.Context, to Region, rpc *call) error {
	if to.Server == "" {
		return transientf("region %s is not assigned to a server", to)
	}
	return c.connections.send(ctx, endpoint{to.Server, regionService}, rpc)
}
