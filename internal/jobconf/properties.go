package jobconf

import (
	"maps"
	"math"
	"slices"
)

// Properties of the job as a whole.
const (
	DefaultFS            = "fs.defaultFS"
	LocalBlockSize       = "fs.local.block.size"
	JobName              = "mapreduce.job.name"
	Maps                 = "mapreduce.job.maps"
	Reduces              = "mapreduce.job.reduces"
	MaxCounters          = "mapreduce.job.counters.max"
	TaskTimeout          = "mapreduce.task.timeout"
	MapMaxAttempts       = "mapreduce.map.maxattempts"
	ReduceMaxAttempts    = "mapreduce.reduce.maxattempts"
	MapFailurePercent    = "mapreduce.map.failures.maxpercent"
	ReduceFailurePercent = "mapreduce.reduce.failures.maxpercent"
	MapEnv               = "mapreduce.map.env"
	ReduceEnv            = "mapreduce.reduce.env"
	ChildEnv             = "mapred.child.env"
)

// WholeFiles is a value of [SplitMinSize] that no file reaches.
const WholeFiles = "4611686018427387903"

// Properties of the input.
const (
	InputDir          = "mapreduce.input.fileinputformat.inputdir"
	SplitMinSize      = "mapreduce.input.fileinputformat.split.minsize"
	SplitMaxSize      = "mapreduce.input.fileinputformat.split.maxsize"
	InputRecursive    = "mapreduce.input.fileinputformat.input.dir.recursive"
	IgnoreSubdirs     = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs"
	LinesPerMap       = "mapreduce.input.lineinputformat.linespermap"
	MaxLineLength     = "mapreduce.input.linerecordreader.line.maxlength"
	KeyValueSeparator = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
	RecordDelimiter   = "textinputformat.record.delimiter"
)

// Properties of a task's pipes.
const (
	MapInput              = "stream.map.input"
	MapOutput             = "stream.map.output"
	ReduceInput           = "stream.reduce.input"
	ReduceOutput          = "stream.reduce.output"
	MapInputSeparator     = "stream.map.input.field.separator"
	MapOutputSeparator    = "stream.map.output.field.separator"
	ReduceInputSeparator  = "stream.reduce.input.field.separator"
	ReduceOutputSeparator = "stream.reduce.output.field.separator"
	MapKeyFields          = "stream.num.map.output.key.fields"
	ReduceKeyFields       = "stream.num.reduce.output.key.fields"
	IgnoreKey             = "stream.map.input.ignoreKey"
	NonZeroExitIsFailure  = "stream.non.zero.exit.is.failure"
	ForgiveUnreadInput    = "stream.minRecWrittenToEnableSkip_"
	ReporterPrefix        = "stream.stderr.reporter.prefix"
)

// Properties of the shuffle.
const (
	Comparator         = "mapreduce.job.output.key.comparator.class"
	GroupComparator    = "mapreduce.job.output.group.comparator.class"
	ComparatorOptions  = "mapreduce.partition.keycomparator.options"
	PartitionerOptions = "mapreduce.partition.keypartitioner.options"
	PartitionFields    = "num.key.fields.for.partition"
	KeyFieldSeparator  = "mapreduce.map.output.key.field.separator"
	PartitionFile      = "mapreduce.totalorderpartitioner.path"
	NaturalOrder       = "mapreduce.totalorderpartitioner.naturalorder"
	MapKeyClass        = "mapreduce.map.output.key.class"
	MapValueClass      = "mapreduce.map.output.value.class"
)

// Properties of the built-in field selection.
const (
	SelectionSeparator = "mapreduce.fieldsel.data.field.separator"
	MapSelection       = "mapreduce.fieldsel.map.output.key.value.fields.spec"
	ReduceSelection    = "mapreduce.fieldsel.reduce.output.key.value.fields.spec"
)

// Properties of the output.
const (
	OutputDir        = "mapreduce.output.fileoutputformat.outputdir"
	OutputKeyClass   = "mapreduce.job.output.key.class"
	OutputValueClass = "mapreduce.job.output.value.class"
	OutputSeparator  = "mapreduce.output.textoutputformat.separator"
	CompressOutput   = "mapreduce.output.fileoutputformat.compress"
	OutputCodec      = "mapreduce.output.fileoutputformat.compress.codec"
	CompressionType  = "mapreduce.output.fileoutputformat.compress.type"
	MarkSuccess      = "mapreduce.fileoutputcommitter.marksuccessfuljobs"
	CommitAlgorithm  = "mapreduce.fileoutputcommitter.algorithm.version"
)

// Properties that an engine sets for each attempt.
const (
	JobID          = "mapreduce.job.id"
	TaskID         = "mapreduce.task.id"
	TaskAttemptID  = "mapreduce.task.attempt.id"
	TaskPartition  = "mapreduce.task.partition"
	TaskIsMap      = "mapreduce.task.ismap"
	TaskOutputDir  = "mapreduce.task.output.dir"
	MapInputFile   = "mapreduce.map.input.file"
	MapInputStart  = "mapreduce.map.input.start"
	MapInputLength = "mapreduce.map.input.length"
)

