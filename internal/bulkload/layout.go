package bulkload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/hbaseio"
)

// defaultMaxFileSize is the default of hbase.hregion.max.filesize.
const defaultMaxFileSize = 10 << 30

// A layout is what a table asks of its files.
type layout struct {
	table *hbase.Table // nil if create=true has yet to make it
	// regions tile the key space. A table that is missing has one.
	regions []hbase.Region
	// create says that commit will add a family that the table lacks.
	create bool
}

// readLayout asks HBase for the layout of a URL's table.
func readLayout(ctx context.Context, u *hbaseio.URL) (layout, error) {
	table, err := u.Open(ctx)
	if u.Create && errors.Is(err, hbase.ErrNoTable) {
		return layout{regions: make([]hbase.Region, 1), create: true}, nil
	}
	if err != nil {
		return layout{}, err
	}
	defer table.Close()
	l := layout{table: table, create: u.Create}
	for _, family := range u.Families() {
		if _, err := l.fileOptions(family); err != nil {
			return layout{}, err
		}
	}
	l.regions, err = table.Regions(ctx)
	return l, err
}

func (l layout) maxFileSize() int64 {
	if l.table == nil {
		return defaultMaxFileSize
	}
	size, _ := strconv.ParseInt(l.table.Attributes["MAX_FILESIZE"], 10, 64)
	return cmp.Or(max(size, 0), defaultMaxFileSize)
}

// fileOptions follows a family's settings as far as hfile can. A server reads
// the settings of a file from the file, and its next compaction converts them.
func (l layout) fileOptions(name string) (hfile.Options, error) {
	if l.table == nil {
		return hfile.Options{}, nil
	}
	family, err := l.table.Family(name)
	if err != nil && !l.create {
		return hfile.Options{}, err
	}
	settings := family.Attributes
	if settings["ENCRYPTION"] != "" {
		return hfile.Options{}, fmt.Errorf("family %s of table %s is encrypted, and a bulk load would store its cells in the clear: use mode=put", name, l.table.Name)
	}
	options := hfile.Options{NoBloom: strings.EqualFold(settings["BLOOMFILTER"], "NONE")}
	options.Compression, _ = hfile.ParseCompression(settings["COMPRESSION"])
	options.BlockSize, _ = strconv.Atoi(settings["BLOCKSIZE"])
	return options, nil
}
