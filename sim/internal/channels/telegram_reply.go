package channels

import (
	"slices"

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
func (t *telegramAdapter) asBot() *telegramAdapter {
	bot := *t
	bot.Traits, bot.Policy, bot.isBot = t.With(release.Throttle, release.MethodDeadlines), telegram.DefaultPolicy(), true
	return &bot
}

// Reply gives a gateway the queue's client and, if the reply streams, the bot's own. They share a throttle, but not routes.
func (t *telegramAdapter) Reply(watches *clock.Watches) (*outer.Reply, error) {
	queue, text := t.Target.Queue(), outer.NewText(t.Shape, telegramLimit)
	reply := &outer.Reply{
		Text: text, Steps: telegramSteps(text, 0), Queue: queue,
		Judge: t.judge, Polled: !t.Webhook, Methods: telegramMethods,
	}
	if !t.Has(release.FinalRepliesUseBlock) {
		t, reply.Queue = t.asBot(), nil
	}
	sender := t.newClient(watches)
	if t.Shape.Group {
		sender.sinceFirst = watches.New()
	}
	reply.Client = sender.wired()
	if !queue.Previews(t.Streaming) {
		return reply, nil
	}
	reply.Stream = t.stream
	if t.Blocks {
		reply.Stream = outer.InBlocks(queue.Blocks, false, watches)
	}
	if reply.Client.HintCapMs > 0 {
		reply.Client.HintCapMs = max(reply.Client.HintCapMs, previewHintCapMs)
	}
	own := t.asBot().newClient(watches)
	own.sinceAttempt, own.sinceFirst = sender.sinceAttempt, sender.sinceFirst
	reply.Start = func(w wire.World) outer.Bot {
		queued, direct := sender.start(w), own.start(w)
		direct.throttle = queued.throttle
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
