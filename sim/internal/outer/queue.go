// Package outer tells whole stories: it wraps a send in the delivery queue, and
// a model call in recovery, auth profiles and fallback models.
package outer

import (
	"context"
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// restartMs is how long a scripted restart keeps the gateway down.
const restartMs = 60_000

// Reply is a bot's final reply on a release.
type Reply struct {
	*release.Queue
	// Client makes its sends.
	Client wire.Client
	// Start begins a gateway.
	Start func(wire.World) Bot
	Rule  ReplayRule
	// Streamed says that it first goes out as a preview, and Polled that each poll for messages prompts the queue.
	Streamed, Polled bool
	// Unqueued says that the bot sends it by itself, once.
	Unqueued bool

	sinceSend, sinceStop, looks clock.Watch
}

// Bot is a channel's bot in one gateway.
type Bot struct {
	// Send is the whole operation, with its attempt loop.
	Send retry.Operation
	// Post is a single attempt at a preview.
	Post retry.Operation
	// Classify is the attempt loop's. It retries only what proves that nothing was posted.
	Classify func(error) retry.Verdict
}

// Story returns the reply, ready to play.
func (r Reply) Story(watches *clock.Watches) wire.Story {
	r.sinceSend, r.sinceStop, r.looks = watches.New(), watches.New(), watches.New()
	play := func(ctx context.Context, stage wire.Stage) error {
		d := &delivery{Reply: &r, stage: stage}
		d.attempts.World = stage
		return d.play(ctx)
	}
	return wire.Story{Play: play, Policy: r.Client.Policy}
}

// lookPeriodMs is 0 where only a start makes the gateway look at its queue.
func (r *Reply) lookPeriodMs() int64 {
	switch {
	case r.TimerMs > 0:
		return r.TimerMs
	case !r.Polled:
		return 0
	}
	return r.PollMs
}

// delivery is one reply on its way.
type delivery struct {
	*Reply
	stage    wire.Stage
	attempts attempts
	// bot belongs to the gateway that is running, with its throttle and routes.
	bot Bot
}

func (d *delivery) play(ctx context.Context) error {
	d.startGateway()
	layer := wire.Flow
	if d.Streamed {
		done, err := d.preview(ctx)
		if done {
			return err
		}
		layer = wire.Queue
		if d.Unqueued {
			layer = wire.Fallback
		}
	}
	for n := 1; ; n++ {
		d.stage.BeginSend(layer)
		err := d.bot.Send(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if err := d.giveUp(n); err != nil {
			return err
		}
		if err := d.awaitLook(d.LadderMs[n-1]); err != nil {
			return err
		}
		layer = wire.Queue
	}
}

func (d *delivery) startGateway() {
	d.bot = d.Start(&d.attempts)
	if period := d.lookPeriodMs(); period > 0 {
		d.stage.Phase(d.looks, period)
	}
}

// giveUp returns the loss, if the failure of send n is the end of the reply.
func (d *delivery) giveUp(n int) error {
	if d.Unqueued || d.Replays == release.ReplaysNone {
		d.stage.Then(wire.Queue, "this release does not replay it")
		return wire.Unproven
	}
	isLast := n > len(d.LadderMs)
	switch replayable := d.isReplayable(n); {
	case isLast && (replayable || d.BudgetFirst && !d.wasRefusedForGood()):
		d.stage.Then(wire.Queue, "the queue gives up")
		return wire.BudgetSpent
	case !replayable:
		d.stage.Then(wire.Queue, "the queue does not replay this")
		return wire.Unproven
	}
	d.stage.Then(wire.Queue, "queued")
	return nil
}

// awaitLook waits for the first look at the queue that finds the reply due.
func (d *delivery) awaitLook(ladderMs int64) error {
	c := d.stage.Clock()
	c.Reset(d.sinceSend)
	for {
		if !d.stage.TakeRestart() {
			outageMs, restartFollows := d.stage.Outage()
			lookMs, willLook := d.nextLook(ladderMs, outageMs)
			if willLook && (!restartFollows || c.LeadsByLess(clock.Outage, d.looks, outageMs-lookMs)) {
				d.stage.Pause(wire.Queue, d.looks, lookMs, d.explainLook(ladderMs))
				return nil
			}
			if !restartFollows {
				d.stage.Then(wire.Queue, "only a restart replays it")
				return wire.ErrParked
			}
			d.stage.Pause(wire.Queue, clock.Outage, outageMs, "queue: waits until the gateway stops, as the outage ends")
			continue
		}
		d.restart()
		if !clock.Before(c, d.sinceSend, ladderMs) {
			return nil
		}
	}
}

// nextLook is what the stopwatch of the looks will read at the first that finds the reply due.
func (d *delivery) nextLook(ladderMs, outageMs int64) (ms int64, willLook bool) {
	period := d.lookPeriodMs()
	if period == 0 {
		return 0, false
	}
	firstAfter := func(since clock.Watch, ms int64) int64 {
		return clock.Settle(d.stage.Clock(), d.looks, since, func(lead int64) int64 {
			return (max(0, lead+ms) + period - 1) / period * period
		})
	}
	ms = firstAfter(d.sinceSend, ladderMs)
	if d.TimerMs == 0 && outageMs > 0 {
		// A poll fails if the outage overlaps any part of it.
		ms = max(ms, firstAfter(clock.Outage, outageMs+period))
	}
	return ms, true
}

func (d *delivery) explainLook(ladderMs int64) string {
	if !d.stage.Logs() {
		return ""
	}
	look := "the next look, one every " + human.Exact(d.TimerMs)
	if d.TimerMs == 0 {
		look = "a " + human.Exact(d.PollMs) + " poll that succeeds"
	}
	return fmt.Sprintf("queue: due after %s, then waits for %s", human.Exact(ladderMs), look)
}

func (d *delivery) restart() {
	d.stage.Note(wire.Note{Kind: wire.Restart, LastsMs: restartMs, Text: "the gateway restarts, and looks at its queue"})
	d.stage.Clock().Reset(d.sinceStop)
	d.stage.Pause(wire.Queue, d.sinceStop, restartMs, "restart: the gateway is down for 60 s")
	d.startGateway()
}
