package submit

import (
	"cmp"
	"debug/buildinfo"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/riffle-mr/riffle/internal/shell"
)

// archProperty names the nodes' processor, as GOARCH does.
const archProperty = "riffle.cluster.arch"

// A platform is a system and a processor, under Go's names.
type platform struct{ os, arch string }

func (p platform) String() string { return strings.TrimSuffix(p.os+"/"+p.arch, "/") }

// platform returns what tasks run on. Hadoop does not tell, so a Linux machine
// is taken to be like its cluster, and any other to submit to amd64.
func (s *site) platform() platform {
	if s.runsHere() {
		return platform{os: runtime.GOOS}
	}
	arch := "amd64"
	if runtime.GOOS == "linux" {
		arch = runtime.GOARCH
	}
	return platform{"linux", cmp.Or(s.get(archProperty), arch)}
}

// executable returns program if it runs on p. Failing that, it returns the
// namesake in the subdirectory where `go install` puts a build for p.
func (p platform) executable(program string) (string, error) {
	other := filepath.Join(filepath.Dir(program), p.os+"_"+cmp.Or(p.arch, runtime.GOARCH), filepath.Base(program))
	err := p.check(program, other)
	if _, missing := os.Stat(other); err == nil || missing != nil {
		return program, err
	}
	return other, p.check(other, other)
}

// check refuses a binary for another platform, with the command that builds a
// fitting one as output.
func (p platform) check(program, output string) error {
	built, binary := platformOf(program)
	if !binary || built.os == p.os && (p.arch == "" || built.arch == p.arch) {
		return nil
	}
	advice := "build it for " + p.String()
	if info, err := buildinfo.ReadFile(program); err == nil {
		advice += fmt.Sprintf(" with: GOOS=%s GOARCH=%s CGO_ENABLED=0 go build -o %s", p.os, cmp.Or(p.arch, runtime.GOARCH),
			shell.Quote(output, strings.Replace(info.Path, "command-line-arguments", ".", 1)))
	}
	if built.os == p.os {
		advice = fmt.Sprintf("if the nodes are %s, add -D %s=%[1]s; else %[3]s", built.arch, archProperty, advice)
	}
	return fmt.Errorf("%s is built for %s, and tasks run on %s; %s", program, built, p, advice)
}

var elfMachines = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_PPC64: "ppc64le", elf.EM_S390: "s390x"}

// platformOf returns what a binary is for, and false for a script.
func platformOf(program string) (platform, bool) {
	file, err := os.Open(program)
	if err != nil {
		return platform{}, false
	}
	defer file.Close()
	if binary, err := elf.NewFile(file); err == nil {
		system := "linux"
		if binary.OSABI != elf.ELFOSABI_NONE && binary.OSABI != elf.ELFOSABI_LINUX {
			system = strings.ToLower(strings.TrimPrefix(binary.OSABI.String(), "ELFOSABI_"))
		}
		return platform{system, cmp.Or(elfMachines[binary.Machine], strings.ToLower(strings.TrimPrefix(binary.Machine.String(), "EM_")))}, true
	}
	if _, err := macho.NewFile(file); err == nil {
		return platform{os: "darwin"}, true
	}
	if _, err := macho.NewFatFile(file); err == nil {
		return platform{os: "darwin"}, true
	}
	if _, err := pe.NewFile(file); err == nil {
		return platform{os: "windows"}, true
	}
	return platform{}, false
}
