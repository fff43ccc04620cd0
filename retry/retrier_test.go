package retry_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrylint/retrylint/retry"
)

var errFlaky = &fs.PathError{Op: "send", Err: fs.ErrClosed}

func failing(times int) retry.Operation {
	return func(context.Context) error {
		if times--; times >= 0 {
			return errFlaky
		}
		return nil
	}
}

type instantClock struct{}

func (instantClock) Sleep(context.Context, time.Duration) error { return nil }

func TestDecisions(t *testing.T) {
	for _, tc := range []struct {
		name       string
		verdict    retry.Verdict
		atMostOnce bool
		failures   int
		want       []retry.Decision
		why        error
	}{
		{"recovers", retry.Verdict{Retry: true}, false, 2, []retry.Decision{retry.Retrying, retry.Retrying, retry.Succeeded}, nil},
		{"runs out", retry.Verdict{Retry: true}, false, 3, []retry.Decision{retry.Retrying, retry.Retrying, retry.Exhausted}, retry.ErrExhausted},
		{"permanent", retry.Verdict{}, false, 1, []retry.Decision{retry.Permanent}, retry.ErrPermanent},
		{"at most once, ambiguous", retry.Verdict{Retry: true}, true, 1, []retry.Decision{retry.Unsafe}, retry.ErrUnsafe},
		{"at most once, unprocessed", retry.Verdict{Retry: true, Unprocessed: true}, true, 1, []retry.Decision{retry.Retrying, retry.Succeeded},
			nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var got []retry.Decision
			err := retry.Retrier{
				Attempts: 3, AtMostOnce: tc.atMostOnce,
				Classify: func(error) retry.Verdict { return tc.verdict },
				OnEvent:  func(e retry.Event) { got = append(got, e.Decision) },
			}.Do(t.Context(), failing(tc.failures))
			if !slices.Equal(got, tc.want) || !errors.Is(err, tc.why) {
				t.Fatalf("got %v and %v, want %v and %v", got, err, tc.want, tc.why)
			}
			if last, _ := errors.AsType[*fs.PathError](err); err != nil && last != errFlaky {
				t.Errorf("%v does not wrap the last error", err)
			}
		})
	}
}

func TestEventMarksEarlyRetriesAndDuplicates(t *testing.T) {
	var got retry.Event
	r := retry.Retrier{
		Attempts: 2, Delay: defaults.Delay, Clock: instantClock{}, Rand: func() float64 { return 0.5 },
		Classify: func(error) retry.Verdict { return retry.Verdict{Retry: true, Hint: retry.HintMs(45000)} },
		OnEvent: func(e retry.Event) {
			if e.Decision == retry.Retrying {
				got = e
			}
		},
	}
	if err := r.Do(t.Context(), failing(1)); err != nil || got.Wait != 30*time.Second || !got.Early || !got.MayDuplicate {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCancellationInterruptsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		forever := func(int, retry.Hint, float64) float64 { return math.Inf(1) }
		err := retry.Retrier{Attempts: 2, Delay: forever}.Do(ctx, failing(2))
		if !errors.Is(err, context.Canceled) || !errors.Is(err, errFlaky) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v of virtual time", err, time.Since(start))
		}
	})
}

func TestEndedContextMakesNoAttempt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	op := func(context.Context) error { t.Error("the operation ran"); return nil }
	for _, err := range []error{retry.Retrier{}.Do(ctx, op), retry.Flow(ctx, op)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestConcurrentCallsKeepTheirOwnBudgets(t *testing.T) {
	r := retry.Retrier{Attempts: 3, Delay: defaults.Delay, Clock: instantClock{}}
	var group sync.WaitGroup
	for i := range 64 {
		group.Go(func() {
			if err := r.Do(t.Context(), failing(i%4)); (err != nil) != (i%4 == 3) {
				t.Errorf("%d failures: got %v", i%4, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkAttempt(b *testing.B) {
	b.ReportAllocs()
	r := retry.Retrier{Attempts: math.MaxInt, Delay: defaults.Delay, Clock: instantClock{}}
	if err := r.Do(b.Context(), failing(b.N)); err != nil {
		b.Fatal(err)
	}
}
