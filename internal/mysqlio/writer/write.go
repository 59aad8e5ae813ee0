package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/internal/mysqlio/session"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

// batchesInFlight lets one batch be filled and one wait while one is sent.
const batchesInFlight = 3

// With these errors a server answers COMMIT by rolling back: a deadlock or a
// conflict in a cluster, and a server that has become read-only.
var commitRefusals = []int{1213, 1290, 3101}

// Write stores the rows and commits, if their producer has ended well. It
// returns the number of rows that SkipUnmatched passed over.
func (t Target) Write(ctx context.Context, rows *sidecar.Rows) (unmatched int64, err error) {
	t.Server.Scripts = t.Mode == Update
	s, err := session.Open(ctx, t.Server)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	layout, err := t.describe(ctx, s)
	if err != nil {
		return 0, err
	}
	sender := newSender(s, layout)
	defer sender.close()
	if err = transfer(ctx, sender, rows); err == nil {
		err = commit(ctx, s)
	}
	if refused, ok := errors.AsType[*rowError](err); ok {
		err = fmt.Errorf("%s: %w", rows.Place(refused.number), refused.cause)
	}
	switch {
	case err == nil:
		return sender.unmatched, nil
	case errors.Is(err, sidecar.ErrUnknownOutcome):
		return 0, fmt.Errorf("%w; table %s has either all of the rows or none: look before you repeat the write", err, t.Table)
	case !layout.facts.transactional:
		return 0, fmt.Errorf("%w; table %s may hold part of the rows", err, t.Table)
	}
	// Hanging up would do, but then a retry could still find the rows locked.
	_, _ = s.Exec(ctx, "ROLLBACK")
	return 0, fmt.Errorf("%w; table %s is unchanged", err, t.Table)
}

// transfer encodes and orders rows while the server works on the batch before.
func transfer(ctx context.Context, sender *sender, rows *sidecar.Rows) error {
	full, empty := make(chan *batch, batchesInFlight), make(chan *batch, batchesInFlight)
	for range batchesInFlight - 1 {
		empty <- newBatch()
	}
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		for b := range full {
			if err := sender.send(ctx, b); err != nil {
				return err
			}
			b.reset()
			empty <- b
		}
		return nil
	})
	group.Go(func() error {
		defer close(full)
		return produce(sender.Layout, rows, func(b *batch) (*batch, error) {
			full <- b
			select {
			case b = <-empty:
				return b, nil
			case <-running.Done():
				return nil, running.Err()
			}
		})
	})
	return group.Wait()
}

// produce sends at least one batch, even if it is empty.
func produce(l *Layout, rows *sidecar.Rows, send func(*batch) (*batch, error)) error {
	encoder, orderer, b := newEncoder(l), newOrderer(l, send), newBatch()
	defer orderer.close()
	for rows.Next() {
		text, err := encoder.appendRow(b.text, rows.Line())
		if err != nil {
			return &rowError{rows.Count(), err}
		}
		if b.extend(text, rows.Count()); b.full() {
			if b, err = orderer.add(b); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	b, err := orderer.add(b)
	if err != nil {
		return err
	}
	return orderer.flush(b)
}

func commit(ctx context.Context, s *session.Session) error {
	// A connection that is already dead is a known failure, not an unknown outcome.
	if _, err := s.Exec(ctx, "DO 0"); err != nil {
		return err
	}
	// An interruption from here on would only make the outcome unknown.
	_, err := s.Exec(context.WithoutCancel(ctx), "COMMIT")
	if err == nil || slices.Contains(commitRefusals, session.Code(err)) {
		return err
	}
	return fmt.Errorf("COMMIT got no answer, so %w: %w", sidecar.ErrUnknownOutcome, err)
}
