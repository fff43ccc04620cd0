package outer

import (
	"context"
	"errors"
	"net/http"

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

// isReplayable reports whether the queue would repeat send n, which has failed.
func (d *delivery) isReplayable(n int) bool {
	if d.Replays == release.ReplaysAll {
		f, _ := errors.AsType[wire.Failure](d.attempts.last())
		return f.Kind != fault.Timeout || n >= d.DiscordTimeoutFrom
	}
	earlier := d.attempts.errors[:len(d.attempts.errors)-1]
	for _, err := range earlier {
		if !d.isUnsent(err) {
			return false
		}
	}
	return d.isUnsent(d.attempts.last()) || len(earlier) > 0 && d.passesForUnsent(n)
}

// isUnsent reports whether the queue takes err as proof that nothing left.
func (d *delivery) isUnsent(err error) bool {
	restingCounts := d.UnsentWhileResting && !d.Discord
	f, answered := errors.AsType[wire.Failure](err)
	if !answered {
		return restingCounts && errors.Is(err, wire.ErrResting)
	}
	return f.Kind.NeverConnects() || restingCounts && f.Status == http.StatusMisdirectedRequest
}

// passesForUnsent reports whether the last error is overlooked after attempts that never left.
// Such a replay can post the reply twice.
func (d *delivery) passesForUnsent(n int) bool {
	f, answered := errors.AsType[wire.Failure](d.attempts.last())
	switch {
	case !answered:
		return false
	case !d.Discord:
		return f.Status != 0 && !f.HTML && !d.wasRefusedForGood()
	case f.Kind == fault.Timeout:
		return n >= d.DiscordTimeoutFrom
	}
	return f.Kind == fault.FetchFailed || f.Status != 0 && f.Status != http.StatusForbidden
}

// wasRefusedForGood reports whether Telegram said that the chat is gone or the bot blocked.
func (d *delivery) wasRefusedForGood() bool {
	f, answered := errors.AsType[wire.Failure](d.attempts.last())
	return answered && !d.Discord && f.Kind == fault.Status && !f.HTML &&
		(f.Status == http.StatusBadRequest || f.Status == http.StatusForbidden)
}
