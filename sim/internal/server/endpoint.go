package server

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// A run starts on a whole second, as an HTTP date carries no fraction.
var epoch = time.Unix(1_768_478_400, 0).UTC()

// Endpoint is a script as one service gives it and one client reads it. Runs share it.
type Endpoint struct {
	Service
	check wire.Check
	// replies has one for each step, or nil where the answer depends on the time.
	replies []*wire.Reply
	// countdowns remembers the latest replies of steps such as 429@45s, which are slow to build.
	countdowns *[1024]atomic.Pointer[countdown]
}

type countdown struct {
	step    *fault.Step
	seconds int64
	reply   *wire.Reply
}

// NewEndpoint builds the replies in advance.
func NewEndpoint(service Service, steps []fault.Step, check wire.Check) *Endpoint {
	e := &Endpoint{Service: service, check: check, replies: make([]*wire.Reply, len(steps))}
	byLabel := map[string]*wire.Reply{}
	for i, step := range steps {
		if step.CountsDown() && e.countdowns == nil {
			e.countdowns = new([1024]atomic.Pointer[countdown])
		}
		if step.CountsDown() || step.HasDate() || step.Kind == fault.Restart {
			continue
		}
		if byLabel[step.Label] == nil {
			byLabel[step.Label] = e.reply(step.Answer, epoch)
		}
		e.replies[i] = byLabel[step.Label]
	}
	return e
}

// IgnoresHint reports whether the step at index i names a wait that no client of the service can read.
func (e *Endpoint) IgnoresHint(i int) bool {
	reply := e.replies[i]
	return reply != nil && reply.HasHint() && !reply.Verdict.Hint.Given
}

// countdownReply answers with the seconds that are left of an outage.
func (e *Endpoint) countdownReply(step *fault.Step, seconds int64) *wire.Reply {
	slot := &e.countdowns[seconds%int64(len(e.countdowns))]
	known := slot.Load()
	if known == nil || known.step != step || known.seconds != seconds {
		known = &countdown{step, seconds, e.reply(e.WithHint(step.Answer, seconds), epoch)}
		slot.Store(known)
	}
	return known.reply
}

//nolint:bodyclose // the checks close them
func (e *Endpoint) reply(a fault.Answer, now time.Time) *wire.Reply {
	if a.After.InStream() {
		a.Headers = nil // they have gone out with the 200
	}
	if a.Kind == fault.OK {
		return &wire.Reply{Answer: a}
	}
	reply := &wire.Reply{Answer: a, Err: TransportError(a.Kind)}
	if reply.Err != nil {
		reply.Verdict = telegram.Classify(reply.Err) // every channel names faults alike
		return reply
	}
	resp := e.Response(a, now)
	reply.HeaderWaits, reply.Err = wire.HeaderWaits(true, resp.Header, now), e.check(resp, now)
	reply.Verdict = e.verdictOn(a, now)
	return reply
}

// verdicts remembers those on answers with no hint, which are few, and which every table of faults plays many times.
var verdicts sync.Map

// verdictOn reads an HTTP answer as the service's documentation says to. Only Telegram's classifier knows parse errors.
//
//nolint:bodyclose // the check closes it
func (s Service) verdictOn(a fault.Answer, now time.Time) retry.Verdict {
	key := struct {
		Service
		label string
	}{s, a.Label}
	if known, found := verdicts.Load(key); found {
		return known.(retry.Verdict)
	}
	v := telegram.Classify(s.documentedCheck(s.Response(a, now), now))
	if !a.HasHint() {
		verdicts.Store(key, v)
	}
	return v
}
