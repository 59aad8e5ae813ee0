package display

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/status"
)

func TestTextDisarmsControls(t *testing.T) {
	got := Text("a\tb\x1b[2J\r\u009b\u202e\xff张\n")
	if want := "a\tb" + `\x1b[2J\x0d\xc2\x9b\xe2\x80\xae\xff` + "张\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommandKeepsItsMeaning(t *testing.T) {
	const word = "it's\t\x01\x1b\xff张"
	line := command(shell.Quote("printf", "%s", word))
	out, err := exec.Command("sh", "-c", line).Output()
	if err != nil || string(out) != word || strings.ContainsAny(line, "\t\x01\x1b") {
		t.Errorf("%q printed %q, %v", line, out, err)
	}
}

// quarterDone returns a meter that has done 1 MB of 4, and when it began.
func quarterDone() (*status.Meter, time.Time) {
	meter := new(status.Meter)
	meter.Begin("map", status.Bytes, 4e6)
	meter.Add(1e6)
	reading, _ := meter.Read()
	return meter, reading.Since
}

func TestLogGetsFewPlainLines(t *testing.T) {
	var out strings.Builder
	meter, start := quarterDone()
	p := (&Screen{w: &out}).newProgress(meter, Options{}, start)
	for second := range 600 {
		p.update(start.Add(time.Duration(second) * time.Second))
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if len(lines) != 6 || lines[0] != "map: 25%, 1.0 MB, 200 kB/s, 15s left" {
		t.Errorf("got %q", lines)
	}
}

func TestLiveLineFitsAndGivesWay(t *testing.T) {
	for columns := 1; columns < 100; columns++ {
		var out strings.Builder
		meter, start := quarterDone()
		p := (&Screen{w: &out, columns: func() int { return columns }}).newProgress(meter, Options{}, start)
		p.update(start.Add(time.Second))
		line := strings.TrimSuffix(strings.TrimPrefix(out.String(), "\r"), "\x1b[K")
		if len(line) >= columns || columns == 80 && line != "map  [=====               ]  25%  1.0 MB  1.0 MB/s  3s left" {
			t.Errorf("%d columns: %q", columns, line)
		}
		out.Reset()
		if _, _ = p.Write([]byte("\x1b[31m\n")); out.String() != eraseLine+`\x1b[31m`+"\n" {
			t.Errorf("got %q", out.String())
		}
	}
}

func TestFailureFitsOneScreen(t *testing.T) {
	var out strings.Builder
	(&Screen{w: &out, program: "riffle"}).Failure(&status.TaskError{
		Task: "map 3", Attempts: 4, Command: "./map.py", Cause: &proc.ExitError{Code: 137, Signal: 9},
		Stderr: strings.Repeat(strings.Repeat("x", 200)+"\n", 19) + "last words",
		Input:  "in.txt", FirstLine: 5, LastLine: 9, Replay: "riffle run -replay 'map 3'",
	})
	rows := 0
	for line := range strings.Lines(out.String()) {
		rows += (len(line) + 78) / 80
	}
	for _, want := range []string{"map 3", "./map.py", "signal 9", "memory", "in.txt, lines 5 to 9", "last words", "-replay"} {
		if !strings.Contains(out.String(), want) || rows > 24 {
			t.Fatalf("want %q within 24 rows:\n%s", want, out.String())
		}
	}
}

func TestSummaryOfATableJob(t *testing.T) {
	var out strings.Builder
	(&Screen{w: &out}).Summary(&status.Result{Output: "out", Maps: 1, Counters: []status.Counter{
		{Group: "MySQL", Name: "Rows read", Value: 1200},
		{Group: status.FrameworkGroup, Name: "Map input records"},
		{Group: status.FrameworkGroup, Name: "Map output records", Value: 7},
	}})
	if want := "Wrote out in 0s (1 map, 0 reducers)\n  Map output records      7\n  MySQL: Rows read    1,200\n"; out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}
