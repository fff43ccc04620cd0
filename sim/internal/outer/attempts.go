package outer

import (
	"context"
	"errors"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// attempts is the world of a reply's sends. It keeps what the queue judges a failed
// send by, and gives a job that [Delivery.Later] has put off its turn.
type attempts struct {
	wire.World
	delivery *Delivery
	// errors has one for each attempt of the send, and failures one for each loop that gave up.
	errors   []error
	failures []failedLoop
	// postedSome says that a step of the send has succeeded.
	postedSome bool
}

// failedLoop is the error of a loop, and those of its attempts.
type failedLoop struct {
	err      error
	attempts []error
}

func (a *attempts) clear() { a.errors, a.failures, a.postedSome = a.errors[:0], a.failures[:0], false }

// Retry implements [wire.World].
func (a *attempts) Retry(ctx context.Context, loop *wire.Loop, op retry.Operation) error {
	if a.delivery.later != nil {
		loop, op = a.delivery.sharingTime(*loop, op)
	}
	first := len(a.errors)
	err := a.World.Retry(ctx, loop, func(ctx context.Context) error {
		err := op(ctx)
		a.errors = append(a.errors, err)
		return err
	})
	if err == nil {
		a.postedSome = true
	} else {
		a.failures = append(a.failures, failedLoop{err, a.errors[first:]})
	}
	return err
}

// behind returns the attempts of the loop whose error a send ended in.
func (a *attempts) behind(err error) []error {
	last := len(a.failures) - 1
	for last > 0 && !errors.Is(err, a.failures[last].err) {
		last--
	}
	return a.failures[last].attempts
}

// sharingTime returns the same loop and operation, with the job that was put off
// going before the first attempt that comes when it is due, even in mid-backoff.
func (d *Delivery) sharingTime(loop wire.Loop, op retry.Operation) (*wire.Loop, retry.Operation) {
	c := d.Stage.Clock()
	c.Reset(d.backoffEnd)
	loop.Pass = func(wait clock.Span) error {
		c.Set(d.backoffEnd, clock.Span{Drawn: -wait.Drawn, Shortest: -wait.Longest, Longest: -wait.Shortest})
		return nil
	}
	return &loop, func(ctx context.Context) error {
		if d.later != nil && !c.LeadsByLess(clock.Total, d.backoffEnd, d.laterMs) {
			job := d.later
			d.later = nil
			c.PassUntil(clock.Total, d.laterMs)
			job()
			d.Stage.Pause(loop.Layer, d.backoffEnd, 0, "backoff: what is left of the send's wait")
		}
		c.PassUntil(d.backoffEnd, 0)
		return op(ctx)
	}
}
