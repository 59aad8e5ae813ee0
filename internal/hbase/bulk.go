package hbase

import (
	"cmp"
	"context"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/riffle-mr/riffle/internal/protofield"
)

// The calls of a bulk load are sent once, and wait for their reply as long as
// ctx allows. See Transient and ErrReplyLost.

// gohbase's messages predate bulk tokens. These are the numbers of the fields
// in HBase's Client.proto, which are sent as unknown ones.
const (
	prepareTable  = 1
	prepareRegion = 2
	cleanupRegion = 2
	loadToken     = 5
	loadCopy      = 6
)

// PrepareBulkLoad returns a token, which is the URI of a new directory in HBase's
// staging area. Any region may be asked, and the token serves them all.
func (t *Table) PrepareBulkLoad(ctx context.Context, host Region) (token string, err error) {
	var request emptypb.Empty
	if err := cmp.Or(addMessage(&request, prepareTable, t.Name.proto()), addMessage(&request, prepareRegion, host.specifier())); err != nil {
		return "", err
	}
	var response wrapperspb.StringValue
	err = t.client.callRegion(ctx, host, &call{method: "PrepareBulkLoad", request: &request, response: &response})
	return response.GetValue(), err
}

// BulkLoad offers a region one HFile for each of some families, by URI, and
// reports whether it adopted them. The server moves the files unless keep is set.
func (t *Table) BulkLoad(ctx context.Context, to Region, token string, files map[string]string, keep bool) (loaded bool, err error) {
	request := &pb.BulkLoadHFileRequest{Region: to.specifier(), AssignSeqNum: new(true)}
	for family, uri := range files {
		request.FamilyPath = append(request.FamilyPath, &pb.BulkLoadHFileRequest_FamilyPath{Family: []byte(family), Path: &uri})
	}
	request.ProtoReflect().SetUnknown(protofield.AppendInt(protofield.AppendBytes(nil, loadToken, []byte(token)), loadCopy, protowire.EncodeBool(keep)))
	var response pb.BulkLoadHFileResponse
	err = t.client.callRegion(ctx, to, &call{method: "BulkLoadHFile", request: request, response: &response})
	return response.GetLoaded(), err
}

// CleanupBulkLoad removes a token's directory.
func (t *Table) CleanupBulkLoad(ctx context.Context, host Region, token string) error {
	request := wrapperspb.String(token)
	if err := addMessage(request, cleanupRegion, host.specifier()); err != nil {
		return err
	}
	return t.client.callRegion(ctx, host, &call{method: "CleanupBulkLoad", request: request, response: new(emptypb.Empty)})
}

// addMessage gives a message a field that gohbase's generated type lacks.
func addMessage(to proto.Message, number protofield.Number, value proto.Message) error {
	encoded, err := proto.Marshal(value)
	to.ProtoReflect().SetUnknown(protofield.AppendBytes(to.ProtoReflect().GetUnknown(), number, encoded))
	return err
}