// Java classes of the shuffle.
const (
	HashPartitioner       = "org.apache.hadoop.mapred.lib.HashPartitioner"
	KeyFieldPartitioner   = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"
	TotalOrderPartitioner = "org.apache.hadoop.mapred.lib.TotalOrderPartitioner"
	KeyFieldComparator    = "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
	NewKeyFieldComparator = "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator"
)

// numberProperties gives the least value of each number that Riffle reads.
var numberProperties = map[string]int{
	Maps: 0, Reduces: 0, MaxCounters: 0, TaskTimeout: math.MinInt, LocalBlockSize: 1,
	MapMaxAttempts: 0, ReduceMaxAttempts: 0, MapFailurePercent: 0, ReduceFailurePercent: 0,
	SplitMinSize: 0, SplitMaxSize: 0, LinesPerMap: 1, MaxLineLength: 0,
	MapKeyFields: 0, ReduceKeyFields: 0, PartitionFields: 0, ForgiveUnreadInput: math.MinInt,
}

// CurrentName returns the name that a property has had since Hadoop 2.
func CurrentName(name string) string {
	if current, ok := oldNames[name]; ok {
		return current
	}
	return name
}

// OldNames returns, sorted, the names that [CurrentName] replaces.
func OldNames() []string { return slices.Sorted(maps.Keys(oldNames)) }

var oldNames = map[string]string{
	"fs.default.name":                       DefaultFS,
	"mapred.job.name":                       JobName,
	"mapred.job.queue.name":                 "mapreduce.job.queuename",
	"mapred.job.priority":                   "mapreduce.job.priority",
	"mapred.map.tasks":                      Maps,
	"mapred.reduce.tasks":                   Reduces,
	"mapreduce.job.counters.limit":          MaxCounters,
	"mapred.task.timeout":                   TaskTimeout,
	"mapred.map.max.attempts":               MapMaxAttempts,
	"mapred.reduce.max.attempts":            ReduceMaxAttempts,
	"mapred.max.map.failures.percent":       MapFailurePercent,
	"mapred.max.reduce.failures.percent":    ReduceFailurePercent,
	"mapred.map.child.env":                  MapEnv,
	"mapred.reduce.child.env":               ReduceEnv,
	"mapred.min.split.size":                 SplitMinSize,
	"mapred.max.split.size":                 SplitMaxSize,
	"mapred.input.dir.recursive":            InputRecursive,
	"mapred.line.input.format.linespermap":  LinesPerMap,
	"mapred.linerecordreader.maxlength":     MaxLineLength,
	"key.value.separator.in.input.line":     KeyValueSeparator,
	"mapred.output.key.comparator.class":    Comparator,
	"mapred.output.value.groupfn.class":     GroupComparator,
	"mapred.text.key.comparator.options":    ComparatorOptions,
	"mapred.text.key.partitioner.options":   PartitionerOptions,
	"map.output.key.field.separator":        KeyFieldSeparator,
	"total.order.partitioner.path":          PartitionFile,
	"total.order.partitioner.natural.order": NaturalOrder,
	"mapred.mapoutput.key.class":            MapKeyClass,
	"mapred.mapoutput.value.class":          MapValueClass,
	"mapred.compress.map.output":            "mapreduce.map.output.compress",
	"mapred.map.output.compression.codec":   "mapreduce.map.output.compress.codec",
	"io.sort.mb":                            "mapreduce.task.io.sort.mb",
	"mapred.data.field.separator":           SelectionSeparator,
	"map.output.key.value.fields.spec":      MapSelection,
	"reduce.output.key.value.fields.spec":   ReduceSelection,
	"mapred.output.key.class":               OutputKeyClass,
	"mapred.output.value.class":             OutputValueClass,
	"mapred.textoutputformat.separator":     OutputSeparator,
	"mapred.output.compress":                CompressOutput,
	"mapred.output.compression.codec":       OutputCodec,
	"mapred.output.compression.type":        CompressionType,
	"mapred.input.pathFilter.class":         "mapreduce.input.pathFilter.class",
	"mapred.cache.files":                    "mapreduce.job.cache.files",
	"mapred.cache.archives":                 "mapreduce.job.cache.archives",
	"mapred.skip.map.max.skip.records":      "mapreduce.map.skip.maxrecords",
	"mapred.skip.reduce.max.skip.groups":    "mapreduce.reduce.skip.maxgroups",
	"mapred.map.task.debug.script":          "mapreduce.map.debug.script",
	"mapred.reduce.task.debug.script":       "mapreduce.reduce.debug.script",
	"job.end.notification.url":              "mapreduce.job.end-notification.url",
}
