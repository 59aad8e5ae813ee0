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

	// The line last read. It may be the first of the next group.
	lineKey, value []byte
	state          groupState
}

type groupState int8

const (
	reading   groupState = iota
	unread               // the line is the group's first, and has not been yielded
	nextGroup            // the line belongs to another key
	ended                // there are no more lines
)

// All yields the values that have not been yielded yet. Each is valid until
// the next.
func (v *Values) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for v.next() && yield(v.value) {
			continue
		}
	}
}

func (v *Values) next() bool {
	if v.state != reading {
		first := v.state == unread
		if first {
			v.state = reading
		}
		return first
	}
	in := &v.t.in
	if len(in.block) == 0 && !v.t.refill() {
		v.state = ended
		return false
	}
	line := in.cutLine()
	if v.layout.plain {
		v.lineKey, v.value, _ = CutField(line)
	} else {
		v.lineKey, v.value = v.layout.cut(line)
	}
	if string(v.lineKey) == string(v.key) {
		return true
	}
	v.state = nextGroup
	in.record-- // An error is still about the group that has just ended.
	return false
}

func (reduce ReduceFunc) reduceGroups(t *Task) error {
	layout, err := newKeyLayout(t)
	if err != nil || !t.refill() {
		return err
	}
	v := &Values{t: t, layout: layout, key: make([]byte, 0, 64), state: nextGroup}
	v.lineKey, v.value = layout.cut(t.in.cutLine())
	t.in.record--
	order := orderCheck{separator: layout.beforeValue}
	for v.state == nextGroup {
		t.in.record++
		v.key, v.state = appendShort(v.key[:0], v.lineKey), unread
		t.subject = v.key
		if t.in.byHand {
			if err := order.admit(v.key); err != nil {
				return err
			}
		}
		if err := reduce(t, v.key, v); err != nil {
			return err
		}
		for v.state < nextGroup {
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
