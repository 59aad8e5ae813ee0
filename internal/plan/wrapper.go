package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/shell"
)

// A wrapper is what must happen around a task's command. It becomes a shell
// script, which keeps URLs out of Hadoop's quoting and lets one job read tables
// of several schemes beside files. The script ends in exec, so rows pass through
// no process on its account unless they need a prefix.
type wrapper struct {
	splits []split  // feed the command
	sink   []string // a side-car that takes the command's output
	prefix string   // starts each line of output
}

// A split is one map's share of a table.
type split struct {
	marker string   // the name of the empty file that stands for it
	table  string   // what the mapper sees as its input file
	read   []string // the side-car's command line
}

func (w *wrapper) empty() bool { return len(w.splits) == 0 && w.sink == nil && w.prefix == "" }

// script returns the text that runs command. It builds the whole command line
// in "$@", from the inside out.
func (w *wrapper) script(command []string) []byte {
	var s strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&s, format+"\n", args...) }
	copies := slices.Equal(command, []string{passThrough})
	line("set -- %s", shell.Quote(command...))
	if strings.Contains(command[0], "/") {
		line(`[ -x "$1" ] || chmod a+x "$1"`)
	}
	if len(w.splits) > 0 {
		line("table=")
		line(`case $mapreduce_map_input_file in`)
		feeds := ` -- "$@"`
		if copies {
			feeds = ""
		}
		for _, split := range w.splits {
			line("*/%s) table=%s; set -- %s%s ;;", split.marker, shell.Quote(split.table), shell.Quote(split.read...), feeds)
		}
		line("esac")
		line(`[ -z "$table" ] || export mapreduce_map_input_file="$table" map_input_file="$table" riffle_input_table=true`)
	}
	switch {
	case w.sink != nil && copies && len(w.splits) == 0:
		line("set -- %s", shell.Quote(w.sink...))
	case w.sink != nil:
		line(`set -- %s -- "$@"`, shell.Quote(w.sink...))
	}
	if w.prefix == "" {
		line(`exec "$@"`)
		return []byte(s.String())
	}
	// Not every sh has pipefail, so the command's status leaves by descriptor 3.
	insert := "s/^/" + strings.NewReplacer(`\`, `\\`, "&", `\&`, "/", `\/`).Replace(w.prefix) + "/"
	line("exec 4>&1")
	line(`code=$({ { "$@" 3>&- 4>&-; echo $? >&3; } | LC_ALL=C sed %s >&4; } 3>&1) || exit`, shell.Quote(insert))
	line(`exit "${code:-1}"`)
	return []byte(s.String())
}
