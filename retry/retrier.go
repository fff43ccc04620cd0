package retry

import (
	"context"
	"math/rand/v2"
)

// Operation is one try at one request.
type Operation func(ctx context.Context) error

// Retrier is the attempt loop. It keeps no state between calls, so it is safe
// for concurrent use as long as its functions and clock are. The zero value
// makes one attempt.
type Retrier struct {
	// Attempts is the number of tries in all, the first included.
	Attempts int
	// Classify judges each error. If it is nil, every error is retried.
	Classify func(error) Verdict
	// Delay gives each wait. If it is nil, there is none.
	Delay DelayFunc
	// AtMostOnce repeats a request only after errors that prove it unprocessed.
	AtMostOnce bool
	// OnEvent, if set, hears of each decision before it is carried out.
	OnEvent func(Event)
	// Clock defaults to the wall clock.
	Clock Clock
	// Rand draws a number in [0, 1) for each wait. It defaults to math/rand/v2.
	Rand func() float64
}

// Do runs op until it succeeds or the retrier gives up, in which case the
// error is an [*Error]. Ending ctx interrupts a wait.
func (r Retrier) Do(ctx context.Context, op Operation) error {
	if err := ctx.Err(); err != nil {
		return &Error{Why: err}
	}
	r.fillDefaults()
	for attempt := 1; ; attempt++ {
		event := Event{Attempt: attempt, Err: op(ctx)}
		if event.Err == nil {
			r.OnEvent(event)
			return nil
		}
		event.Verdict = r.Classify(event.Err)
		var why error
		if event.Decision, why = r.decide(ctx, attempt, event.Verdict); why == nil {
			if why = r.wait(ctx, event); why == nil {
				continue
			}
			event.Decision = Canceled
		}
		r.OnEvent(event)
		return &Error{Attempts: attempt, Why: why, Last: event.Err}
	}
}

func (r *Retrier) decide(ctx context.Context, attempt int, v Verdict) (Decision, error) {
	switch {
	case ctx.Err() != nil:
		return Canceled, ctx.Err()
	case !v.Retry:
		return Permanent, ErrPermanent
	case r.AtMostOnce && !v.Unprocessed:
		return Unsafe, ErrUnsafe
	case attempt >= r.Attempts:
		return Exhausted, ErrExhausted
	}
	return Retrying, nil
}

func (r *Retrier) wait(ctx context.Context, event Event) error {
	hint := event.Verdict.Hint
	event.Wait = wholeMilliseconds(r.Delay(event.Attempt, hint, r.Rand()))
	event.Early = hint.Given && event.Wait < wholeMilliseconds(hint.Ms)
	event.MayDuplicate = !event.Verdict.Unprocessed
	r.OnEvent(event)
	if err := r.Clock.Sleep(ctx, event.Wait); err != nil {
		return err
	}
	// A wait of zero can finish although the context has ended.
	return ctx.Err()
}

func (r *Retrier) fillDefaults() {
	if r.Classify == nil {
		r.Classify = func(error) Verdict { return Verdict{Retry: true} }
	}
	if r.Delay == nil {
		r.Delay = func(int, Hint, float64) float64 { return 0 }
	}
	if r.OnEvent == nil {
		r.OnEvent = func(Event) {}
	}
	if r.Clock == nil {
		r.Clock = wallClock{}
	}
	if r.Rand == nil {
		r.Rand = rand.Float64
	}
}
