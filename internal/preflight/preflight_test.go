package preflight

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"good.sh": "#!/bin/sh\ncat\n", "bare.py": "import sys\n", "bom.sh": "\ufeff#!/bin/sh\n", "words.txt": "a\n",
		"dos.sh": "#!/usr/bin/env sh\r\ncat\r\n", "dos.awk": "#!/bin/sh -e\r\n",
		"lost.py": "#!/usr/bin/env nosuch\n", "moved.sh": "#!/nowhere/sh\n", "venv.py": "#!venv/bin/python\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args             string // divided by ;
		cluster          bool
		warning, refusal string
	}{
		{args: "-files;good.sh;-mapper;./good.sh;-reducer;sh good.sh"},
		{args: "-files;venv.py;-mapper;venv.py;-reducer;aggregate"},
		{args: "-archives;env.zip#env;-mapper;env/bin/python env/map.py"},
		{args: `-mapper;cut -d | -f1;-combiner;grep -E ab|nosuch;-reducer;sh -c "cat | sort > x"`},
		{args: "-mapper;cat;-reducer;nosuch;-numReduceTasks;0"},
		{args: "-D;my.limit=3;-D;mapred.reduce.tasks=2;-D;mapreduce.job.tags=a;-D;mapreduce.am.max-attempts=2;-D;mapreduce.map.memory.mb=9"},
		{args: "-files;lost.py;-mapper;lost.py;-cmdenv;PATH=/opt/bin"},
		{args: "-mapper;./good.sh;-reducer;nosuch", cluster: true},

		{args: "-files;bare.py;-mapper;bare.py", warning: "start it with #!/usr/bin/env python3"},
		{args: "-files;bom.sh;-mapper;bom.sh", warning: "byte order mark"},
		{args: "-files;dos.sh;-mapper;sh dos.sh", warning: "Windows line ends"},
		{args: "-files;dos.awk;-mapper;dos.awk", warning: "Windows line ends"},
		{args: "-mapper;cat | sort", warning: `write -mapper 'sh -c "cat | sort"'`},
		{args: "-mapper;cut -f1|sort", warning: "without a shell"},
		{args: "-reducer;cat >out", warning: "without a shell"},
		{args: "-mapper;grep -f words.txt", warning: "put -files words.txt before"},
		{args: `-mapper;cut -d '\t' -f1`, warning: "a real tab"},
		{args: "-D;mapreduce.job.reducers=2", warning: "did you mean mapreduce.job.reduces?"},
		{args: "-D;mapreduce.reduce.tasks=2", warning: "did you mean mapreduce.job.reduces?"},
		{args: `-D;stream.map.output.field.separator=\t`, warning: `separator=$'\t'`},
		{args: "-mapper;lost.py", cluster: true, warning: "make sure that the nodes have it"},
		{args: "-D;stream.non.zero.exit.is.failure=false;-mapper;sh good.sh", warning: "-files"},

		{args: "-files;dos.sh;-mapper;dos.sh", refusal: `asks for "sh\r"`},
		{args: "-files;lost.py;-mapper;lost.py", refusal: "needs nosuch, which is not installed"},
		{args: "-files;moved.sh;-mapper;moved.sh", refusal: "#!/usr/bin/env sh"},
		{args: "-mapper;./good.sh", refusal: "put -files good.sh before"},
		{args: "-files;words.txt;-reducer;sh good.sh", cluster: true, refusal: "add good.sh to -files"},
		{args: "-mapper;awk -f typo.awk", refusal: "no file is shipped as typo.awk"},
		{args: "-mapper;nosuch map.py", refusal: "install it"},
	} {
		job, err := jobconf.Parse(strings.Split(c.args, ";"))
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := Check(job, Options{Cluster: c.cluster})
		if got := strings.Join(warnings, "\n"); (got == "") != (c.warning == "") || !strings.Contains(got, c.warning) {
			t.Errorf("%s: warned %q, want %q", c.args, got, c.warning)
		}
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %v, want %q", c.args, err, c.refusal)
		}
	}
}

func TestBashFindsItsScriptOnPath(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"bash", "tool.sh"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	if warnings, err := Check(&jobconf.Job{Mapper: "bash tool.sh"}, Options{}); len(warnings) > 0 || err != nil {
		t.Errorf("got %q, %v", warnings, err)
	}
}
