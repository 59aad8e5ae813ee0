package localrun

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/localrun/framing"
)

// A part is the output file of one attempt. The file is made when the first
// record comes, which is what -lazyOutput needs.
type part struct {
	run     *run
	attempt *attempt
	file    io.WriteCloser

	// One of these is open along with the file.
	text    io.WriteCloser
	records record.WriteCloser
	buf     []byte
}

// writePart has fill write the attempt's part file, and makes it durable.
func (r *run) writePart(a *attempt, fill func(*part) error) error {
	p := &part{run: r, attempt: a}
	err := fill(p)
	if err == nil && p.file == nil && !r.job.LazyOutput {
		err = p.openRecords()
	}
	var closeErr error
	for _, layer := range []io.Closer{p.text, p.records, p.file} {
		if layer != nil && (closeErr == nil || layer == p.file) {
			closeErr = errors.Join(closeErr, layer.Close())
		}
	}
	if err == nil && closeErr != nil {
		err = p.failed(closeErr)
	}
	return err
}

func (p *part) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s of %s: %w", p.attempt.part, p.run.job.Output, err)
}

func (p *part) open() (err error) {
	r, a := p.run, p.attempt
	if !r.format.WritesFiles() {
		p.file = nowhere{}
		return nil
	}
	a.part = fmt.Sprintf("part-%05d%s", a.number, r.format.Extension())
	p.file, err = r.output.Create(a.id, a.part)
	return p.failed(err)
}

func (p *part) openRecords() error {
	if err := p.open(); err != nil {
		return err
	}
	p.records = p.run.format.NewWriter(p.file)
	return nil
}

// Write writes one record.
func (p *part) Write(key, value []byte) error {
	if p.records == nil {
		if err := p.openRecords(); err != nil {
			return err
		}
	}
	return p.failed(p.records.Write(key, value))
}

// WriteLines writes the records of a block. Nearly always it is fit to be written as it is.
func (p *part) WriteLines(block []byte, separator string, keyFields int) (n int64, err error) {
	ours, plain := p.run.format.PlainLines()
	if plain && ours == separator && len(separator) == 1 && keyFields == 1 {
		if n, all := countIfAllCut(block, separator[0]); all {
			return n, p.writeText(block)
		}
	}
	p.buf = p.buf[:0]
	for line := range bytes.Lines(block) {
		n++
		key, value := framing.Cut(line[:len(line)-1], separator, keyFields)
		if plain {
			p.buf = append(append(append(append(p.buf, key...), ours...), value...), '\n')
		} else if err := p.Write(key, value); err != nil {
			return n, err
		}
	}
	if plain {
		err = p.writeText(p.buf)
	}
	return n, err
}

// countIfAllCut counts the lines of block, if each has a separator after its key.
func countIfAllCut(block []byte, separator byte) (n int64, all bool) {
	for ; len(block) > 0; n++ {
		cut, end := lines.First(block, separator)
		if cut == end {
			return 0, false
		}
		block = block[end+1:]
	}
	return n, true
}

func (p *part) writeText(text []byte) error {
	if p.text == nil {
		if err := p.open(); err != nil {
			return err
		}
		p.text = p.run.format.Compress(p.file)
	}
	_, err := p.text.Write(text)
	return p.failed(err)
}

// finishedLines takes lines that already have the part's separator.
type finishedLines struct{ *part }

func (f finishedLines) Write(text []byte) (int, error) { return len(text), f.writeText(text) }

type nowhere struct{}

func (nowhere) Write(p []byte) (int, error) { return len(p), nil }
func (nowhere) Close() error                { return nil }
