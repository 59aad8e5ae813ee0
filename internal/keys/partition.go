package keys

import (
	"context"
	"fmt"
	"math"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
)

// NewPartitioner returns the function that gives each map output key its
// reducer. The function is safe for concurrent use.
func NewPartitioner(ctx context.Context, job *jobconf.Job, keyType record.Type) (func(key []byte) int, error) {
	switch job.Partitioner {
	case "", jobconf.HashPartitioner, jobconf.KeyFieldPartitioner, jobconf.TotalOrderPartitioner:
	default:
		return nil, jobconf.UnknownClass("-partitioner", job.Partitioner,
			jobconf.HashPartitioner, jobconf.KeyFieldPartitioner, jobconf.TotalOrderPartitioner)
	}
	reducers := job.Reducers()
	switch {
	case reducers <= 1: // Hadoop does not even configure the partitioner
		return func([]byte) int { return 0 }, nil
	case job.Partitioner == jobconf.KeyFieldPartitioner:
		return newFieldPartitioner(job.Conf, keyType, reducers)
	case job.Partitioner == jobconf.TotalOrderPartitioner:
		return newRangePartitioner(ctx, job, keyType)
	}
	return func(key []byte) int { return bucket(keyType.Hash(key), reducers) }, nil
}

func bucket(hash int32, reducers int) int {
	return int(uint32(hash&math.MaxInt32) % uint32(reducers))
}

// newFieldPartitioner follows KeyFieldBasedPartitioner, which sees a key through its toString.
func newFieldPartitioner(conf jobconf.Conf, keyType record.Type, reducers int) (func([]byte) int, error) {
	options := conf.Get(jobconf.PartitionerOptions, "")
	if count := conf.Int(jobconf.PartitionFields, -1); count == 0 {
		options = ""
	} else if count > 0 {
		options = fmt.Sprintf("-k1,%d", count)
	}
	selectors, err := parseSelectors(options, hadoopSplitter(conf.Get(jobconf.KeyFieldSeparator, "\t")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", jobconf.PartitionerOptions, err)
	}
	return func(key []byte) int {
		if keyType == record.Text && utf8.Valid(key) {
			return bucket(hashFields(selectors, key), reducers)
		}
		b, _ := stringBuffers.Get().(*stringBuffer)
		defer stringBuffers.Put(b)
		b.text = keyType.AppendText(b.text[:0], key)
		b.valid = AppendJavaString(b.valid[:0], b.text)
		return bucket(hashFields(selectors, b.valid), reducers)
	}, nil
}

// A stringBuffer holds a key on its way to a Java string.
type stringBuffer struct{ text, valid []byte }

var stringBuffers = sync.Pool{New: func() any { return new(stringBuffer) }}

func hashFields(selectors []selector, key []byte) (hash int32) {
	if len(selectors) == 0 {
		return hashString(key)
	}
	for i := range selectors {
		if start, end, ok := selectors[i].locate(key); ok && start < end {
			for _, c := range key[start:end] {
				hash = 31*hash + int32(int8(c))
			}
		}
	}
	return hash
}

// hashString is Java's String.hashCode, which runs over UTF-16.
func hashString(text []byte) (hash int32) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		if r > math.MaxUint16 {
			var high rune
			high, r = utf16.EncodeRune(r)
			hash = 31*hash + high
		}
		hash = 31*hash + r
	}
	return hash
}
