package channels

import (
	"context"
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	discordLimit             = 2000
	discordPreviewThrottleMs = 1200
)

var discordMethods = map[wire.Operation]string{
	wire.Message: "createMessage", wire.Media: "createMessage", wire.Edit: "editMessage", wire.Delete: "deleteMessage",
}

func (d *discordAdapter) Reply(watches *clock.Watches) (*outer.Reply, error) {
	queue, reply := d.Target.Queue(), d.reply(d.Sender(watches), discordLimit, discordMethods)
	reply.Queue, reply.Judge = queue, func(err error, send int) outer.Proof { return judgeDiscord(queue, answerIn(err), send) }
	switch {
	case d.Blocks:
		reply.Stream = outer.InBlocks(queue.Blocks, true, watches)
	case d.Streaming == release.PartialStreaming || d.Streaming == release.BlockStreaming:
		reply.Stream, reply.Start = d.stream, d.newScheduler().previewingBot
	}
	if d.Shape.Group && !d.Blocks {
		reply.ErrorHoldMs = queue.DiscordErrorHoldMs
	}
	return reply, nil
}

// previewingBot gives each method a rate limit of its own.
func (s scheduler) previewingBot(w wire.World) outer.Bot {
	limits := map[wire.Operation]*scheduler{wire.Message: s.in(w), wire.Edit: s.in(w), wire.Delete: s.in(w)}
	request := func(op wire.Operation) error { return limits[op].attempt(context.Background()) }
	return outer.Bot{Send: limits[wire.Message].flow, Request: request}
}

// stream previews the reply until anything goes wrong, as createDiscordDraftStream does, and then sends all of it.
func (d *discordAdapter) stream(ctx context.Context, delivery *outer.Delivery) error {
	rules := d.Target.Queue().DiscordPreview
	p := &outer.Draft{Delivery: delivery, ThrottleMs: discordPreviewThrottleMs, Coalesces: rules.Coalesces, AnswersFirst: true}
	if d.Streaming == release.BlockStreaming {
		p.MostBlock = outer.WordsIn(previewBlockLimit)
		p.LeastBlock = min(p.MostBlock, outer.WordsIn(rules.LeastBlock)+1)
	}
	step := wire.Step{Operation: wire.Message}
	p.OnEnd = func() { p.Stopped = true }
	p.Show = func(words int, _ bool) bool {
		step.To = words
		switch {
		case words > p.Limit:
			p.Stopped = true
		case p.Request(step, false) != nil:
			p.Stopped = true
			p.Stage.Handoff(wire.Preview, "the preview stops")
		default:
			step.Operation = wire.Edit
		}
		return !p.Stopped
	}
	p.Follow()
	p.AfterFirstSend = func(delivered bool) {
		if isPosted := step.Operation == wire.Edit; isPosted && (delivered || !rules.StaysOnFailure) {
			p.Later(0, func() {
				if !deletePreview(delivery) && rules.DeletesTwice {
					deletePreview(delivery)
				}
			})
		}
	}
	return p.Send(ctx, wire.Flow, p.Steps)
}

// judgeDiscord is how the queue reads Discord's answers.
func judgeDiscord(queue *release.Queue, f *wire.Reply, send int) outer.Proof {
	switch {
	case f.Kind == fault.Timeout && send < queue.DiscordTimeoutFrom:
	case queue.Replays == release.ReplaysAll:
		return outer.Replayable
	case f.Kind.NeverConnects():
		return outer.Unsent
	case f.Kind == fault.Timeout, f.Kind == fault.FetchFailed, f.Status != 0 && f.Status != http.StatusForbidden:
		return outer.Overlooked
	}
	return outer.NoProof
}
