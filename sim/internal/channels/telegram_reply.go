package channels

import (
	"errors"
	"net/http"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// The characters in a message, and in a caption.
const telegramLimit, captionLimit = 4000, 1024

var telegramMethods = map[wire.Operation]string{
	wire.Message: "sendMessage", wire.Media: "sendDocument", wire.Edit: "editMessageText", wire.Delete: "deleteMessage",
}

// asBot returns the sender as the bot's own API client has it: always throttled, with a deadline, and blind to the block.
func (t telegramAdapter) asBot() telegramAdapter {
	t.Traits, t.Policy = t.With(release.Throttle, release.MethodDeadlines), telegram.DefaultPolicy()
	t.isBot = true
	return t
}

// Reply gives a gateway the queue's client and, if the reply streams, the bot's own. They share a throttle, but not routes.
func (t telegramAdapter) Reply(watches *clock.Watches) (*outer.Reply, error) {
	queue, text := t.Target.Queue(), outer.NewText(t.Shape, telegramLimit)
	reply := &outer.Reply{
		Text: text, Steps: telegramSteps(text, 0), Queue: queue, Rule: telegramRule{queue}, Polled: !t.Webhook, Methods: telegramMethods,
	}
	if !t.Has(release.FinalRepliesUseBlock) {
		t, reply.Queue = t.asBot(), nil
	}
	switch {
	case t.Blocks && queue.Previews(t.Streaming):
		reply.Stream = outer.InBlocks(queue.Blocks, false, watches)
	case !t.Blocks && queue.Previews(t.Streaming):
		reply.Stream = t.stream
	}
	sender := t.newClient(watches)
	if t.Shape.Group {
		sender.sinceFirst = watches.New()
	}
	own := sender
	if reply.Stream != nil && reply.Queue != nil {
		own = t.asBot().newClient(watches)
		own.sinceAttempt, own.sinceFirst = sender.sinceAttempt, sender.sinceFirst
	}
	reply.Client = sender.wired()
	if reply.Stream != nil && reply.Client.HintCapMs > 0 {
		reply.Client.HintCapMs = max(reply.Client.HintCapMs, previewHintCapMs)
	}
	reply.Start = func(w wire.World) outer.Bot {
		queued := sender.start(w)
		if reply.Stream == nil {
			return outer.Bot{Send: queued.flow}
		}
		direct := queued
		if own != sender {
			direct = own.start(w)
			direct.throttle = queued.throttle
		}
		return outer.Bot{Send: queued.flow, Direct: direct.flow, Request: direct.attempt}
	}
	return reply, nil
}

// telegramSteps returns the flow that sends a text from one of its words on. A short one is its file's caption.
func telegramSteps(text outer.Text, from int) []wire.Step {
	chunks := text.Cut(from, text.Limit)
	switch {
	case text.Media && text.Words-from <= outer.WordsIn(captionLimit):
		chunks[0].Operation = wire.Media
	case text.Media:
		chunks = slices.Insert(chunks, 0, wire.Step{Operation: wire.Media})
	}
	return wire.Numbered(chunks...)
}

// telegramRule is how the queue reads Telegram's errors.
type telegramRule struct{ *release.Queue }

func (r telegramRule) IsUnsent(err error) bool {
	f, answered := errors.AsType[wire.Failure](err)
	return answered && f.Kind.NeverConnects() || r.IsMarkedLast(err)
}

// IsMarkedLast reports whether err is a TelegramRequestNotStartedError, which rethrowTelegramSendError marks outside the attempt loop.
func (r telegramRule) IsMarkedLast(err error) bool {
	f, answered := errors.AsType[wire.Failure](err)
	return r.UnsentWhileResting && (errors.Is(err, wire.ErrResting) || answered && f.Status == http.StatusMisdirectedRequest)
}

func (r telegramRule) Overlooks(f wire.Failure, _ int) bool {
	return f.Status != 0 && !f.HTML && !r.IsPermanent(f)
}

// IsPermanent reports whether Telegram said that the chat is gone or the bot blocked.
func (telegramRule) IsPermanent(f wire.Failure) bool {
	return f.Kind == fault.Status && !f.HTML && (f.Status == http.StatusBadRequest || f.Status == http.StatusForbidden)
}
