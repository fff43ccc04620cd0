package channels

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/server"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const sendHintCapMs = 60_000

// telegramAdapter is a release's Telegram sender. Its layers, outermost first: flow,
// plain-text fallback, attempt loop, throttle, 421 repeat, routes, HTTP client.
type telegramAdapter struct {
	base
	// isBot marks the bot's own API client, on which timeoutSeconds only lengthens deadlines.
	isBot bool
}

func (*telegramAdapter) Service() server.Service { return server.Telegram }

func (*telegramAdapter) Refuses(fault.Answer) string { return "" }

func (*telegramAdapter) Misreads(a fault.Answer, _ string) string {
	if a.Seconds == nil {
		return "Telegram's hint is read from the body, so the header is ignored: write retry_after, with an underscore"
	}
	return ""
}

func (t *telegramAdapter) Caveats(r Run) []string {
	var n notes
	n.add(r.isReply() && t.Blocks && t.Shape.Chunks > 1 && t.Target.Queue().Previews(t.Streaming),
		"Not simulated: blocks that go out while the model still writes.")
	tuned := !t.Target.IsDocumented() && slices.ContainsFunc(r.Operations, wire.Operation.IsSend) && t.Policy != telegram.DefaultPolicy()
	n.add(tuned && t.Has(release.FinalRepliesUseBlock),
		"The bot's streamed replies ignore the retry block. The operation reply shows what becomes of them.")
	n.add(tuned && !t.Has(release.FinalRepliesUseBlock),
		"The bot's replies ignore the retry block on this release. The operation reply shows what becomes of them.")
	return n
}

// checkTelegram is a [wire.Client]'s Check for Telegram, whose hints hold no dates.
func checkTelegram(resp *http.Response, _ time.Time) error {
	resp.Header.Del("Retry-After") // OpenClaw reads only the body's hint
	return telegram.CheckResponse(resp)
}

// telegramClient is what every run of a sender shares.
type telegramClient struct {
	*telegramAdapter
	sends, reactions         *wire.Loop
	sendHintCapMs            float64
	sinceAttempt, sinceFirst clock.Watch
	freshRoutes              routes
}

// Sender borrows for the documented policy only how long a timeout lasts, and which operations have text to fall back on.
func (t *telegramAdapter) Sender(watches *clock.Watches) wire.Client {
	if !t.Target.IsDocumented() {
		return t.newClient(watches).wired()
	}
	return t.documented(checkTelegram, telegram.NewRetrier(t.Policy), func(w wire.World, step wire.Step, l *wire.Loop) retry.Operation {
		return t.withFallback(w, step, l.Sending(w, t.deadlineMs(step.Operation)))
	})
}

func (t *telegramAdapter) newClient(watches *clock.Watches) *telegramClient {
	sendBackoff := retry.Backoff{Policy: t.Policy}
	if t.Has(release.SendHintCap) {
		sendBackoff.HintCapMs = sendHintCapMs
	}
	classifySend := func(err error) retry.Verdict { return verdictOn(err, t.retriesSend(err)) }
	classifyReaction := func(err error) retry.Verdict { return verdictOn(err, t.retriesReaction(err)) }
	return &telegramClient{
		telegramAdapter: t,
		sends:           channelLoop(t.Traits, sendBackoff, classifySend, "not retried on sends"),
		reactions:       channelLoop(t.Traits, retry.Backoff{Policy: t.Policy}, classifyReaction, "not retried"),
		sendHintCapMs:   sendBackoff.HintCapMs,
		sinceAttempt:    watches.New(),
		freshRoutes:     t.newRoutes(watches),
	}
}

func (c *telegramClient) wired() wire.Client {
	client := wire.Client{Check: checkTelegram, Policy: c.Policy, Start: func(w wire.World) retry.Operation { return c.start(w).flow }}
	if c.Policy.MaxDelayMs > 0 {
		client.HintCapMs = max(c.Policy.MaxDelayMs, c.sendHintCapMs)
	}
	return client
}

func (c *telegramClient) start(w wire.World) *telegramRun {
	return &telegramRun{telegramClient: c, world: w, routes: c.freshRoutes, throttle: &throttle{}}
}

// withFallback adds the plain-text fallback to a step that has formatted text.
func (t *telegramAdapter) withFallback(w wire.World, step wire.Step, send retry.Operation) retry.Operation {
	hasCaption := step.Operation == wire.Media && step.HasText() && t.Has(release.CaptionFallback)
	hasText := step.Operation == wire.Message && !t.Has(release.RichText)
	if !hasText && !hasCaption {
		return send
	}
	return telegram.WithPlainTextFallback(send, func(ctx context.Context) error {
		w.Handoff(wire.Fallback, "sent again as plain text")
		return send(ctx)
	})
}

// skipsChunk follows OpenClaw's isTelegramSkippableChunkSendError.
func (t *telegramAdapter) skipsChunk(step wire.Step, err error) bool {
	f := answerIn(err)
	return step.Steps > 1 && step.Operation == wire.Message && t.Has(release.SkipsFailedChunks) &&
		f.Status != http.StatusTooManyRequests && (f.Kind == fault.ParseError || t.retriesSend(err))
}

// telegramRun is one process's state, which outlives attempts, steps and sends.
type telegramRun struct {
	*telegramClient
	world    wire.World
	routes   routes
	throttle *throttle
	skipped  error // of the first chunk that the flow went on without
}

func (r *telegramRun) flow(ctx context.Context) error {
	r.skipped = nil
	err := r.world.Flow(ctx, r.step)
	return cmp.Or(err, r.skipped)
}

func (r *telegramRun) step(ctx context.Context, step wire.Step) error {
	loop, op := r.sends, step.Operation
	if op == wire.Reaction {
		loop = r.reactions
	}
	err := r.withFallback(r.world, step, func(ctx context.Context) error {
		return r.world.Retry(ctx, loop, func(context.Context) error { return r.attempt(op) })
	})(ctx)
	if err != nil && r.skipsChunk(step, err) {
		r.world.Handoff(wire.Flow, "this chunk is lost, and the flow goes on")
		r.skipped, err = cmp.Or(r.skipped, err), nil
	}
	return err
}

func (r *telegramRun) attempt(op wire.Operation) error {
	r.awaitThrottle()
	call := r.newCall(op)
	err := r.pass(&call)
	if answerIn(err).Status == http.StatusMisdirectedRequest && r.Has(release.RetriesMisdirected) && r.routes.advance() {
		r.world.Handoff(wire.Misdirected, "sent again on the next route")
		err = r.pass(&call)
	}
	return err
}
