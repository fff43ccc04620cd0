package channels

import (
	"context"
	"errors"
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

func (d discordAdapter) Reply(watches *clock.Watches) (*outer.Reply, error) {
	queue, text := d.Target.Queue(), outer.NewText(d.Shape, discordLimit)
	reply := &outer.Reply{
		Text: text, Steps: text.Steps(), Queue: queue, Rule: discordRule{queue}, Client: d.Sender(watches), Methods: discordMethods,
	}
	fresh := d.newScheduler()
	reply.Start = func(w wire.World) outer.Bot {
		posts := fresh.in(w)
		if reply.Stream == nil {
			return outer.Bot{Send: posts.flow}
		}
		// Each method has a rate limit of its own.
		limits := map[wire.Operation]*scheduler{wire.Message: posts, wire.Edit: fresh.in(w), wire.Delete: fresh.in(w)}
		return outer.Bot{Send: posts.flow, Request: func(op wire.Operation) error { return limits[op].attempt(context.Background()) }}
	}
	switch {
	case d.Blocks:
		reply.Stream = outer.InBlocks(queue.Blocks, true, watches)
	case d.Streaming == release.PartialStreaming || d.Streaming == release.BlockStreaming:
		reply.Stream = d.stream
	}
	if d.Shape.Group && !d.Blocks {
		reply.ErrorHoldMs = queue.DiscordErrorHoldMs
	}
	return reply, nil
}

// stream previews the reply until anything goes wrong, as createDiscordDraftStream does, and then sends all of it.
func (d discordAdapter) stream(ctx context.Context, delivery *outer.Delivery) error {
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

// discordRule is how the queue reads Discord's errors.
type discordRule struct{ *release.Queue }

func (discordRule) IsUnsent(err error) bool {
	f, answered := errors.AsType[wire.Failure](err)
	return answered && f.Kind.NeverConnects()
}

func (r discordRule) Overlooks(f wire.Failure, send int) bool {
	if f.Kind == fault.Timeout {
		return send >= r.DiscordTimeoutFrom
	}
	return f.Kind == fault.FetchFailed || f.Status != 0 && f.Status != http.StatusForbidden
}

func (discordRule) IsPermanent(wire.Failure) bool { return false }

func (discordRule) IsMarkedLast(error) bool { return false }
