package channels

import (
	"context"
	"errors"
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// botDeadlineSeconds is the least that the bot's own API client waits for a message, whatever timeoutSeconds says.
const botDeadlineSeconds = 60

// asBot returns the sender as the bot's own API client has it: always throttled, and with a deadline.
func (t telegramAdapter) asBot() telegramAdapter {
	t.Traits = t.With(release.Throttle, release.MethodDeadlines)
	if t.TimeoutSeconds > 0 {
		t.TimeoutSeconds = max(t.TimeoutSeconds, botDeadlineSeconds)
	}
	return t
}

// Reply gives a gateway one bot, whose two ways to post share a throttle.
func (t telegramAdapter) Reply(watches *clock.Watches) outer.Reply {
	queue := t.Target.Queue()
	streams := queue.Previews(t.Streaming)
	usesBlock := t.Has(release.FinalRepliesUseBlock)
	if !usesBlock {
		t = t.asBot()
		t.Policy = telegram.DefaultPolicy()
	}
	sender := t.newClient(watches)
	var poster *telegramClient // where it is not the sender, it has routes of its own
	if streams && usesBlock {
		poster = t.asBot().newClient(watches)
		poster.sinceAttempt = sender.sinceAttempt
	}
	start := func(w wire.World) outer.Bot {
		sends := sender.start(w)
		if !streams {
			return outer.Bot{Send: sends.flow}
		}
		posts := sends
		if poster != nil {
			posts = poster.start(w)
			posts.attempted = sends.attempted
		}
		post := func(context.Context) error { return posts.attempt(wire.Message) }
		return outer.Bot{Send: sends.flow, Post: post, Classify: sender.sends.Classify}
	}
	return outer.Reply{
		Queue: queue, Client: sender.wired(), Start: start, Rule: telegramRule{queue},
		Streamed: streams, Unqueued: !usesBlock, Polled: !t.Webhook,
	}
}

// telegramRule is how the queue reads Telegram's errors.
type telegramRule struct{ *release.Queue }

func (r telegramRule) IsUnsent(err error) bool {
	f, answered := errors.AsType[wire.Failure](err)
	if !answered {
		return r.UnsentWhileResting && errors.Is(err, wire.ErrResting)
	}
	return f.Kind.NeverConnects() || r.UnsentWhileResting && f.Status == http.StatusMisdirectedRequest
}

func (r telegramRule) Overlooks(f wire.Failure, _ int) bool {
	return f.Status != 0 && !f.HTML && !r.IsPermanent(f)
}

// IsPermanent reports whether Telegram said that the chat is gone or the bot blocked.
func (telegramRule) IsPermanent(f wire.Failure) bool {
	return f.Kind == fault.Status && !f.HTML && (f.Status == http.StatusBadRequest || f.Status == http.StatusForbidden)
}
