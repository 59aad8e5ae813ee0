package submit

import (
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

// withoutHadoop moves to an empty directory on a machine that has no Hadoop.
func withoutHadoop(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for name, value := range map[string]string{
		"HADOOP_CONF_DIR": dir, "HADOOP_HOME": dir, "HADOOP_MAPRED_HOME": "", "HADOOP_STREAMING_JAR": "",
		"PATH": dir + "/path:/usr/bin:/bin",
	} {
		t.Setenv(name, value)
	}
	return dir
}

func writeProgram(t *testing.T, name string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o700)); err != nil {
		t.Fatal(err)
	}
}

func elfHeader(machine elf.Machine) []byte {
	header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1, Ehsize: 64}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	data, _ := binary.Append(nil, binary.LittleEndian, header)
	return data
}

func TestWhatIsShipped(t *testing.T) {
	dir := withoutHadoop(t)
	for _, name := range []string{"here.sh", "a/job", "b/job", "a/my job", "path/mine", "path/python3.12", "bundled/x-io"} {
		writeProgram(t, name, []byte("#!/bin/sh\n"))
	}
	job := &jobconf.Job{Archives: []jobconf.Shipped{{Path: "env.tgz", Name: "env"}}}
	for _, c := range [][2]string{
		{"./here.sh -v", "here.sh -v"}, {"here.sh", "here.sh"},
		{"a/job map", "job map"}, {"b/job", "2-job"}, {dir + "/a/job", "job"}, {"'a/my job' 'x y'", "my_job 'x y'"},
		{"mine", "mine"}, {"x-io", "x-io"},
		{"cat", "cat"}, {"/bin/sh -c 'a  b'", "/bin/sh -c 'a  b'"}, {"python3.12 m.py", "python3.12 m.py"},
		{"env/bin/python", "env/bin/python"}, {"only-on-nodes", "only-on-nodes"}, {"/only/on/nodes", "/only/on/nodes"},
	} {
		if got, err := Ship(job, c[0], []string{dir + "/bundled"}); err != nil || got != c[1] {
			t.Errorf("Ship(%q) = %q, %v; want %q", c[0], got, err, c[1])
		}
	}
	var shipped []string
	for _, file := range job.Files {
		shipped = append(shipped, strings.TrimPrefix(file.String(), dir+"/"))
	}
	if want := []string{"here.sh", "a/job", "b/job#2-job", "a/my job#my_job", "path/mine", "bundled/x-io"}; !slices.Equal(shipped, want) {
		t.Errorf("shipped %q, want %q", shipped, want)
	}
	if _, err := Ship(job, "./missing", nil); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing relative program gives %v", err)
	}
}

func TestBinaryForAnotherSystem(t *testing.T) {
	dir := withoutHadoop(t)
	mac, _ := binary.Append(nil, binary.LittleEndian, macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuArm64})
	writeProgram(t, "mac", append(mac, make([]byte, 4)...))
	writeProgram(t, "arm", elfHeader(elf.EM_AARCH64))
	job := &jobconf.Job{Conf: jobconf.Conf{archProperty: "amd64"}, Files: []jobconf.Shipped{{Path: "mac", Name: "alias"}}}
	for command, want := range map[string]string{
		"./mac": "built for darwin, and tasks run on linux/amd64",
		"alias": "built for darwin",
		"./arm": "-D riffle.cluster.arch=arm64",
	} {
		if _, err := Ship(job, command, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
	writeProgram(t, "linux_amd64/mac", elfHeader(elf.EM_X86_64))
	if got, err := Ship(job, "./mac", nil); got != "mac" || job.Files[len(job.Files)-1].Path != dir+"/linux_amd64/mac" {
		t.Errorf("got %q, %v and %v; want the Linux build", got, err, job.Files)
	}
}

func TestRefusalOfAGoProgramGivesTheBuildCommand(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	withoutHadoop(t)
	_, err = Ship(&jobconf.Job{Conf: jobconf.Conf{archProperty: "s390x"}}, self, nil)
	want := "GOOS=linux GOARCH=s390x CGO_ENABLED=0 go build -o " + filepath.Join(filepath.Dir(self), "linux_s390x", filepath.Base(self))
	if err == nil || !strings.Contains(err.Error(), want+" github.com/riffle-mr/riffle/internal/submit") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestWithoutHadoop(t *testing.T) {
	withoutHadoop(t)
	job := &jobconf.Job{Inputs: []string{"in"}, Output: "out", Mapper: "cut -f1", LazyOutput: true}
	if _, err := Run(t.Context(), job, Options{}); !errors.Is(err, errNoHadoop) {
		t.Errorf("Run gives %v", err)
	}
	writeProgram(t, "share/hadoop/tools/lib/hadoop-streaming-3.jar", nil)
	lines, err := Script(t.Context(), job, Options{})
	want := "hadoop-streaming-3.jar \\\n\t-D " + jobconf.CommitAlgorithm + "=1 \\\n\t-input in \\\n\t-output out \\\n\t-mapper 'cut -f1' \\\n\t-lazyOutput"
	if err != nil || len(lines) != 1 || !strings.HasSuffix(lines[0], want) {
		t.Errorf("Script gives %q, %v", lines, err)
	}
}
