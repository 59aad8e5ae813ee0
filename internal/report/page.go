package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/status"
)

//go:embed head.html
var head string

// A page is HTML in the making. It does without html/template, which would
// slow the start of every riffle command.
type page struct{ bytes.Buffer }

// add appends markup. Every string among args is text, and is escaped.
func (p *page) add(markup string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(display.Text(text))
		}
	}
	fmt.Fprintf(p, markup+"\n", args...)
}

func (r *Report) page() []byte {
	var p page
	p.WriteString(head)
	outcome := "succeeded"
	if !r.Succeeded {
		outcome = "failed"
	}
	p.add(`<title>Riffle: the run %s</title><h1>The run <span class="%[1]s">%[1]s</span></h1>`, outcome)
	if r.Failure != nil {
		p.failure(r.Failure)
	}
	for _, job := range r.Jobs {
		p.job(job)
	}
	p.add(`<footer>riffle %s</footer></html>`, r.Version)
	return p.Bytes()
}

func (p *page) failure(f *Failure) {
	p.add(`<section><h2>%s</h2>`, f.Message)
	if f.Input != "" {
		p.add(`<p>Input: %s</p>`, display.Place(f.task))
	}
	if f.Stderr != "" {
		p.add(`<h3>The end of its standard error</h3><pre>%s</pre>`, f.Stderr)
	}
	if f.Replay != "" {
		p.add(`<h3>To run just this task</h3><pre>%s</pre>`, f.Replay)
	}
	p.add(`</section>`)
}

func (p *page) job(job *status.Result) {
	title := cmp.Or(job.Name, job.Output, "The job")
	if job.Name != "" && job.Output != "" {
		title += " → " + job.Output
	}
	facts := []string{job.Start.Format("2006-01-02 15:04:05 MST"), display.Duration(job.End.Sub(job.Start)).String()}
	if job.Maps > 0 {
		facts = append(facts, display.Count(int64(job.Maps), "map"), display.Count(int64(job.Reducers), "reducer"))
	}
	p.add(`<section><h2>%s</h2><p class="note">%s</p>`, title, strings.Join(facts, " · "))
	p.timeline(job)
	records := p.partitions(job.Partitions)
	p.hotKeys(job.HotKeys, records)
	p.counters(job.Counters)
	p.add(`</section>`)
}

func (p *page) timeline(job *status.Result) {
	if len(job.Attempts) == 0 {
		return
	}
	whole := job.End.Sub(job.Start)
	p.add(`<h3>Timeline</h3><div class="scroll">`)
	for _, lane := range lanes(job.Attempts) {
		p.add(`<div class="lane">`)
		for _, a := range lane {
			kind, _, _ := strings.Cut(a.Task, " ")
			took, outcome := a.End.Sub(a.Start), ""
			if a.Failed {
				kind, outcome = "lost", ", failed"
			}
			p.add(`<div class="%s" style="left:%.2f%%;width:%.2f%%" title="%s, attempt %d: %s%s">%[4]s</div>`,
				kind, percent(a.Start.Sub(job.Start), whole), percent(took, whole), a.Task, a.Number+1, display.Duration(took).String(), outcome)
		}
		p.add(`</div>`)
	}
	p.add(`</div><div class="axis note"><span>0</span><span><i class="map"></i>map <i class="reduce"></i>reduce `+
		`<i class="lost"></i>failed attempt</span><span>%s</span></div>`, display.Duration(whole).String())
}

// lanes packs attempts into as few rows as ran at once.
func lanes(attempts []status.Attempt) (rows [][]status.Attempt) {
	for _, a := range slices.SortedFunc(slices.Values(attempts), func(a, b status.Attempt) int { return a.Start.Compare(b.Start) }) {
		free := slices.IndexFunc(rows, func(row []status.Attempt) bool { return !row[len(row)-1].End.After(a.Start) })
		if free < 0 {
			free, rows = len(rows), append(rows, nil)
		}
		rows[free] = append(rows[free], a)
	}
	return rows
}

// partitions returns the records of them all.
func (p *page) partitions(partitions []status.Partition) (records int64) {
	if len(partitions) == 0 {
		return 0
	}
	var largest int64
	for _, partition := range partitions {
		records, largest = records+partition.Records, max(largest, partition.Bytes)
	}
	p.add(`<h3>Partitions</h3><div class="scroll"><table><tr><th>Reducer<th class="n">Records<th class="n">Size<th class="bar">`)
	for i, partition := range partitions {
		p.add(`<tr><td>%d<td class="n">%s<td class="n">%s<td><div class="reduce" style="width:%.1f%%"></div>`,
			i, humanize.Comma(partition.Records), humanize.Bytes(uint64(partition.Bytes)), percent(partition.Bytes, largest))
	}
	p.add(`</table></div>`)
	return records
}

func (p *page) hotKeys(keys []status.HotKey, records int64) {
	if len(keys) == 0 {
		return
	}
	p.add(`<h3>Hottest keys</h3><table><tr><th>Key<th class="n">Records<th class="n">Share<th class="bar">`)
	for _, key := range keys {
		p.add(`<tr><td><code>%s</code><td class="n">%s<td class="n">%.1f%%<td><div class="map" style="width:%.1f%%"></div>`,
			key.Key, humanize.Comma(key.Records), percent(key.Records, records), percent(key.Records, keys[0].Records))
	}
	p.add(`</table>`)
}

func (p *page) counters(counters []status.Counter) {
	if len(counters) == 0 {
		return
	}
	p.add(`<h3>Counters</h3><table><tr><th>Group<th>Name<th class="n">Value`)
	for _, c := range display.InFlowOrder(counters) {
		p.add(`<tr><td class="note">%s<td>%s<td class="n">%s`, c.Group, c.Name, humanize.Comma(c.Value))
	}
	p.add(`</table>`)
}

func percent[N int64 | time.Duration](part, whole N) float64 {
	return 100 * float64(part) / float64(max(whole, 1))
}
