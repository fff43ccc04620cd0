package layers

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	throttleMs    = 1000
	sendHintCapMs = 60_000
)

// Telegram is a release's Telegram sender. Its layers, outermost first: flow,
// plain-text fallback, attempt loop, throttle, 421 repeat, routes, HTTP client.
type Telegram struct {
	release.Traits
	Policy         retry.Policy
	TimeoutSeconds int64
	VerbatimDNS    bool
	InFlow         bool
}

// CheckTelegram is a [wire.Client]'s Check for Telegram, whose hints hold no dates.
func CheckTelegram(resp *http.Response, _ time.Time) error {
	resp.Header.Del("Retry-After") // OpenClaw reads only the body's hint
	return telegram.CheckResponse(resp)
}

// telegramClient is what every run of a sender shares.
type telegramClient struct {
	Telegram
	sends, reactions *wire.Loop
	sendHintCapMs    float64
	sinceAttempt     clock.Watch
	freshRoutes      routes
}

// Client returns the sender, ready to run.
func (t Telegram) Client(watches *clock.Watches) wire.Client { return t.newClient(watches).wired() }

func (t Telegram) newClient(watches *clock.Watches) *telegramClient {
	sendBackoff := retry.Backoff{Policy: t.Policy}
	if t.Has(release.SendHintCap) {
		sendBackoff.HintCapMs = sendHintCapMs
	}
	return &telegramClient{
		Telegram:      t,
		sends:         channelLoop(t.Traits, sendBackoff, t.classifySend, "not retried on sends"),
		reactions:     channelLoop(t.Traits, retry.Backoff{Policy: t.Policy}, t.classifyReaction, "not retried"),
		sendHintCapMs: sendBackoff.HintCapMs,
		sinceAttempt:  watches.New(),
		freshRoutes:   t.newRoutes(watches),
	}
}

func (c *telegramClient) wired() wire.Client {
	client := wire.Client{Check: CheckTelegram, Policy: c.Policy, Start: func(w wire.World) retry.Operation { return c.start(w).flow }}
	if c.Policy.MaxDelayMs > 0 {
		client.HintCapMs = max(c.Policy.MaxDelayMs, c.sendHintCapMs)
	}
	return client
}

func (c *telegramClient) start(w wire.World) *telegramRun {
	return &telegramRun{telegramClient: c, world: w, routes: c.freshRoutes, attempted: new(false)}
}

// WithFallback adds the plain-text fallback to an operation that has formatted
// text. Media in a flow has none: its text follows as messages.
func (t Telegram) WithFallback(w wire.World, op wire.Operation, send retry.Operation) retry.Operation {
	hasCaption := op == wire.Media && !t.InFlow && t.Has(release.CaptionFallback)
	hasText := op == wire.Message && !t.Has(release.RichText)
	if !hasText && !hasCaption {
		return send
	}
	return telegram.WithPlainTextFallback(send, func(ctx context.Context) error {
		w.Handoff(wire.Fallback, "sent again as plain text")
		return send(ctx)
	})
}

func (t Telegram) skipsChunk(op wire.Operation, err error) bool {
	if !t.InFlow || op != wire.Message || !t.Has(release.SkipsFailedChunks) {
		return false
	}
	f, answered := errors.AsType[wire.Failure](err)
	if answered && f.Status == http.StatusTooManyRequests {
		return false
	}
	return answered && f.Kind == fault.ParseError || t.classifySend(err).Retry
}

// telegramRun is one process's state, which outlives attempts, steps and sends.
type telegramRun struct {
	*telegramClient
	world     wire.World
	routes    routes
	attempted *bool // by any client that shares the throttle
	skipped   error // of a chunk that the flow went on without
}

func (r *telegramRun) flow(ctx context.Context) error {
	r.skipped = nil
	err := r.world.Flow(ctx, r.step)
	return errors.Join(err, r.skipped)
}

func (r *telegramRun) step(ctx context.Context, op wire.Operation) error {
	loop := r.sends
	if op == wire.Reaction {
		loop = r.reactions
	}
	err := r.WithFallback(r.world, op, func(ctx context.Context) error {
		return r.world.Retry(ctx, loop, func(context.Context) error { return r.attempt(op) })
	})(ctx)
	if err != nil && r.skipsChunk(op, err) {
		r.world.Handoff(wire.Flow, "this chunk is lost, and the flow goes on")
		r.skipped, err = err, nil
	}
	return err
}

func (r *telegramRun) attempt(op wire.Operation) error {
	r.throttle()
	call := r.newCall(op)
	err := r.pass(&call)
	if f, ok := errors.AsType[wire.Failure](err); ok && f.Status == http.StatusMisdirectedRequest &&
		r.Has(release.RetriesMisdirected) && r.routes.advance() {
		r.world.Handoff(wire.Misdirected, "sent again on the next route")
		err = r.pass(&call)
	}
	return err
}

// throttle spaces out attempts, across fallbacks and flow steps too.
func (r *telegramRun) throttle() {
	if *r.attempted && r.Has(release.Throttle) {
		r.world.Hold(wire.Throttle, r.sinceAttempt, throttleMs)
	}
	*r.attempted = true
	r.world.Clock().Reset(r.sinceAttempt)
}
