package retry

import (
	"context"
	"math"
	"time"
)

// Clock is how a [Retrier] waits.
type Clock interface {
	// Sleep returns nil after d, or the context's error as soon as it ends.
	Sleep(ctx context.Context, d time.Duration) error
}

type wallClock struct{}

func (wallClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// wholeMilliseconds truncates ms, and saturates where a Duration would overflow.
func wholeMilliseconds(ms float64) time.Duration {
	const longest = math.MaxInt64 / time.Millisecond
	return time.Duration(between(0, ms, float64(longest))) * time.Millisecond
}
