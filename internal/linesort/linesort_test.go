package linesort

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/streaming"
)

func TestOrders(t *testing.T) {
	for _, test := range []struct {
		options  Options
		in, want string
	}{
		{Options{}, "b\t2\na b\t1\nB\nb\t1\na\tz", "B\na\tz\na b\t1\nb\t2\nb\t1\n"},
		{Options{}, "\uFEFFb\t1\nc\t1\nb\t2\n", "b\t1\nb\t2\nc\t1\n"},
		{Options{}, "\uFEFF", ""},
		{Options{}, "\xff\xfeb\x00\n\x00a\x00\n\x00", "a\nb\n"},
		{Options{Numeric: true}, "10\n9\n-1.5\n", "-1.5\n9\n10\n"},
		{Options{Numeric: true, Reverse: true}, "   2 a\n  -1 b\n  30 c\n", "  30 c\n   2 a\n  -1 b\n"},
		{Options{Reverse: true}, "a\t1\nb\t1\na\t2\n", "b\t1\na\t1\na\t2\n"},
		{Options{Keys: []string{"2,2rn"}}, "a\t9\nb\t10\n", "b\t10\na\t9\n"},
		{Options{Keys: []string{"2,2", "1,1r"}, Numeric: true, Separator: ","}, "a,10\nb,9\nc,9\n", "c,9\nb,9\na,10\n"},
	} {
		var out strings.Builder
		if err := Sort(t.Context(), test.options, strings.NewReader(test.in), &out); err != nil || out.String() != test.want {
			t.Errorf("%+v: got %q, %v; want %q", test.options, out.String(), err, test.want)
		}
	}
}

func TestFailuresReachTheNextProgram(t *testing.T) {
	for _, options := range []Options{{}, {Keys: []string{"2f"}}, {Files: []string{"absent"}}} {
		var out strings.Builder
		err := Sort(t.Context(), options, strings.NewReader("a\n"+streaming.BrokenMark+"\n"), &out)
		if err == nil || out.String() != streaming.BrokenMark+"\n" {
			t.Errorf("%+v: got %q, %v", options, out.String(), err)
		}
	}
}

func TestOutputFileChangesOnlyOnSuccess(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f", []byte("b\na\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		files []string
		err   error
		want  string
	}{{[]string{"f", "absent"}, os.ErrNotExist, "b\na\n"}, {[]string{"f"}, nil, "a\nb\n"}} {
		err := Sort(t.Context(), Options{Files: step.files, Output: "f"}, nil, nil)
		got, _ := os.ReadFile("f")
		if left, _ := os.ReadDir("."); !errors.Is(err, step.err) || string(got) != step.want || len(left) != 1 {
			t.Errorf("%q: error %v, content %q, files %v", step.files, err, got, left)
		}
	}
}
