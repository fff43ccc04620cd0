package retry

import (
	"context"
	"math"
	"math/rand/v2"
	"time"
)

// Operation is one try at one request.
type Operation func(ctx context.Context) error

// Retrier is the attempt loop. It keeps no state of its own between calls, so
// it is safe for concurrent use as long as its functions and clock are. The
// zero value makes one attempt.
type Retrier struct {
	// Attempts is the number of tries in all, the first included.
	Attempts int
	// Classify judges each error. If it is nil, every error is retried.
	Classify func(error) Verdict
	// Delay gives each wait. If it is nil, the wait is the server's hint, or else none.
	Delay DelayFunc
	// AtMostOnce repeats a request only after errors that prove it unprocessed.
	AtMostOnce bool
	// OnEvent, if set, hears of each decision before it is carried out.
	OnEvent func(Event)
	// Clock defaults to the wall clock.
	Clock Clock
	// Rand draws a number in [0, 1) for each wait. It defaults to math/rand/v2.
	Rand func() float64
	// MaxElapsed, if above 0, limits a call's total time: no wait begins that
	// would end after it. Only the context cuts an attempt short.
	MaxElapsed time.Duration
	// Gate, if set, holds each attempt while a hint to any of its users lasts.
	Gate *Gate
}

// Do is [Retrier.Do] for an operation that has a result. On failure the result
// is the zero value.
func Do[T any](ctx context.Context, r Retrier, op func(context.Context) (T, error)) (T, error) {
	var result T
	err := r.Do(ctx, func(ctx context.Context) (err error) {
		result, err = op(ctx)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return result, nil
}

// Do runs op until it succeeds or the retrier gives up, in which case the
// error is an [*Error]. Ending ctx interrupts a wait. A wait that would outlast
// its deadline is not begun: the call ends at once with [ErrOutOfTime].
func (r Retrier) Do(ctx context.Context, op Operation) error {
	pace := pacer{clock: r.Clock, gate: r.Gate, limit: r.MaxElapsed}
	if why := pace.begin(ctx); why != nil {
		return &Error{Why: why}
	}
	for attempt := 1; ; attempt++ {
		event := Event{Attempt: attempt, Err: op(ctx)}
		if event.Err == nil {
			r.report(&event)
			return nil
		}
		event.Verdict = r.classify(event.Err)
		r.Gate.heed(event.Verdict)
		why := r.refusal(ctx, &event)
		if why == nil {
			why = r.wait(ctx, &pace, event)
		}
		if why != nil {
			event.Decision = decisionFor(why)
			r.report(&event)
			return &Error{Attempts: attempt, Why: why, Last: event.Err}
		}
	}
}

// refusal says why no attempt may follow a failed one, or is nil.
func (r *Retrier) refusal(ctx context.Context, failed *Event) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !failed.Verdict.Retry:
		return ErrPermanent
	case r.AtMostOnce && !failed.Verdict.Unprocessed:
		return ErrUnsafe
	case failed.Attempt >= r.Attempts:
		return ErrExhausted
	}
	return nil
}

func (r *Retrier) wait(ctx context.Context, pace *pacer, event Event) error {
	hint := event.Verdict.Hint
	h := r.Gate.hold()
	h.left = max(h.left, r.delay(event.Attempt, hint))
	if !pace.allows(ctx, h.left) {
		return ErrOutOfTime
	}
	event.Decision, event.Wait = Retrying, h.left
	event.Early = hint.Given && event.Wait < wholeMilliseconds(hint.Ms) && !r.Gate.heeds(event.Verdict)
	event.MayDuplicate = !event.Verdict.Unprocessed
	r.report(&event)
	return pace.pause(ctx, h)
}

func (r *Retrier) classify(err error) Verdict {
	if r.Classify == nil {
		return Verdict{Retry: true}
	}
	return r.Classify(err)
}

func (r *Retrier) delay(attempt int, hint Hint) time.Duration {
	draw := r.Rand
	if draw == nil {
		draw = rand.Float64
	}
	u := draw()
	switch {
	case r.Delay != nil:
		return wholeMilliseconds(r.Delay(attempt, hint, u))
	case hint.Given && hint.Ms > 0:
		return wholeMilliseconds(math.Ceil(hint.Ms))
	}
	return 0
}

func (r *Retrier) report(event *Event) {
	if r.OnEvent != nil {
		r.OnEvent(*event)
	}
}
