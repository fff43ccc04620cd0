package outer

import (
	"errors"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// ReplayRule is how the queue reads one channel's errors.
type ReplayRule interface {
	// IsUnsent reports whether the queue takes err as proof that nothing left.
	IsUnsent(err error) bool
	// IsMarkedLast reports whether err is proof only as a send's last error. The channel then throws a new error in its place,
	// which is marked as not dispatched and hides the earlier attempts. From an earlier attempt it has no mark, and proves nothing.
	IsMarkedLast(err error) bool
	// Overlooks reports whether a send's last error goes unnoticed after attempts that never left.
	// Such a replay can post the reply twice.
	Overlooks(f wire.Failure, send int) bool
	// IsPermanent reports whether the queue knows that no replay can succeed.
	IsPermanent(f wire.Failure) bool
}

// isReplayable reports whether the queue would repeat the current send, which has failed in these attempts.
// It follows OpenClaw's isProvenDeliveryNotSentError.
func (d *Delivery) isReplayable(attempts []error) bool {
	earlier, last := attempts[:len(attempts)-1], attempts[len(attempts)-1]
	f, answered := errors.AsType[wire.Failure](last)
	if d.Queue.Replays == release.ReplaysAll {
		return f.Kind != fault.Timeout || d.Rule.Overlooks(f, d.Sends)
	}
	if d.Rule.IsMarkedLast(last) {
		return true
	}
	if slices.ContainsFunc(earlier, func(err error) bool { return !d.Rule.IsUnsent(err) || d.Rule.IsMarkedLast(err) }) {
		return false
	}
	return d.Rule.IsUnsent(last) || len(earlier) > 0 && answered && d.Rule.Overlooks(f, d.Sends)
}
