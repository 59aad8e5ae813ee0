package display

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/riffle-mr/riffle/internal/status"
)

const (
	refresh = 125 * time.Millisecond
	// Work that ends sooner shows no progress at all.
	firstDrawing, firstLogLine = 250 * time.Millisecond, 5 * time.Second
	// A log gets lines at doubling intervals, up to this.
	longestSilence = 5 * time.Minute

	barWidth  = 20
	eraseLine = "\r\x1b[K"
)

// Options say what to show of a meter.
type Options struct {
	// NotesOnly leaves out the progress.
	NotesOnly bool
	// AwaitWork holds progress back until something has been counted. Before
	// that, a program may be asking for a password.
	AwaitWork bool
	// Prefix starts each line.
	Prefix string
}

// A Progress shows a meter: on a terminal as one line that is drawn over and
// over, and elsewhere as an occasional plain line. It must be stopped.
type Progress struct {
	screen  *Screen
	meter   *status.Meter
	options Options
	stop    chan struct{}

	mu      sync.Mutex
	due     time.Time // when progress is next shown
	silence time.Duration
	drawn   bool
}

// Watch starts to show a meter. With a nil meter, only [Progress.Write] prints.
func (s *Screen) Watch(meter *status.Meter, options Options) *Progress {
	p := s.newProgress(meter, options, time.Now())
	go func() {
		for tick := time.Tick(refresh); ; {
			select {
			case now := <-tick:
				p.update(now)
			case <-p.stop:
				return
			}
		}
	}()
	return p
}

func (s *Screen) newProgress(meter *status.Meter, options Options, now time.Time) *Progress {
	p := &Progress{screen: s, meter: meter, options: options, stop: make(chan struct{}), silence: firstLogLine}
	if s.IsTerminal() {
		p.silence = firstDrawing
	}
	p.due = now.Add(p.silence)
	return p
}

// Stop prints the last notes and erases the progress line.
func (p *Progress) Stop() {
	p.stop <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.read()
	p.printAbove("")
}

// Write prints whole lines above the progress line.
func (p *Progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.printAbove(string(lines))
	return len(lines), nil
}

func (p *Progress) printAbove(lines string) {
	if lines = Text(lines); p.drawn {
		lines, p.drawn = eraseLine+lines, false
	}
	if lines != "" {
		fmt.Fprint(p.screen.w, lines)
	}
}

// read prints the meter's notes and returns its state.
func (p *Progress) read() status.Reading {
	reading, notes := p.meter.Read()
	for _, note := range notes {
		p.printAbove(p.options.Prefix + note + "\n")
	}
	return reading
}

func (p *Progress) update(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	reading := p.read()
	p.options.AwaitWork = p.options.AwaitWork && reading.Done == 0
	if p.options.NotesOnly || p.options.AwaitWork || reading.Phase == "" || now.Before(p.due) {
		return
	}
	phase := Text(p.options.Prefix + strings.Join(strings.Fields(reading.Phase), " "))
	if p.screen.IsTerminal() {
		p.draw(phase, reading, now)
		return
	}
	p.screen.Linef("%s: %s", phase, strings.Join(figures(reading, now), ", "))
	p.silence = min(2*p.silence, longestSilence)
	p.due = now.Add(p.silence)
}

// draw keeps short of the last column: a line that wraps cannot be erased.
func (p *Progress) draw(phase string, r status.Reading, now time.Time) {
	s, room := p.screen, p.screen.width()-1
	phase = fmt.Sprintf("%.*s", room, phase)
	room -= len(phase)
	rest := "  " + strings.Join(figures(r, now), "  ")
	const widestFigures = 48 // so that the bar does not come and go
	if r.Total > 0 && room >= barWidth+4+max(len(rest), widestFigures) {
		full := int(fraction(r) * barWidth)
		rest = "  [" + s.Paint(Green, strings.Repeat("=", full)) + strings.Repeat(" ", barWidth-full) + "]" + rest
	} else {
		rest = fmt.Sprintf("%.*s", max(room, 0), rest)
	}
	fmt.Fprint(s.w, "\r"+s.Paint(Bold, phase)+rest+"\x1b[K")
	p.drawn = true
}

func fraction(r status.Reading) float64 { return min(max(float64(r.Done)/float64(r.Total), 0), 1) }

// figures words how far a phase is, how fast it goes and how long it will take.
func figures(r status.Reading, now time.Time) (words []string) {
	elapsed := now.Sub(r.Since)
	if r.Total > 0 {
		words = append(words, fmt.Sprintf("%d%%", int(100*fraction(r))))
	}
	switch {
	case r.Unit == status.Percent || r.Done <= 0:
	case r.Unit == status.Bytes || r.Unit == status.Rows:
		rate := float64(r.Done) / max(elapsed, refresh).Seconds()
		words = append(words, amount(float64(r.Done), r.Unit), amount(rate, r.Unit)+"/s")
	default:
		words = append(words, fmt.Sprintf("%d of %d %s", r.Done, r.Total, r.Unit))
	}
	if r.Done <= 0 || r.Done >= r.Total {
		return append(words, elapsed.Round(time.Second).String()+" so far")
	}
	left := time.Duration(float64(elapsed) * (1/fraction(r) - 1))
	return append(words, max(left, time.Second).Round(time.Second).String()+" left")
}

func amount(n float64, unit status.Unit) string {
	if unit == status.Bytes {
		return humanize.Bytes(uint64(n))
	}
	value, prefix := humanize.ComputeSI(float64(int64(n)))
	return humanize.FtoaWithDigits(value, 1) + prefix + " " + string(unit)
}
