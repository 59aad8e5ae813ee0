package hbase

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
)

func marshal(t testing.TB, message proto.Message) []byte {
	encoded, err := proto.Marshal(message)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestCheckResults(t *testing.T) {
	const class = "org.apache.hadoop.hbase.RegionTooBusyException"
	busy := &pb.NameBytesPair{Name: new(class), Value: []byte(class + ": Over memstore limit\n\tat org.apache")}
	done := &pb.ResultOrException{Index: new(uint32(0)), Result: &pb.Result{}}
	for want, result := range map[string]*pb.RegionActionResult{
		"<nil>":                    {ResultOrException: []*pb.ResultOrException{done, done}},
		"acknowledged 1 of 2 rows": {ResultOrException: []*pb.ResultOrException{done}},
		"RegionTooBusyException: Over memstore limit": {ResultOrException: []*pb.ResultOrException{done, {Exception: busy}}},
		"Over memstore limit":                         {Exception: busy},
	} {
		err := checkResults("server", marshal(t, &pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{result}}), 2)
		if !strings.HasSuffix(fmt.Sprint(err), want) || err != nil && !Transient(err) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestResultsCostNoAllocation(t *testing.T) {
	results := slices.Repeat([]*pb.ResultOrException{{Result: &pb.Result{}}}, 100)
	response := marshal(t, &pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{{ResultOrException: results}}})
	var err error
	if n := testing.AllocsPerRun(1, func() { err = checkResults("server", response, len(results)) }); n > 0 || err != nil {
		t.Errorf("got %v allocations and %v", n, err)
	}
}

func FuzzCheckResults(f *testing.F) {
	f.Add(marshal(f, &pb.MultiResponse{RegionActionResult: []*pb.RegionActionResult{{ResultOrException: []*pb.ResultOrException{{}}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var response pb.MultiResponse
		if checkResults("server", data, 1) != nil || proto.Unmarshal(data, &response) != nil {
			return
		}
		acknowledged := 0
		for _, result := range response.RegionActionResult {
			acknowledged += len(result.ResultOrException)
		}
		if acknowledged != 1 {
			t.Errorf("accepted a response that acknowledges %d rows", acknowledged)
		}
	})
}

func FuzzParseServerZnode(f *testing.F) {
	server := marshal(f, &pb.Master{Master: &pb.ServerName{HostName: new("master"), Port: new(uint32(16000))}})
	f.Add(append([]byte("\xff\x00\x00\x00\x02idPBUF"), server...))
	f.Add([]byte("\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := parseServerZnode(data); err == nil && !bytes.Contains(data, []byte(protobufMagic)) {
			t.Error("accepted a znode with no message")
		}
	})
}

func FuzzPrintable(f *testing.F) {
	f.Add([]byte("a\\x41\x00\xff\\"))
	f.Fuzz(func(t *testing.T, key []byte) {
		if got := ParsePrintable(Printable(key)); !bytes.Equal(got, key) {
			t.Errorf("got %q back", got)
		}
		if len(ParsePrintable(string(key))) > len(key) {
			t.Error("parsing made the text longer")
		}
	})
}

func TestFindRegion(t *testing.T) {
	regions := []Region{{Stop: []byte("b")}, {Start: []byte("b"), Stop: []byte("b\x00")}, {Start: []byte("b\x00")}}
	for row, want := range map[string]int{"": 0, "a\xff": 0, "b": 1, "b\x00": 2, "\xff": 2} {
		if got := FindRegion(regions, []byte(row)); got != want || !regions[got].Contains([]byte(row)) {
			t.Errorf("row %q is in region %d, want %d", row, got, want)
		}
	}
}
