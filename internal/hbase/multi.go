package hbase

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/riffle-mr/riffle/internal/protofield"
)

// A batch is a block of cells, and the mutations that they make up.
type batch struct {
	cells     []byte
	mutations []mutation
}

// A mutation is a Put or a Delete of one row: count cells in cells[start:end].
type mutation struct {
	start, end int
	count      int
	deletes    bool
}

func (b *batch) row(m mutation) []byte {
	const rowLengthAt = cellPrefix + 8 // after the lengths of key and value
	key := b.cells[m.start+rowLengthAt:]
	return key[2 : 2+binary.BigEndian.Uint16(key)]
}

// Field numbers of Client.proto. Actions and their results are coded by hand,
// because the generated types cost several allocations for each row.
const (
	regionActionAction = 3

	actionIndex    = 1
	actionMutation = 2

	mutationRow       = 1
	mutationType      = 2
	mutationCellCount = 8

	multiResponseRegion = 1

	regionResultAction    = 1
	regionResultException = 2

	actionResultException = 3
)

// multi sends consecutive mutations of a batch to their region. Unless it
// returns nil, any of them may or may not have been applied.
func (c *Client) multi(ctx context.Context, to Region, b *batch, mutations []mutation) error {
	actions := &pb.RegionAction{Region: to.specifier()}
	actions.ProtoReflect().SetUnknown(encodeActions(b, mutations))
	var response emptypb.Empty
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	err := c.callRegion(ctx, to, &call{
		method:       "Multi",
		request:      &pb.MultiRequest{RegionAction: []*pb.RegionAction{actions}},
		requestCells: b.cells[mutations[0].start:mutations[len(mutations)-1].end],
		response:     &response,
	})
	if err != nil {
		return err
	}
	return checkResults(to.Server, response.ProtoReflect().GetUnknown(), len(mutations))
}

func encodeActions(b *batch, mutations []mutation) []byte {
	encoded := make([]byte, 0, len(mutations)*(len(b.row(mutations[0]))+24))
	var action, message []byte
	for i, m := range mutations {
		kind := pb.MutationProto_PUT
		if m.deletes {
			kind = pb.MutationProto_DELETE
		}
		message = protofield.AppendBytes(message[:0], mutationRow, b.row(m))
		message = protofield.AppendInt(message, mutationType, uint64(kind))
		message = protofield.AppendInt(message, mutationCellCount, uint64(m.count))
		action = protofield.AppendBytes(protofield.AppendInt(action[:0], actionIndex, uint64(i)), actionMutation, message)
		encoded = protofield.AppendBytes(encoded, regionActionAction, action)
	}
	return encoded
}

// checkResults returns nil only if a MultiResponse acknowledges every mutation.
func checkResults(server string, response []byte, sent int) error {
	acknowledged := 0
	for regions := protofield.In(response); regions.Seek(multiResponseRegion); {
		if failure := protofield.In(regions.Bytes); failure.Seek(regionResultException) {
			return decodeException(server, failure.Bytes)
		}
		for actions := protofield.In(regions.Bytes); actions.Seek(regionResultAction); acknowledged++ {
			if failure := protofield.In(actions.Bytes); failure.Seek(actionResultException) {
				return decodeException(server, failure.Bytes)
			}
		}
	}
	if acknowledged != sent {
		return transientf("HBase server %s acknowledged %d of %d rows", server, acknowledged, sent)
	}
	return nil
}

func decodeException(server string, message []byte) error {
	var pair pb.NameBytesPair
	if err := proto.Unmarshal(message, &pair); err != nil {
		return fmt.Errorf("HBase server %s sent a malformed exception: %w", server, err)
	}
	return newException(server, pair.GetName(), string(pair.Value))
}
