package status

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// PostProperty gives a task the file in which to [Post] its progress. Standard
// error would not do: frequent lines there would cut into the mapper's own.
const PostProperty = "riffle_progress_file"

// Post writes how many bytes a task has read, and how many it expects, or 0.
func Post(name string, done, total int64) {
	// Progress is not worth a failure. The file is never truncated, so it never reads as empty.
	if file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintf(file, "%19d %19d\n", done, total)
		_ = file.Close()
	}
}

// A Board adds up the progress of tasks that fetch their own input, as those
// that read a table do. It is safe for concurrent use.
type Board struct {
	dir   string
	tasks int64
	meter *Meter

	mu              sync.Mutex
	running         map[int]bool
	finished, bytes int64 // the tasks that have succeeded, and what they read
}

// NewBoard returns a board for so many tasks, whose files are in dir.
func NewBoard(dir string, tasks int, meter *Meter) *Board {
	return &Board{dir: dir, tasks: int64(tasks), meter: meter, running: map[int]bool{}}
}

// File returns the value of [PostProperty] for a task.
func (b *Board) File(task int) string { return filepath.Join(b.dir, "progress-"+strconv.Itoa(task)) }

// Follow runs an attempt at a task, and meanwhile keeps the meter up to date.
func (b *Board) Follow(task int, attempt func() error) error {
	b.change(func() { b.running[task] = true })
	ended := make(chan error)
	go func() { ended <- attempt() }()
	for ticks := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ticks:
			b.change(func() {})
		case err := <-ended:
			b.change(func() {
				if done, _ := b.read(task); err == nil {
					b.finished, b.bytes = b.finished+1, b.bytes+done
				}
				delete(b.running, task)
				_ = os.Remove(b.File(task))
			})
			return err
		}
	}
}

// change applies an edit, and revises the meter. Tasks are taken to be equally large.
func (b *Board) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	bytes, shares := b.bytes, float64(b.finished)
	for task := range b.running {
		done, total := b.read(task)
		if bytes += done; total > 0 {
			shares += min(float64(done)/float64(total), 1)
		}
	}
	switch {
	case bytes == 0:
		b.meter.Revise(Tasks, b.finished, b.tasks)
	case shares == 0:
		b.meter.Revise(Bytes, bytes, 0)
	default:
		b.meter.Revise(Bytes, bytes, int64(float64(bytes)*float64(b.tasks)/shares))
	}
}

func (b *Board) read(task int) (done, total int64) {
	text, _ := os.ReadFile(b.File(task))
	_, _ = fmt.Sscan(string(text), &done, &total)
	return done, total
}
