package storage

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/dustin/go-humanize"

	"github.com/riffle-mr/riffle/internal/hadoopconf"
)

// fileSettings are what Hadoop's client gives a new file. The library would
// ignore the client's configuration.
type fileSettings struct {
	replication int
	blockSize   int64
	umask       fs.FileMode
}

func readFileSettings(conf hadoopconf.Conf, server hdfs.ServerDefaults) (fileSettings, error) {
	settings := fileSettings{replication: conf.Int("dfs.replication", server.Replication), blockSize: server.BlockSize}
	if text := conf.Get("dfs.blocksize"); text != "" {
		// Hadoop's suffixes, as in 128m, are powers of two.
		if strings.Trim(text, "0123456789") != "" {
			text += "i"
		}
		size, err := humanize.ParseBytes(text)
		if settings.blockSize = int64(size); err != nil || settings.blockSize <= 0 {
			return settings, fmt.Errorf("dfs.blocksize in %s is %q; give a size such as 128m", conf.Dir, conf.Get("dfs.blocksize"))
		}
	}
	text := cmp.Or(conf.Get("fs.permissions.umask-mode"), "022")
	var ok bool
	if settings.umask, ok = parseUmask(text); !ok {
		return settings, fmt.Errorf("fs.permissions.umask-mode in %s is %q; give a mask such as 022 or u=rwx,g=rx,o=", conf.Dir, text)
	}
	return settings, nil
}

// parseUmask reads an octal mask, or a symbolic list of what is allowed.
func parseUmask(text string) (fs.FileMode, bool) {
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), true
	}
	bits := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
	union := func(letters string) (mode fs.FileMode) {
		for _, letter := range letters {
			mode |= bits[letter]
		}
		return mode
	}
	mask := fs.ModePerm
	for clause := range strings.SplitSeq(text, ",") {
		who, rights, ok := strings.Cut(clause, "=")
		if !ok || who == "" || strings.Trim(who, "ugoa") != "" || strings.Trim(rights, "rwx-") != "" {
			return 0, false
		}
		mask &^= union(who) & union(rights)
	}
	return mask, true
}
