package status

import (
	"sync"
	"sync/atomic"
	"time"
)

// A Unit is what a phase counts.
type Unit string

// The units of progress.
const (
	Bytes   Unit = "bytes"
	Rows    Unit = "rows"
	Files   Unit = "files"
	Tasks   Unit = "tasks"
	Percent Unit = "percent"
)

// A Reading is a Meter's state at one moment.
type Reading struct {
	Phase string
	Unit  Unit
	Done  int64
	Total int64 // 0 when unknown
	Since time.Time
}

// A Meter carries progress from the code that works to the code that shows it.
// It is safe for concurrent use, and a nil Meter discards everything.
type Meter struct {
	done  atomic.Int64
	mu    sync.Mutex
	phase Reading
	notes []string
}

// Begin starts a phase of total units; 0 means that the total is unknown.
func (m *Meter) Begin(phase string, unit Unit, total int64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.phase = Reading{Phase: phase, Unit: unit, Total: total, Since: time.Now()}
	m.done.Store(0)
}

// Add records n more units of the current phase. Call it per block, not per record.
func (m *Meter) Add(n int64) {
	if m != nil {
		m.done.Add(n)
	}
}

// Revise replaces the figures of the current phase, whose total is an estimate.
func (m *Meter) Revise(unit Unit, done, total int64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.phase.Unit, m.phase.Total = unit, total
	m.done.Store(done)
}

// Note queues a line for the user, such as a retry or a job's tracking address.
func (m *Meter) Note(line string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes = append(m.notes, line)
}

// Peek returns the current state.
func (m *Meter) Peek() Reading {
	if m == nil {
		return Reading{}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	reading := m.phase
	reading.Done = m.done.Load()
	return reading
}

// Read returns the current state and the notes queued since the last call.
func (m *Meter) Read() (Reading, []string) {
	if m == nil {
		return Reading{}, nil
	}
	m.mu.Lock()
	notes := m.notes
	m.notes = nil
	m.mu.Unlock()
	return m.Peek(), notes
}
