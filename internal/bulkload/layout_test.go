package bulkload

import (
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
)

func TestFilesFollowTheirFamily(t *testing.T) {
	l := layout{table: &hbase.Table{Families: []hbase.Family{
		{Name: "tuned", Attributes: map[string]string{"COMPRESSION": "lz4", "BLOCKSIZE": "1024", "BLOOMFILTER": "NONE"}},
		{Name: "zstd", Attributes: map[string]string{"COMPRESSION": "ZSTD", "BLOOMFILTER": "ROWCOL"}},
		{Name: "secret", Attributes: map[string]string{"ENCRYPTION": "AES"}},
	}}}
	for family, want := range map[string]hfile.Options{
		"tuned": {Compression: hfile.LZ4, BlockSize: 1024, NoBloom: true},
		"zstd":  {Compression: hfile.None},
	} {
		if got, err := l.fileOptions(family); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", family, got, err, want)
		}
	}
	if _, err := l.fileOptions("secret"); err == nil || !strings.Contains(err.Error(), "is encrypted") {
		t.Errorf("an encrypted family gave %v", err)
	}
}
