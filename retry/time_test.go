package retry_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrylint/retrylint/retry"
)

func every(d time.Duration) retry.DelayFunc {
	return func(int, retry.Hint, float64) float64 { return float64(d.Milliseconds()) }
}

func TestNoWaitBeginsThatWouldOutlastTheTime(t *testing.T) {
	for _, tc := range []struct {
		name            string
		limit, deadline time.Duration
		attemptTakes    time.Duration
		clock           retry.Clock
		attempts        int
		elapsed         time.Duration
	}{
		{name: "deadline", deadline: 25 * time.Second, attempts: 3, elapsed: 20 * time.Second},
		{name: "a wait that ends on the deadline", deadline: 20 * time.Second, attempts: 2, elapsed: 10 * time.Second},
		{name: "limit", limit: 20 * time.Second, deadline: time.Hour, attempts: 3, elapsed: 20 * time.Second},
		{name: "attempts count too", limit: 20 * time.Second, deadline: time.Hour, attemptTakes: 3 * time.Second, attempts: 2,
			elapsed: 16 * time.Second},
		{name: "another clock has the limit, but no deadline", limit: 35 * time.Second, deadline: time.Second, clock: instantClock{},
			attempts: 4},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), tc.deadline)
				defer cancel()
				var decisions []retry.Decision
				r := retry.Retrier{
					Attempts: 100, Delay: every(10 * time.Second), MaxElapsed: tc.limit, Clock: tc.clock,
					OnEvent: func(e retry.Event) { decisions = append(decisions, e.Decision) },
				}
				start := time.Now()
				err := r.Do(ctx, func(context.Context) error { time.Sleep(tc.attemptTakes); return errFlaky })
				want := append(slices.Repeat([]retry.Decision{retry.Retrying}, tc.attempts-1), retry.OutOfTime)
				if !slices.Equal(decisions, want) || time.Since(start) != tc.elapsed {
					t.Errorf("%v after %v, want %v after %v", decisions, time.Since(start), want, tc.elapsed)
				}
				for _, target := range []error{retry.ErrOutOfTime, context.DeadlineExceeded, errFlaky} {
					if !errors.Is(err, target) {
						t.Errorf("%v does not match %v", err, target)
					}
				}
			})
		})
	}
}

func TestDoGivesNoResultOfAFailedAttempt(t *testing.T) {
	got, err := retry.Do(t.Context(), retry.Retrier{Attempts: 2}, func(context.Context) (int, error) { return 7, errFlaky })
	if got != 0 || !errors.Is(err, retry.ErrExhausted) {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestTheLoopDoesNotAllocate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := retry.Retrier{
			Attempts: 100, Delay: defaults.Delay, MaxElapsed: time.Hour, Gate: new(retry.Gate),
			Classify: hinting, OnEvent: func(retry.Event) {},
		}
		var flood error = floodWait(time.Second)
		allocations := func(ctx context.Context, failures int) float64 {
			return testing.AllocsPerRun(10, func() {
				left := failures
				_, _ = retry.Do(ctx, r, func(context.Context) (int, error) {
					left--
					if left >= 0 {
						return 0, flood
					}
					return 1, nil
				})
			})
		}
		if n := allocations(t.Context(), 0) + allocations(context.Background(), 50); n != 0 {
			t.Errorf("%v allocations", n)
		}
		// A wait that can be interrupted needs a timer, which the later ones share.
		if one, many := allocations(t.Context(), 1), allocations(t.Context(), 50); many != one {
			t.Errorf("%v allocations with one wait, %v with fifty", one, many)
		}
	})
}
