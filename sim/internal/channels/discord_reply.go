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
	reply := &outer.Reply{Text: text, Steps: text.Steps(), Queue: queue, Rule: discordRule{queue}, Client: d.Sender(watches), Methods: discordMethods}
	reply.Start = func(w wire.World) outer.Bot {
		bot := outer.Bot{Send: reply.Client.Start(w)}
		if reply.Stream != nil {
			// Each method has a rate limit of its own, so a preview's hint holds back no send.
			bot.Request = func(wire.Operation) error {
				return (&scheduler{discordAdapter: &d, world: w}).attempt(context.Background())
			}
		}
		return bot
	}
	if !d.Blocks && (d.Streaming == release.PartialStreaming || d.Streaming == release.BlockStreaming) {
		reply.Stream = d.stream
	}
	return reply, nil
}

// stream previews the reply until anything goes wrong, as createDiscordDraftStream does, and then sends all of it.
func (d discordAdapter) stream(ctx context.Context, delivery *outer.Delivery) error {
	rules := d.Target.Queue().DiscordPreview
	p := &outer.Draft{Delivery: delivery, ThrottleMs: discordPreviewThrottleMs, Coalesces: rules.Coalesces}
	if d.Streaming == release.BlockStreaming {
		p.LeastBlock, p.MostBlock = outer.WordsIn(rules.LeastBlock), outer.WordsIn(previewBlockLimit)
	}
	step := wire.Step{Operation: wire.Message}
	p.OnEnd = func() { p.Stopped = true }
	p.Show = func(words int, _ bool) bool {
		step.To = words
		if words > p.Limit {
			p.Stopped = true
		} else if p.Request(step, false) != nil {
			p.Stopped = true
			p.Stage.Handoff(wire.Preview, "the preview stops")
		} else {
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
