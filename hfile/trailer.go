package hfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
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
func (t *trailer) numbers() map[protowire.Number]*uint64 {
	return map[protowire.Number]*uint64{
		1: &t.fileInfoOffset, 2: &t.rootOffset, 3: &t.indexSize, 4: &t.plainSize,
		5: &t.rootEntries, 6: &t.metaBlocks, 7: &t.cells, 8: &t.indexLevels,
		9: &t.firstBlock, 10: &t.lastBlock, 12: &t.code,
	}
}

func (t *trailer) append(dst []byte) []byte {
	var message []byte
	numbers := t.numbers()
	for _, field := range slices.Sorted(maps.Keys(numbers)) {
		message = protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), *numbers[field])
	}
	message = appendBytesField(message, comparatorField, []byte(comparator))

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
	numbers := t.numbers()
	err := eachField(message, func(field protowire.Number, number uint64, _ []byte) error {
		if field == encryptionKeyField {
			return errors.New("the file is encrypted, which is not supported")
		}
		if target := numbers[field]; target != nil {
			*target = number
		}
		return nil
	})
	if err == nil && (t.indexLevels == 0 || t.indexLevels > maxIndexLevels) {
		err = corruptf("the trailer gives %d index levels", t.indexLevels)
	}
	return t, err
}

func appendFileInfo(dst []byte, info map[string][]byte) []byte {
	var message []byte
	for _, key := range slices.Sorted(maps.Keys(info)) {
		pair := appendBytesField(appendBytesField(nil, 1, []byte(key)), 2, info[key])
		message = appendBytesField(message, 1, pair)
	}
	return protowire.AppendBytes(append(dst, protobufMagic...), message)
}

func decodeFileInfo(payload []byte) (map[string][]byte, error) {
	delimited, ok := bytes.CutPrefix(payload, []byte(protobufMagic))
	message, n := protowire.ConsumeBytes(delimited)
	if !ok || n < 0 {
		return nil, corruptf("the file info is not a protocol buffer")
	}
	info := make(map[string][]byte)
	return info, eachField(message, func(_ protowire.Number, _ uint64, pair []byte) error {
		parts := make(map[protowire.Number][]byte)
		err := eachField(pair, func(field protowire.Number, _ uint64, data []byte) error {
			parts[field] = data
			return nil
		})
		info[string(parts[1])] = bytes.Clone(parts[2])
		return err
	})
}

// decodeTimeRange reads two bare integers or, as HBase 2 writes it, a protocol
// buffer. A file that gives no range may hold any time.
func decodeTimeRange(data []byte) (oldest, newest int64, err error) {
	message, isMessage := bytes.CutPrefix(data, []byte(protobufMagic))
	if !isMessage && len(data) == 16 {
		return int64(binary.BigEndian.Uint64(data)), int64(binary.BigEndian.Uint64(data[8:])), nil
	}
	bounds := map[protowire.Number]int64{2: math.MaxInt64}
	err = eachField(message, func(field protowire.Number, number uint64, _ []byte) error {
		bounds[field] = int64(number)
		return nil
	})
	return bounds[1], bounds[2], err
}

func appendBytesField(dst []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, field, protowire.BytesType), value)
}

// eachField visits the fields of a protocol buffer, with the value of an
// integer or of a byte string.
func eachField(message []byte, visit func(field protowire.Number, number uint64, data []byte) error) error {
	for len(message) > 0 {
		field, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return corruptf("%v", protowire.ParseError(size))
		}
		_, _, tagSize := protowire.ConsumeTag(message)
		var number uint64
		var data []byte
		switch kind {
		case protowire.VarintType:
			number, _ = protowire.ConsumeVarint(message[tagSize:])
		case protowire.BytesType:
			data, _ = protowire.ConsumeBytes(message[tagSize:])
		}
		if err := visit(field, number, data); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}
