// Package outer plays whole replies and turns: it wraps a send in the delivery queue, and
// a model call in recovery, auth profiles and fallback models.
package outer

import (
	"context"
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// restartMs is how long a scripted restart keeps the gateway down.
const restartMs = 60_000

// lookPeriodMs is 0 where only a start makes the gateway look at its queue.
func (r *Reply) lookPeriodMs() int64 {
	switch {
	case r.Queue == nil:
		return 0
	case r.Queue.TimerMs > 0:
		return r.Queue.TimerMs
	case !r.Polled:
		return 0
	}
	return r.Queue.PollMs
}

// Send runs a flow through the queue, where there is one, until it succeeds or is given up.
func (d *Delivery) Send(ctx context.Context, layer wire.Layer, steps []wire.Step) error {
	if d.Queue == nil {
		return d.SendDirect(ctx, layer, steps)
	}
	for d.Sends = 1; ; d.Sends++ {
		d.attempts.clear()
		d.Stage.BeginSend(layer, steps, true)
		err := d.bot.Send(ctx)
		if d.Sends == 1 && d.AfterFirstSend != nil {
			d.AfterFirstSend(err == nil)
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		if err := d.giveUp(d.attempts.behind(err)); err != nil {
			return err
		}
		if err := d.awaitLook(d.Queue.LadderMs[d.Sends-1]); err != nil {
			return err
		}
		layer = wire.Queue
	}
}

func (d *Delivery) startGateway() {
	if d.Start != nil {
		d.bot = d.Start(&d.attempts)
	} else {
		send := d.Client.Start(&d.attempts)
		d.bot = Bot{Send: send, Direct: send}
	}
	if period := d.lookPeriodMs(); period > 0 {
		d.Stage.Phase(d.looks, period)
	}
}

// giveUp returns the loss, if a send that failed in these attempts is the end of the reply.
func (d *Delivery) giveUp(attempts []error) error {
	isLast := d.Sends > len(d.Queue.LadderMs)
	switch replayable := d.isReplayable(attempts); {
	case d.Queue.Replays == release.ReplaysNone:
		d.Stage.Then(wire.Queue, "this release does not replay it")
		return wire.Unproven
	case d.Queue.Replays == release.ReplaysUnsent && d.attempts.postedSome:
		d.Stage.Then(wire.Queue, "a part has arrived, so the queue replays none")
		return wire.PartSent
	case isLast && (replayable || d.Queue.BudgetFirst && d.Judge(attempts[len(attempts)-1], d.Sends) != Permanent):
		d.Stage.Then(wire.Queue, "the queue gives up")
		return wire.BudgetSpent
	case !replayable:
		d.Stage.Then(wire.Queue, "the queue does not replay this")
		return wire.Unproven
	}
	d.Stage.Then(wire.Queue, "queued")
	return nil
}

// awaitLook waits for the first look at the queue that finds the reply due.
func (d *Delivery) awaitLook(ladderMs int64) error {
	c := d.Stage.Clock()
	c.Reset(d.sinceSend)
	d.finishLater()
	for {
		if !d.Stage.TakeRestart() {
			outageMs, restartFollows := d.Stage.Outage()
			lookMs, willLook := d.nextLook(ladderMs, outageMs)
			if willLook && (!restartFollows || c.LeadsByLess(clock.Outage, d.looks, outageMs-lookMs)) {
				d.Stage.Pause(wire.Queue, d.looks, lookMs, d.explainLook(ladderMs))
				return nil
			}
			if !restartFollows {
				d.Stage.Then(wire.Queue, "only a restart replays it")
				return wire.ErrParked
			}
			d.Stage.Pause(wire.Queue, clock.Outage, outageMs, "queue: waits until the gateway stops, as the outage ends")
			continue
		}
		d.restart()
		if !clock.Before(c, d.sinceSend, ladderMs) {
			return nil
		}
	}
}

// nextLook is what the stopwatch of the looks will read at the first that finds the reply due.
func (d *Delivery) nextLook(ladderMs, outageMs int64) (ms int64, willLook bool) {
	period := d.lookPeriodMs()
	if period == 0 {
		return 0, false
	}
	firstAfter := func(since clock.Watch, ms int64) int64 {
		return clock.Settle(d.Stage.Clock(), d.looks, since, func(lead int64) int64 {
			return (max(0, lead+ms) + period - 1) / period * period
		})
	}
	ms = firstAfter(d.sinceSend, ladderMs)
	if d.Queue.TimerMs == 0 && outageMs > 0 {
		// A poll fails if the outage overlaps any part of it.
		ms = max(ms, firstAfter(clock.Outage, outageMs+period))
	}
	return ms, true
}

func (d *Delivery) explainLook(ladderMs int64) string {
	if !d.Stage.Logs() {
		return ""
	}
	look := "the next look, one every " + human.Exact(d.Queue.TimerMs)
	if d.Queue.TimerMs == 0 {
		look = "a " + human.Exact(d.Queue.PollMs) + " poll that succeeds"
	}
	return fmt.Sprintf("queue: due after %s, then waits for %s", human.Exact(ladderMs), look)
}

func (d *Delivery) restart() {
	if d.Sends == 1 {
		d.Stage.Pause(wire.Queue, clock.Answer, d.ErrorHoldMs, "restart: waits for the turn, which is showing its error reaction")
	}
	d.Stage.Note(wire.Note{Kind: wire.Restart, LastsMs: restartMs, Text: "the gateway restarts, and looks at its queue"})
	d.Stage.Clock().Reset(d.sinceStop)
	d.Stage.Pause(wire.Queue, d.sinceStop, restartMs, "restart: the gateway is down for 60 s")
	d.startGateway()
}
