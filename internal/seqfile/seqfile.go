// Package seqfile reads and writes Hadoop's SequenceFiles, version 6.
//
// Fixed-width numbers are big-endian, and a string is a vint length and bytes.
//
//	header: | "SEQ" 06 | key class | value class | compressed | in blocks | codec class |
//	        | int32 count | that many pairs of strings | 16-byte marker |
//	sync:   | ff ff ff ff | marker |
//	record: | int32 length of key and value | int32 length of key | key | value |
//	block:  | sync | vint count | key lengths | keys | value lengths | values |
//
// The codec class is there only if the file is compressed. After the header come
// blocks, or records with a sync now and then. Keys and values are serialised
// Writables; record compression compresses each value by itself. Each of a
// block's four sections is a vint length and compressed bytes, and the lengths
// inside are vints. The Text pair ("ox", "7") is the record
// 00 00 00 05  00 00 00 03  02 6f 78  01 37.
package seqfile

import (
	"errors"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/record"
)

// SyncInterval is the usual distance between syncs, and so the smallest useful split.
const SyncInterval = 100 << 10

const (
	magic      = "SEQ\x06"
	syncEscape = "\xff\xff\xff\xff"
	markerSize = 16

	// maxLength bounds a record, and a section of a block.
	maxLength = 1 << 30
)

// A Header says what a file holds and how.
type Header struct {
	Types  record.Types
	Codec  *codec.Codec // nil if nothing is compressed
	Blocks bool         // whether Codec compresses blocks of records rather than each value
}

// ErrCorrupt reports bytes that no writer of SequenceFiles would produce.
var ErrCorrupt = errors.New("the SequenceFile is corrupt")
