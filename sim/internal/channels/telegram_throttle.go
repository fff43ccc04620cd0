package channels

import (
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	throttleMs = 1000
	// A group gets so many requests in each period, counted from its first.
	groupQuota    = 20
	groupPeriodMs = 60_000
)

// throttle is grammY's, which all the clients of one bot share. It spaces out attempts, failed ones, edits and deletes too.
type throttle struct {
	started bool
	// period is the group's current one, from 0, and used its requests so far.
	period int64
	used   int
}

func (r *telegramRun) awaitThrottle() {
	t, c := r.throttle, r.world.Clock()
	if r.Shape.Group {
		r.awaitQuota()
	}
	if t.started && r.Has(release.Throttle) {
		r.world.Hold(wire.Throttle, r.sinceAttempt, throttleMs)
	}
	t.started = true
	c.Reset(r.sinceAttempt)
}

func (r *telegramRun) awaitQuota() {
	t, c := r.throttle, r.world.Clock()
	if !t.started {
		c.Reset(r.sinceFirst)
	}
	if period := clock.Settle(c, r.sinceFirst, clock.Origin, func(ms int64) int64 { return ms / groupPeriodMs }); period > t.period {
		t.period, t.used = period, 0
	}
	if t.used == groupQuota {
		t.period, t.used = t.period+1, 0
		r.world.Hold(wire.GroupQuota, r.sinceFirst, t.period*groupPeriodMs)
	}
	t.used++
}
