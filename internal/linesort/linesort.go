// Package linesort is `riffle sort`: the shuffle's order for lines in a pipe.
package linesort

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/streaming"
)

// Options say what to sort and how.
type Options struct {
	Files  []string // standard input if there are none, and for "-"
	Output string   // standard output if empty

	// Keys are specs such as "2,2nr". Without any, the key is the first field.
	Keys             []string
	Numeric, Reverse bool   // for keys that have no flags of their own
	Separator        string // a tab if empty

	Memory int64
	Meter  *status.Meter
}

// Sort writes the input's lines in the order of their keys. Lines with equal
// keys keep their order. As in a job, a byte-order mark is dropped and UTF-16
// becomes UTF-8; nothing else is changed.
func Sort(ctx context.Context, options Options, stdin io.Reader, stdout io.Writer) error {
	err := sortLines(ctx, options, stdin, stdout)
	if err != nil && options.Output == "" {
		streaming.MarkBroken(stdout)
	}
	return err
}

func sortLines(ctx context.Context, options Options, stdin io.Reader, stdout io.Writer) error {
	order, err := options.order()
	if err != nil {
		return err
	}
	out, err := openOutput(options.Output, stdout)
	if err != nil {
		return err
	}
	defer out.abandon()
	if options.Memory == 0 {
		options.Memory = sorter.MachineShare()
	}
	s := sorter.New(sorter.Options{Memory: options.Memory})
	defer s.Close()

	c := collector{Options: options, order: order, writer: s.NewWriter(ctx, 0)}
	c.Separator = cmp.Or(c.Separator, "\t")
	if err := c.readAll(ctx, stdin); err != nil {
		return err
	}
	if err := s.Finish(ctx); err != nil {
		return err
	}
	layout := sorter.KeyAndValue
	if order != nil {
		layout = sorter.ValueOnly
	}
	options.Meter.Begin("write", status.Rows, s.Records())
	err = s.Read(ctx, 0, layout, func(b *sorter.Block) error {
		options.Meter.Add(int64(b.Records))
		_, err := out.Write(b.Data)
		return err
	})
	if err != nil {
		return err
	}
	return out.commit()
}

var keySpec = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[1-9]\d*(\.[1-9]\d*)?[nr]*(,[1-9]\d*(\.\d+)?[nr]*)?$`)
})

// order returns nil for the byte order of the first field. Where Hadoop would
// ignore a spec that it does not understand, this refuses it.
func (o Options) order() (keys.Order, error) {
	if o.Separator == `\t` {
		return nil, fmt.Errorf(`-t %s is a backslash and a t; a tab is the default, so leave -t out`, o.Separator)
	}
	var flags string
	if o.Numeric {
		flags += "n"
	}
	if o.Reverse {
		flags += "r"
	}
	specs := o.Keys
	if len(specs) == 0 {
		if flags == "" {
			return nil, nil
		}
		specs = []string{"1,1"}
	}
	var words []string
	for _, spec := range specs {
		if !keySpec().MatchString(spec) {
			return nil, fmt.Errorf("-k %s: a key is FIELD[.CHAR][,FIELD[.CHAR]], counted from 1, with n for numeric and r for reverse, as in -k2,2nr", spec)
		}
		own := strings.Repeat("n", min(1, strings.Count(spec, "n"))) + strings.Repeat("r", min(1, strings.Count(spec, "r")))
		words = append(words, "-k"+strings.NewReplacer("n", "", "r", "").Replace(spec)+cmp.Or(own, flags))
	}
	return keys.NewFieldOrder(strings.Join(words, " "), o.Separator)
}

// A collector adds lines to the sorter.
type collector struct {
	Options
	order  keys.Order
	writer *sorter.Writer
	buf    []byte
}

func (c *collector) readAll(ctx context.Context, stdin io.Reader) error {
	var total int64
	for _, name := range c.Files {
		if info, err := os.Stat(name); err == nil {
			total += info.Size()
		}
	}
	c.Meter.Begin("read", status.Bytes, total)
	if len(c.Files) == 0 {
		c.Files = []string{"-"}
	}
	for _, name := range c.Files {
		if err := c.readFile(ctx, name, stdin); err != nil {
			return err
		}
	}
	return c.writer.Commit()
}

func (c *collector) readFile(ctx context.Context, name string, in io.Reader) error {
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	if file, ok := in.(*os.File); ok {
		proc.GrowPipe(file)
	}
	reader := lines.NewReader(textfile.Decode(in), lines.LF)
	defer reader.Release()
	for block := reader.Block(); block != nil; block = reader.Block() {
		if reader.Offset() == 0 {
			// Sorted into the middle, a byte-order mark would become part of a key.
			block = bytes.TrimPrefix(block, []byte("\uFEFF"))
			if !reader.Terminated() && len(block) == 1 {
				break // The mark alone is not a line.
			}
		}
		if bytes.Contains(block, []byte(streaming.BrokenMark+"\n")) {
			return fmt.Errorf("%s: %w", name, streaming.ErrBroken)
		}
		if err := cmp.Or(context.Cause(ctx), c.add(block)); err != nil {
			return err
		}
		c.Meter.Add(int64(len(block)))
	}
	if err := reader.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (c *collector) add(block []byte) (err error) {
	separator := []byte(c.Separator)
	for len(block) > 0 && err == nil {
		cut, end := lines.First(block, separator[0])
		line := block[:end+1]
		block = block[end+1:]
		if c.order != nil {
			key := c.order.Append(c.buf[:0], line[:end])
			c.buf = append(key, line...)
			err = c.writer.Add(0, c.buf, len(key))
			continue
		}
		if len(separator) > 1 {
			key, _, _ := bytes.Cut(line[:end], separator)
			cut = len(key)
		}
		err = c.writer.Add(0, line, cut)
	}
	return err
}
