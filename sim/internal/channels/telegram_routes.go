package channels

import (
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	routeCount           = 3
	faultsBeforeRest     = 5
	successesBeforeProbe = 5
	firstRestMs          = 10_000
	longestRestMs        = 60_000
)

// routes are the ways to reach Telegram: normal, IPv4 only, a fixed address.
// The sender stays on the one that last worked, and now and then probes the first.
type routes struct {
	health    [routeCount]routeHealth
	sinceRest [routeCount]clock.Watch
	count     int
	current   int
	successes int
	probe     bool
}

type routeHealth struct {
	faults int
	restMs int64 // the length of its latest rest; 0 after any answer
}

func (t *telegramAdapter) newRoutes(watches *clock.Watches) routes {
	rs := routes{count: routeCount}
	if t.VerbatimDNS && t.Has(release.VerbatimDisablesRoutes) {
		rs.count = 1
	}
	for route := range rs.count {
		rs.sinceRest[route] = watches.New()
	}
	return rs
}

func (rs *routes) moveTo(route int) { rs.current, rs.successes, rs.probe = route, 0, false }

func (rs *routes) advance() bool {
	if rs.current == rs.count-1 {
		return false
	}
	rs.moveTo(rs.current + 1)
	return true
}

func (rs *routes) resting(c clock.Clock, route int) bool {
	return clock.Before(c, rs.sinceRest[route], rs.health[route].restMs)
}

func (rs *routes) answered(route int) {
	rs.health[route] = routeHealth{}
	if route < rs.current {
		rs.moveTo(route)
	} else if rs.current > 0 {
		rs.successes++
		if rs.successes == successesBeforeProbe {
			rs.successes, rs.probe = 0, true
		}
	}
}

func (rs *routes) faulted(c clock.Clock, route int) {
	h := &rs.health[route]
	h.faults++
	if h.faults == faultsBeforeRest {
		h.faults, h.restMs = 0, min(longestRestMs, max(firstRestMs, 2*h.restMs))
		c.Reset(rs.sinceRest[route])
	}
}

// pass tries the routes in turn, with no wait and at no cost in attempts.
func (r *telegramRun) pass(call *call) (err error) {
	rs, c := &r.routes, r.world.Clock()
	call.passLeftMs = r.deadlineMs(call.op)
	start := rs.current
	if start > 0 && (rs.probe || rs.resting(c, start)) {
		start, rs.probe = 0, false
	}
	for route := start; route < rs.count; route++ {
		if route > rs.current {
			rs.moveTo(route)
		}
		if rs.resting(c, route) {
			err = wire.ErrResting
			continue
		}
		if call.uploadSpent {
			return wire.ErrUploadSpent
		}
		reply, cut := call.request(r.world)
		err = reply.Result()
		switch {
		case cut:
			return wire.ErrDeadline
		case reply.Status != 0:
			if r.Has(release.RouteCooling) {
				rs.answered(route)
			}
			return err
		case !r.changesRoute(reply.Kind):
			return err
		case r.Has(release.RouteCooling):
			rs.faulted(c, route)
		}
		r.world.Handoff(wire.Routes, "sent again on the next route")
	}
	return err
}

func (t *telegramAdapter) changesRoute(kind fault.Kind) bool {
	return kind == fault.TimedOut || kind == fault.SocketClosed || kind == fault.ConnectTimeout ||
		kind.IsUnroutable() && t.knows(kind) ||
		kind == fault.FetchFailed && t.Has(release.FetchFailedChangesRoute)
}
