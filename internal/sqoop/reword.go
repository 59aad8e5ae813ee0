package sqoop

import (
	"errors"
	"strings"

	"github.com/riffle-mr/riffle/internal/sqoop/task"
	"github.com/riffle-mr/riffle/internal/status"
)

// A rewordedError is an error with another message.
type rewordedError struct {
	error
	message string
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.error }

// reword replaces phrases in a message. They come in pairs, old and new.
func reword(err error, phrases ...string) error {
	if err == nil {
		return nil
	}
	return rewordedError{err, strings.NewReplacer(phrases...).Replace(err.Error())}
}

// inSqoopsWords turns advice about URLs and riffle run into advice about Sqoop's flags.
func inSqoopsWords(err error) error {
	if failure, ok := errors.AsType[*status.TaskError](err); ok && (failure.Command == task.Mapper || failure.Command == task.Reducer) {
		failure.Replay = "" // Only a transformer is the user's to debug.
	}
	return reword(err,
		"add create=true", "add --hbase-create-table",
		"add allow-partial=true", "add allow-partial=true to the parameters of --connect",
		"set the option max-cell-size", "give -D hbase.client.keyvalue.maxsize=BYTES",
		"mode=upsert updates such rows, and mode=replace empties the table first", "--update-key updates such rows",
		"mode=upsert needs a primary or unique key", "--update-mode allowinsert needs as --update-key a primary or unique key",
		"mode=update has", "--update-key leaves",
		"option key:", "--update-key:",
		"the columns option", "--columns",
		"in the where option", "in --where",
		"so -overwrite leaves it alone; choose another -output", "so it is not replaced: remove that, or choose another --target-dir",
		", or run the job on Hadoop with `riffle submit`", "",
	)
}
