package channels

import (
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// botClientLimitMs is the Bot API client's own limit on a whole attempt.
const botClientLimitMs = 500_000

// methodDeadlinesMs lacks the operations that have none of their own.
var methodDeadlinesMs = map[wire.Operation]int64{
	wire.Message: 60_000, wire.Media: 30_000, wire.Edit: 15_000, wire.Delete: 15_000, wire.Reaction: 10_000,
}

// call is one attempt's dealings with the HTTP client: its deadlines, and its upload.
type call struct {
	op                        wire.Operation
	attemptLeftMs, passLeftMs int64
	uploadSpent               bool
}

func (t *telegramAdapter) newCall(op wire.Operation) call {
	if t.configuredMs() > 0 {
		return call{op: op, attemptLeftMs: t.deadlineMs(wire.Message)}
	}
	return call{op: op, attemptLeftMs: botClientLimitMs}
}

// configuredMs is timeoutSeconds, or 0 on a release that refuses it.
func (t *telegramAdapter) configuredMs() int64 {
	if t.Has(release.RefusesOldKeys) {
		return 0
	}
	return wire.WholeMs(float64(t.TimeoutSeconds) * 1000)
}

// deadlineMs is how long one pass over the routes may stall.
func (t *telegramAdapter) deadlineMs(op wire.Operation) int64 {
	switch configuredMs := t.configuredMs(); {
	case configuredMs > 0 && t.isBot:
		return max(configuredMs, methodDeadlinesMs[op])
	case configuredMs > 0:
		return configuredMs
	case !t.Has(release.MethodDeadlines), op == wire.Message && t.Has(release.RichText):
		return botClientLimitMs
	case methodDeadlinesMs[op] > 0:
		return methodDeadlinesMs[op]
	case t.Has(release.DeadlineOnAllSends):
		return methodDeadlinesMs[wire.Message]
	}
	return botClientLimitMs
}

// request is the HTTP client, which repeats a 421 once unless the body is an upload.
func (c *call) request(w wire.World) (reply *wire.Reply, cut bool) {
	reply, cut = c.send(w)
	if reply.Status == http.StatusMisdirectedRequest && c.op != wire.Media {
		w.Handoff(wire.HTTPClient, "repeated at once by the HTTP client")
		reply, cut = c.send(w)
	}
	if c.op == wire.Media && (reply.Status != 0 || reply.Kind == fault.SocketClosed) {
		c.uploadSpent = true
	}
	return reply, cut
}

func (c *call) send(w wire.World) (reply *wire.Reply, cut bool) {
	reply, stalledMs, cut := w.Send(min(c.attemptLeftMs, c.passLeftMs))
	c.attemptLeftMs -= stalledMs
	c.passLeftMs -= stalledMs
	return reply, cut
}
