package status

import (
	"errors"
	"testing"
)

func TestBoardAddsUpTasks(t *testing.T) {
	meter := new(Meter)
	board := NewBoard(t.TempDir(), 4, meter)
	want := func(unit Unit, done, total int64) {
		t.Helper()
		board.change(func() {})
		if got, _ := meter.Read(); got.Unit != unit || got.Done != done || got.Total != total {
			t.Errorf("got %+v, want %d of %d %s", got, done, total, unit)
		}
	}
	_ = board.Follow(0, func() error {
		want(Tasks, 0, 4)
		Post(board.File(0), 10, 0)
		want(Bytes, 10, 0)
		Post(board.File(0), 50, 100)
		want(Bytes, 50, 400)
		Post(board.File(0), 200, 210)
		return nil
	})
	want(Bytes, 200, 800)
	_ = board.Follow(1, func() error {
		Post(board.File(1), 100, 100)
		want(Bytes, 300, 600)
		return errors.New("lost")
	})
	want(Bytes, 200, 800)
}
