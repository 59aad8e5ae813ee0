package hbase

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/tsuna/gohbase/pb"
)

// allRows leaves it to the size limit to end a reply.
const allRows = math.MaxInt32

// A regionScanner is one scanner on one server. After an error it is spent.
type regionScanner struct {
	client *Client
	region Region
	scan   *pb.Scan
	rows   uint32 // the most in one reply

	id       *uint64 // set while the server holds the scanner open
	sequence uint64
}

// A scanReply holds no cells if it is only the heartbeat of a slow scan.
type scanReply struct {
	cells      []byte
	midRow     bool // the last row may go on in the next reply
	regionDone bool
}

func (s *regionScanner) next(ctx context.Context) (scanReply, error) {
	request := &pb.ScanRequest{NumberOfRows: &s.rows, ClientHandlesPartials: new(true), ClientHandlesHeartbeats: new(true)}
	if s.id == nil {
		request.Region, request.Scan = s.region.specifier(), s.scan
	} else {
		// With a sequence number the server refuses to go on past a lost reply.
		request.ScannerId, request.NextCallSeq = s.id, new(s.sequence)
		s.sequence++
	}
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	var response pb.ScanResponse
	rpc := &call{method: "Scan", request: request, response: &response}
	if err := s.client.callRegion(ctx, s.region, rpc); err != nil {
		s.id = nil // its lease will run out
		return scanReply{}, err
	}

	ended := response.MoreResults != nil && !*response.MoreResults
	if response.MoreResultsInRegion == nil && !ended {
		return scanReply{}, fmt.Errorf("HBase server %s does not say where a scan ends; Riffle needs HBase 2.0 or later", s.region.Server)
	}
	reply := scanReply{cells: rpc.responseCells, regionDone: ended || !response.GetMoreResultsInRegion()}
	if flags := response.PartialFlagPerResult; len(flags) > 0 && !reply.regionDone {
		reply.midRow = flags[len(flags)-1]
	}
	if reply.regionDone {
		s.id = nil
	} else if s.id == nil {
		s.id = new(response.GetScannerId())
	}
	return reply, nil
}

// close frees a scanner that has not reached its end. It is a courtesy, since
// the server drops idle scanners by itself.
func (s *regionScanner) close(ctx context.Context) {
	if s.id == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	request := &pb.ScanRequest{ScannerId: s.id, CloseScanner: new(true)}
	_ = s.client.callRegion(ctx, s.region, &call{method: "Scan", request: request, response: &pb.ScanResponse{}})
	s.id = nil
}

// HasRow asks a region, once, whether it has a row from start up to, and without, stop.
func (t *Table) HasRow(ctx context.Context, region Region, start, stop []byte) (bool, error) {
	request := &pb.ScanRequest{
		Region:       region.specifier(),
		Scan:         &pb.Scan{StartRow: start, StopRow: stop, MaxResultSize: new(uint64(1))},
		NumberOfRows: new(uint32(1)), CloseScanner: new(true), ClientHandlesPartials: new(true),
	}
	var response pb.ScanResponse
	err := t.client.callRegion(ctx, region, &call{method: "Scan", request: request, response: &response})
	return len(response.CellsPerResult) > 0, err
}
