package hfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/riffle-mr/riffle/internal/protofield"
)

// These belong to the file format.
const (
	trailerSize   = 4096
	trailerMagic  = `TRABLK"$`
	protobufMagic = "PBUF"
	majorVersion  = 3
	minorVersion  = 3
	comparator    = "org.apache.hadoop.hbase.KeyValue$KVComparator"

	comparatorField    = 11
	encryptionKeyField = 13
)

// The keys of the file info that this package reads or writes.
const (
	infoLastKey        = "hfile.LASTKEY"
	infoAverageKey     = "hfile.AVG_KEY_LEN"
	infoAverageValue   = "hfile.AVG_VALUE_LEN"
	infoCreated        = "hfile.CREATE_TIME_TS"
	infoMaxTagsLength  = "hfile.MAX_TAGS_LEN"
	infoTagsCompressed = "hfile.TAGS_COMPRESSED"
	infoCellVersion    = "KEY_VALUE_VERSION"
	infoBloomType      = "BLOOM_FILTER_TYPE"
	infoLastBloomKey   = "LAST_BLOOM_KEY"
	infoTimeRange      = "TIMERANGE"
	infoEarliestPut    = "EARLIEST_PUT_TS"
	infoFamilyDeletes  = "DELETE_FAMILY_COUNT"
	infoBulkLoadTime   = "BULKLOAD_TIMESTAMP"
	infoEncoding       = "DATA_BLOCK_ENCODING"
)

// A trailer is HBase's FileTrailerProto.
type trailer struct {
	fileInfoOffset, rootOffset  uint64
	indexSize, plainSize        uint64
	rootEntries, metaBlocks     uint64
	cells, indexLevels          uint64
	firstBlock, lastBlock, code uint64
}

// numbers returns the integer fields by their numbers in the message.
func (t *trailer) numbers() map[protofield.Number]*uint64 {
	return map[protofield.Number]*uint64{
		1: &t.fileInfoOffset, 2: &t.rootOffset, 3: &t.indexSize, 4: &t.plainSize,
		5: &t.rootEntries, 6: &t.metaBlocks, 7: &t.cells, 8: &t.indexLevels,
		9: &t.firstBlock, 10: &t.lastBlock, 12: &t.code,
	}
}

func (t *trailer) append(dst []byte) []byte {
	var message []byte
	numbers := t.numbers()
	for _, field := range slices.Sorted(maps.Keys(numbers)) {
		message = protofield.AppendInt(message, field, *numbers[field])
	}
	message = protofield.AppendBytes(message, comparatorField, []byte(comparator))

	fixed := make([]byte, trailerSize)
	copy(fixed, protowire.AppendBytes([]byte(trailerMagic), message))
	binary.BigEndian.PutUint32(fixed[trailerSize-4:], minorVersion<<24|majorVersion)
	return append(dst, fixed...)
}

var errNoTrailer = corruptf("it does not end in an HFile's trailer: it is cut off, or not an HFile")

func decodeTrailer(data []byte) (trailer, error) {
	if !bytes.HasPrefix(data, []byte(trailerMagic)) {
		if bytes.Contains(data, []byte(trailerMagic)) && data[trailerSize-1] == 2 {
			return trailer{}, errors.New("HFile version 2 is not supported, only version 3")
		}
		return trailer{}, errNoTrailer
	}
	if version := binary.BigEndian.Uint32(data[trailerSize-4:]) & 0xffffff; version != majorVersion {
		return trailer{}, corruptf("the trailer gives version %d, not %d", version, majorVersion)
	}
	message, n := protowire.ConsumeBytes(data[len(trailerMagic):])
	if n < 0 {
		return trailer{}, errNoTrailer
	}
	var t trailer
	numbers, fields := t.numbers(), protofield.In(message)
	for fields.Next() {
		if fields.Number == encryptionKeyField {
			return trailer{}, errors.New("the file is encrypted, which is not supported")
		}
		if target := numbers[fields.Number]; target != nil {
			*target = fields.Int
		}
	}
	err := damageIn(fields)
	if err == nil && (t.indexLevels == 0 || t.indexLevels > maxIndexLevels) {
		err = corruptf("the trailer gives %d index levels", t.indexLevels)
	}
	return t, err
}

func appendFileInfo(dst []byte, info map[string][]byte) []byte {
	var message []byte
	for _, key := range slices.Sorted(maps.Keys(info)) {
		pair := protofield.AppendBytes(protofield.AppendBytes(nil, 1, []byte(key)), 2, info[key])
		message = protofield.AppendBytes(message, 1, pair)
	}
	return protowire.AppendBytes(append(dst, protobufMagic...), message)
}

func decodeFileInfo(payload []byte) (map[string][]byte, error) {
	delimited, ok := bytes.CutPrefix(payload, []byte(protobufMagic))
	message, n := protowire.ConsumeBytes(delimited)
	if !ok || n < 0 {
		return nil, corruptf("the file info is not a protocol buffer")
	}
	info, pairs := make(map[string][]byte), protofield.In(message)
	for pairs.Next() {
		parts, fields := make(map[protofield.Number][]byte), protofield.In(pairs.Bytes)
		for fields.Next() {
			parts[fields.Number] = fields.Bytes
		}
		if err := damageIn(fields); err != nil {
			return nil, err
		}
		info[string(parts[1])] = bytes.Clone(parts[2])
	}
	return info, damageIn(pairs)
}

// decodeTimeRange reads two bare integers or, as HBase 2 writes it, a protocol
// buffer. A file that gives no range may hold any time.
func decodeTimeRange(data []byte) (oldest, newest int64, err error) {
	message, isMessage := bytes.CutPrefix(data, []byte(protobufMagic))
	if !isMessage && len(data) == 16 {
		return int64(binary.BigEndian.Uint64(data)), int64(binary.BigEndian.Uint64(data[8:])), nil
	}
	bounds, fields := map[protofield.Number]int64{2: math.MaxInt64}, protofield.In(message)
	for fields.Next() {
		bounds[fields.Number] = int64(fields.Int)
	}
	return bounds[1], bounds[2], damageIn(fields)
}

// damageIn returns what stopped a cursor early.
func damageIn(fields protofield.Cursor) error {
	if fields.Err != nil {
		return corruptf("%v", fields.Err)
	}
	return nil
}
