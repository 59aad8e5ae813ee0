package streaming

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"strconv"
)

// Values is the values of one key. They are read from the input as they are
// asked for, so a group never has to fit in memory.
type Values struct {
	t      *Task
	layout keyLayout

	key    []byte
	lo, hi uint64 // the key's head
	// The group's first line is taken with its key. Until it has been yielded,
	// its value is that many bytes before the end of the line; then this is -1.
	firstSize int
	ended     bool
}

// All yields the values that have not been yielded yet. Each is valid until
// the next.
func (v *Values) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			if value, ok := v.next(); !ok || !yield(value) {
				return
			}
		}
	}
}

func (v *Values) next() (value []byte, ok bool) {
	in := &v.t.in
	if size := v.firstSize; size >= 0 {
		v.firstSize = -1
		return in.block[in.pos-1-size : in.pos-1], true
	}
	if in.pos > 0 && in.block[in.pos-1] != '\n' {
		panic(errAppended)
	}
	rest, n := in.block[in.pos:], len(v.key)
	if !v.layout.plain || len(rest) <= max(n, headSize) {
		return v.nextOfAnyLayout()
	}
	// The key and the byte after it tell a line of this group, with no search.
	lo, hi := maskedHead(rest, n)
	if (lo^v.lo)|(hi^v.hi) != 0 || (rest[n] != '\t' && rest[n] != '\n') || (n > headSize && string(rest[:n]) != string(v.key)) {
		v.ended = true
		return nil, false
	}
	length := bytes.IndexByte(rest, '\n')
	in.take(length)
	return rest[min(n+1, length):length], true
}

func (v *Values) nextOfAnyLayout() (value []byte, ok bool) {
	if in := &v.t.in; v.t.refill() {
		line, _, _ := bytes.Cut(in.block[in.pos:], []byte{'\n'})
		if key, value := v.layout.cut(line); bytes.Equal(key, v.key) {
			in.take(len(line))
			return value, true
		}
	}
	v.ended = true
	return nil, false
}

// start begins a group with the line that is waiting.
func (v *Values) start() {
	in := &v.t.in
	line := in.block[in.pos:]
	line = line[:bytes.IndexByte(line, '\n')]
	in.take(len(line))
	var key, value []byte
	if tab := bytes.IndexByte(line, '\t'); tab >= 0 && v.layout.plain {
		key, value = line[:tab], line[tab+1:]
	} else {
		key, value = v.layout.cut(line)
	}
	v.firstSize, v.ended = len(value), false
	// The key is copied because a long group outlasts the block.
	if isShort(key) {
		*(*[headSize]byte)(v.key[:headSize]) = [headSize]byte(key[:headSize])
		v.key = v.key[:len(key)]
	} else {
		v.key = append(v.key[:0], key...)
	}
	v.lo, v.hi = maskedHead(v.key, len(key))
}

func (reduce ReduceFunc) reduceGroups(t *Task) error {
	layout, err := newKeyLayout(t)
	if err != nil {
		return err
	}
	v := &Values{t: t, layout: layout, key: make([]byte, 0, headSize)}
	t.subject = func() []byte { return v.key }
	order := orderCheck{separator: layout.beforeValue}
	for (t.in.pos < len(t.in.block) && t.err == nil) || t.refill() {
		v.start()
		if t.in.byHand {
			if err := order.admit(v.key); err != nil {
				return err
			}
		}
		if err := reduce(t, v.key, v); err != nil {
			return err
		}
		for !v.ended {
			v.next()
		}
	}
	return nil
}

// A keyLayout tells where the key of a reducer's line ends.
type keyLayout struct {
	plain                  bool // one field, then a tab
	fields                 int
	withinKey, beforeValue []byte
	// An engine writes the separator even after a key with too few fields.
	alwaysSeparated bool
}

func newKeyLayout(t *Task) (keyLayout, error) {
	const property = "stream.num.map.output.key.fields"
	fields, err := strconv.Atoi(cmp.Or(t.Setting(property), "1"))
	if err != nil || fields < 1 {
		return keyLayout{}, fmt.Errorf("%s is %q; it must be a number from 1 up", property, t.Setting(property))
	}
	within := cmp.Or(t.Setting("stream.map.output.field.separator"), "\t")
	before := "\t"
	if t.in.byHand {
		before = within // Nothing stands between the mapper and us to change it.
	}
	before = cmp.Or(t.Setting("stream.reduce.input.field.separator"), before)
	return keyLayout{fields == 1 && before == "\t", fields, []byte(within), []byte(before), !t.in.byHand}, nil
}

func (l *keyLayout) cut(line []byte) (key, value []byte) {
	rest := line
	for i := 1; i < l.fields && len(rest) > 0; i++ {
		_, rest, _ = bytes.Cut(rest, l.withinKey)
	}
	if _, value, ok := bytes.Cut(rest, l.beforeValue); ok {
		return line[:len(line)-len(value)-len(l.beforeValue)], value
	}
	if l.alwaysSeparated {
		line = bytes.TrimSuffix(line, l.beforeValue)
	}
	return line, nil
}
