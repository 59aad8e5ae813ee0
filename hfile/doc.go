// Package hfile writes and reads HFiles, the files in which HBase stores the
// cells of one column family, in format version 3.
//
// A [Writer] takes cells in the order of [Compare] and makes a file that a
// region server can adopt in a bulk load. A [Reader] opens a file that this
// package or HBase wrote; its [Scanner] walks the cells from any row, and
// [Reader.Verify] checks the whole file. Neither side allocates per cell. A
// Reader is safe for concurrent use; a Writer and a Scanner are not.
//
// # The file
//
// Integers are big-endian. A vint is Hadoop's variable-length integer.
//
//	+--------------------------------------------+
//	| data blocks                       DATABLK* |  scanned section: the three
//	| leaf index blocks                 IDXLEAF2 |  kinds are interleaved, so that
//	| bloom filter chunks               BLMFBLK2 |  a writer holds little memory
//	+--------------------------------------------+
//	| intermediate index blocks         IDXINTE2 |
//	+--------------------------------------------+
//	| root of the data index            IDXROOT2 |  read when the file is opened
//	| index of meta blocks (empty)      IDXROOT2 |
//	| file info                         FILEINF2 |
//	| index of the bloom chunks         BLMFMET2 |
//	+--------------------------------------------+
//	| trailer, 4096 bytes               TRABLK"$ |
//	+--------------------------------------------+
//
// Everything before the trailer is a block: a 33-byte header, the payload,
// compressed with the file's codec, and a CRC32C of every 16 KiB of both.
//
//	| magic | size after | plain size | previous block | checksum | bytes per | size before |
//	|       | the header | of payload | of this kind   | type     | checksum  | checksums   |
//	|   8   |     4      |     4      |       8        |    1     |     4     |      4      |
//
// A data block's payload is a run of cells.
//
//	cell: | key length | value length | key | value |
//	      |     4      |      4       |
//	key:  | row length | row | family length | family | qualifier | timestamp | type |
//	      |     2      |     |       1       |        |           |     8     |  1   |
//
// The value "7" in row "ox", column f:q, at time 1 is
//
//	00000010 00000001 0002 6f78 01 66 71 0000000000000001 04 37
//
// The file info can add two suffixes to every cell: tags, after a two-byte
// length, and a vint sequence number. HBase can also store each key as its
// difference from the one before (DATA_BLOCK_ENCODING). This package reads all
// of those, and writes tags.
//
// The index is a tree with one entry for each data block. An entry gives the
// offset and size of a block, and a key that is no greater than any in that
// block and greater than all before it.
//
//	root:  | offset | size | key length | key | ...
//	       |   8    |  4   |    vint    |
//	other: | count | count+1 positions | offset | size | key | ...
//	       |   4   |      4 each       |   8    |  4   |
//
// The file info and the trailer are protocol buffers. The trailer says where
// the root is, how many levels the index has and which codec is used.
package hfile
