package hbase

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
)

// procedurePoll is short, and steady, because a job waits for its new table.
const procedurePoll = 50 * time.Millisecond

// Create makes a table, and its namespace if that is missing, and waits until
// the table serves. Families get HBase's default settings. The split keys may
// come in any order. If another client has made the table first, Create opens
// that one.
func (c *Client) Create(ctx context.Context, name TableName, families []string, splits [][]byte) (*Table, error) {
	request := &pb.CreateTableRequest{TableSchema: &pb.TableSchema{TableName: name.proto()}, SplitKeys: orderedSplits(splits)}
	for _, family := range families {
		request.TableSchema.ColumnFamilies = append(request.TableSchema.ColumnFamilies, newFamily(family))
	}
	err := c.runProcedure(ctx, "CreateTable", request)
	if isException(err, "NamespaceNotFoundException") {
		namespace := &pb.CreateNamespaceRequest{NamespaceDescriptor: &pb.NamespaceDescriptor{Name: []byte(name.Namespace)}}
		if err = c.runProcedure(ctx, "CreateNamespace", namespace); err == nil || isException(err, "NamespaceExistException") {
			err = c.runProcedure(ctx, "CreateTable", request)
		}
	}
	if err != nil && !isException(err, "TableExistsException") {
		return nil, fmt.Errorf("cannot create HBase table %s: %w", name, err)
	}
	return c.Open(ctx, name)
}

// AddFamily adds a family with HBase's default settings, unless another client
// has just done so, and returns the table as it is then.
func (t *Table) AddFamily(ctx context.Context, family string) (*Table, error) {
	err := t.client.runProcedure(ctx, "AddColumn", &pb.AddColumnRequest{TableName: t.Name.proto(), ColumnFamilies: newFamily(family)})
	if err != nil && !isException(err, "InvalidFamilyOperationException") {
		return nil, fmt.Errorf("cannot add column family %q to HBase table %s: %w", family, t.Name, err)
	}
	return t.client.Open(ctx, t.Name)
}

func orderedSplits(splits [][]byte) [][]byte {
	splits = slices.DeleteFunc(slices.Clone(splits), func(key []byte) bool { return len(key) == 0 })
	slices.SortFunc(splits, bytes.Compare)
	return slices.CompactFunc(splits, bytes.Equal)
}

// newFamily spells out the defaults that the HBase shell would store.
func newFamily(name string) *pb.ColumnFamilySchema {
	family := &pb.ColumnFamilySchema{Name: []byte(name)}
	for _, setting := range [][2]string{{"VERSIONS", "1"}, {"BLOOMFILTER", "ROW"}, {"COMPRESSION", "NONE"}, {"BLOCKSIZE", "65536"}} {
		family.Attributes = append(family.Attributes, &pb.BytesBytesPair{First: []byte(setting[0]), Second: []byte(setting[1])})
	}
	return family
}

// runProcedure starts a procedure on the master and waits for its end.
func (c *Client) runProcedure(ctx context.Context, method string, request proto.Message) error {
	// Every such reply has the procedure's id as its first field.
	var started pb.CreateTableResponse
	err := c.persist(ctx, recoveryPatience, func(ctx context.Context) error {
		return c.callMaster(ctx, method, request, &started)
	})
	if err != nil {
		return err
	}
	return c.persist(ctx, recoveryPatience, func(ctx context.Context) error {
		for {
			var result pb.GetProcedureResultResponse
			if err := c.callMaster(ctx, "getProcedureResult", &pb.GetProcedureResultRequest{ProcId: new(started.GetProcId())}, &result); err != nil {
				return err
			}
			if cause := result.GetException().GetGenericException(); cause != nil {
				return newException(string(master), cause.GetClassName(), cause.GetMessage())
			}
			if result.GetState() != pb.GetProcedureResultResponse_RUNNING {
				return nil
			}
			time.Sleep(procedurePoll)
		}
	})
}
