// Package retry repeats an operation that may fail for a while.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Do calls op until it succeeds, returns a [Permanent] error, patience runs
// out or ctx ends. The pauses grow from 50 ms to 2 s. It returns op's last
// error, or the cause of ctx's end.
func Do(ctx context.Context, patience time.Duration, op func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 50 * time.Millisecond
	pauses.MaxInterval = 2 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, op() },
		backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(max(patience, time.Nanosecond)))
	return err
}

// Permanent marks an error that trying again cannot cure. It keeps nil as nil.
func Permanent(err error) error { return backoff.Permanent(err) }
