package outer

import (
	"context"
	"errors"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// attempts is the world of a reply's sends. It keeps what the queue judges a
// failed send by: one error for each attempt of its last loop.
type attempts struct {
	wire.World
	errors []error
}

func (a *attempts) Retry(ctx context.Context, loop *wire.Loop, op retry.Operation) error {
	a.errors = a.errors[:0]
	return a.World.Retry(ctx, loop, func(ctx context.Context) error {
		err := op(ctx)
		a.errors = append(a.errors, err)
		return err
	})
}

func (a *attempts) last() error { return a.errors[len(a.errors)-1] }

// ReplayRule is how the queue reads one channel's errors.
type ReplayRule interface {
	// IsUnsent reports whether the queue takes err as proof that nothing left.
	IsUnsent(err error) bool
	// Overlooks reports whether a send's last error goes unnoticed after attempts that never left.
	// Such a replay can post the reply twice.
	Overlooks(f wire.Failure, send int) bool
	// IsPermanent reports whether the queue knows that no replay can succeed.
	IsPermanent(f wire.Failure) bool
}

// NeverConnected reports whether err is a fault that comes before there is a connection.
func NeverConnected(err error) bool {
	f, answered := errors.AsType[wire.Failure](err)
	return answered && f.Kind.NeverConnects()
}

// isReplayable reports whether the queue would repeat send n, which has failed.
// It follows OpenClaw's isProvenDeliveryNotSentError.
func (d *delivery) isReplayable(n int) bool {
	f, answered := errors.AsType[wire.Failure](d.attempts.last())
	if d.Replays == release.ReplaysAll {
		return f.Kind != fault.Timeout || d.Rule.Overlooks(f, n)
	}
	earlier := d.attempts.errors[:len(d.attempts.errors)-1]
	for _, err := range earlier {
		if !d.Rule.IsUnsent(err) {
			return false
		}
	}
	return d.Rule.IsUnsent(d.attempts.last()) || len(earlier) > 0 && answered && d.Rule.Overlooks(f, n)
}

func (d *delivery) wasRefusedForGood() bool {
	f, answered := errors.AsType[wire.Failure](d.attempts.last())
	return answered && d.Rule.IsPermanent(f)
}
