package server

import (
	"net/http"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Success is the answer to a request that the script leaves alone.
var Success = &wire.Reply{Answer: fault.Answer{Label: string(fault.OK), Kind: fault.OK, Status: http.StatusOK}}

// Cursor is one run's place in a script, which all of its endpoints share.
type Cursor struct {
	Steps []fault.Step
	Clock clock.Clock
	// HintCapMs, if above 0, promises that all longer hints have the same effect.
	HintCapMs float64

	// Reached counts the steps up to the last one that acted.
	Reached int
	// DatedReplies counts those that were built afresh, which is slow.
	DatedReplies int
	// OutageMs is the length of the latest outage, which [clock.Outage] times.
	OutageMs int64
	// CalledTool says that the current turn has had its one tool call.
	CalledTool bool

	at       int
	served   int64 // how many requests the current step has answered
	restarts int64 // those that a running send has stepped over
}

// Answer takes the reply to a request for target. If that begins an outage, it returns the step too.
func (c *Cursor) Answer(e *Endpoint, target *wire.Target) (reply *wire.Reply, outage *fault.Step) {
	step := c.current()
	for ; step != nil && step.Kind == fault.Restart; step = c.current() {
		c.holdRestart(step)
	}
	if step == nil || target != nil && !target.Meets(step) {
		return Success, nil
	}
	if step.After.FollowsTool() && !c.CalledTool {
		c.CalledTool, c.Reached = true, c.at+1
		call := fault.Answer{Label: string(fault.ToolCall), Kind: fault.ToolCall, Status: http.StatusOK, After: step.After}
		return &wire.Reply{Answer: call}, nil
	}
	if step.OutageMs > 0 && c.served == 0 {
		c.Clock.Reset(clock.Outage)
		c.OutageMs = 0
		if step.Kind != fault.OK { // ok@10s is timed like an outage, but is none
			c.OutageMs, outage = step.OutageMs, step
		}
	}
	c.served++
	c.Reached = c.at + 1
	if reply = e.replies[c.at]; reply == nil {
		reply = c.timedReply(e, step)
	}
	return reply, outage
}

// AllowanceResetMs returns how long a ChatGPT login's allowance stays spent: while the
// step that target would meet is a usage limit, for the time that the step names.
func (c *Cursor) AllowanceResetMs(target *wire.Target) int64 {
	const usualResetMs = 3_600_000
	step := c.current()
	switch {
	case step == nil || step.Body != fault.UsageBody || !target.Meets(step) || step.After.FollowsTool() && !c.CalledTool:
		return 0
	case step.Seconds != nil:
		return wire.WholeMs(1000 * *step.Seconds)
	case step.OutageMs == 0 || c.served == 0:
		return usualResetMs
	}
	return 1000 * c.secondsLeft(step, 0)
}

// current skips the steps that are over. It is nil at the end of the script.
func (c *Cursor) current() *fault.Step {
	for ; c.at < len(c.Steps); c.at, c.served = c.at+1, 0 {
		step := &c.Steps[c.at]
		if c.served == 0 || !c.isOver(step) {
			return step
		}
	}
	return nil
}

func (c *Cursor) isOver(step *fault.Step) bool {
	if step.OutageMs > 0 {
		return !clock.Before(c.Clock, clock.Outage, step.OutageMs)
	}
	return c.served == step.Times
}

func (c *Cursor) holdRestart(step *fault.Step) {
	c.restarts += step.Times
	c.served, c.Reached = step.Times, c.at+1
}

// TakeRestart uses up a restart, if one is the next step or was stepped over.
func (c *Cursor) TakeRestart() bool {
	if step := c.current(); step != nil && step.Kind == fault.Restart {
		c.holdRestart(step)
	}
	if c.restarts == 0 {
		return false
	}
	c.restarts--
	return true
}

// RestartsAfterOutage reports whether an outage is in force, with a restart as the next step.
func (c *Cursor) RestartsAfterOutage() bool {
	step := c.current()
	return step != nil && step.OutageMs > 0 && c.served > 0 && c.at+1 < len(c.Steps) && c.Steps[c.at+1].Kind == fault.Restart
}

func (c *Cursor) timedReply(e *Endpoint, step *fault.Step) *wire.Reply {
	if !step.CountsDown() {
		c.DatedReplies++
		nowMs := clock.Settle(c.Clock, clock.Total, clock.Origin, func(ms int64) int64 { return ms })
		// Only the fraction of the second shows in a hint that is a date.
		return e.reply(step.Answer, epoch.Add(time.Duration(nowMs%1000)*time.Millisecond))
	}
	return e.countdownReply(step, c.secondsLeft(step, c.HintCapMs))
}

// secondsLeft returns what is left of an outage, rounded up. Times above capMs, unless that is 0, are not told apart.
func (c *Cursor) secondsLeft(step *fault.Step, capMs float64) int64 {
	left := func(ms int64) int64 { return (step.OutageMs - ms + 999) / 1000 }
	clock.Settle(c.Clock, clock.Outage, clock.Origin, func(ms int64) int64 {
		if capMs > 0 {
			return min(left(ms), int64(capMs/1000)+1)
		}
		return left(ms)
	})
	earliest, _ := c.Clock.Lead(clock.Outage, clock.Origin)
	return left(earliest)
}
