package sim

import (
	"context"
	"errors"
	"time"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/script"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// world is one run: the [wire.World] that a client acts on.
type world struct {
	*Simulator
	clock clock.Clock
	draws Draws
	// drawRanges narrows the first draws when the clock is a zone.
	drawRanges []drawRange
	log        *logbook // nil if only the result is wanted
	result     Result

	scriptAt     int   // the current step of the script
	served       int64 // how many requests it has answered
	waits        int
	datedReplies int // each is built afresh, which is slow
	nextWait     clock.Span

	operation wire.Operation
	askedMs   int64 // the last answer's hint
	ambiguous bool  // the server may have acted on this step of the flow
}

type drawRange struct{ low, high float64 }

var anyDraw = drawRange{0, highestDraw}

// overLimit is an answer that no layer repeats, so that the run unwinds.
var overLimit = &wire.Reply{Answer: script.Answer{Status: 400}, Err: ErrTooManyRequests}

func (w *world) run() error {
	err := w.client.Run(context.Background(), w)
	w.result.Outcome = Delivered
	if err != nil {
		w.result.Outcome, w.result.Failover = Failed, errors.Is(err, wire.ErrFailover)
	}
	_, w.result.ElapsedMs = w.clock.Read(clock.Total)
	if w.result.RequestCount > MaxRequests {
		return ErrTooManyRequests
	}
	return nil
}

func (w *world) Clock() clock.Clock { return w.clock }

func (w *world) Flow(ctx context.Context, step func(context.Context, wire.Operation) error) error {
	steps := make([]retry.Operation, len(w.operations))
	for i, op := range w.operations {
		steps[i] = func(ctx context.Context) error {
			w.operation, w.ambiguous = op, false
			w.log.beginStep(op)
			return step(ctx, op)
		}
	}
	return retry.Flow(ctx, steps...)
}

func (w *world) Send(deadlineMs int64) (reply *wire.Reply, stalledMs int64, cut bool) {
	if w.result.RequestCount++; w.result.RequestCount > MaxRequests {
		return overLimit, 0, false
	}
	// The attempt loop's events say the same, but only of its own retries.
	waitedMs, _ := w.clock.Read(clock.Answer)
	early := waitedMs < w.askedMs
	duplicate := w.ambiguous && w.operation.IsSend() && !w.client.Nonces
	w.result.EarlyRetry = w.result.EarlyRetry || early
	w.result.MayDuplicate = w.result.MayDuplicate || duplicate

	reply = w.nextReply()
	stalledMs, cut = w.server.stall(reply.Kind, deadlineMs)
	w.askedMs = wire.WholeMs(reply.Verdict.Hint.Ms)
	w.ambiguous = w.ambiguous || reply.Err != nil && !reply.Verdict.Unprocessed
	w.result.LastRequestMs = w.read(clock.Total)
	w.log.request(reply, Request{AtMs: w.result.LastRequestMs, StallMs: stalledMs, HintMs: w.askedMs, MayDuplicate: duplicate}, early)
	w.clock.Pass(clock.Fixed(stalledMs))
	w.clock.Reset(clock.Answer)
	return reply, stalledMs, cut
}

// read is exact only on a point clock, which is the only kind that is logged.
func (w *world) read(watch clock.Watch) int64 {
	ms, _ := w.clock.Read(watch)
	return ms
}

func (w *world) nextReply() *wire.Reply {
	for ; w.scriptAt < len(w.server.steps); w.scriptAt, w.served = w.scriptAt+1, 0 {
		step := &w.server.steps[w.scriptAt]
		if step.OutageMs > 0 && w.served == 0 {
			w.clock.Reset(clock.Outage)
			w.log.outage(step, w.read(clock.Total))
		}
		if step.OutageMs > 0 && !w.clock.Before(clock.Outage, step.OutageMs) || step.OutageMs == 0 && w.served == step.Times {
			continue
		}
		w.served++
		if reply := w.server.replies[w.scriptAt]; reply != nil {
			return reply
		}
		return w.timedReply(step)
	}
	return success
}

func (w *world) timedReply(step *script.Step) *wire.Reply {
	if !countsDown(*step) {
		w.datedReplies++
		nowMs := clock.Settle(w.clock, clock.Total, func(ms int64) int64 { return ms })
		// Only the fraction of the second shows in a hint that is a date.
		return w.server.reply(step.Answer, epoch.Add(time.Duration(nowMs%1000)*time.Millisecond))
	}
	secondsLeft := func(ms int64) int64 { return (step.OutageMs - ms + 999) / 1000 }
	// Hints that the client cuts to its cap need not be told apart.
	clock.Settle(w.clock, clock.Outage, func(ms int64) int64 {
		if w.client.HintCapMs > 0 {
			return min(secondsLeft(ms), int64(w.client.HintCapMs/1000)+1)
		}
		return secondsLeft(ms)
	})
	return w.server.countdownReply(step, secondsLeft(w.read(clock.Outage)))
}

func (w *world) Hold(layer wire.Layer, watch clock.Watch, ms int64) {
	w.log.hold(layer, ms, ms-w.read(watch))
	w.clock.PassUntil(watch, ms)
}

func (w *world) Handoff(layer wire.Layer, action string) { w.log.handoff(layer, action) }

func (w *world) Retry(ctx context.Context, loop wire.Loop, op retry.Operation) error {
	r := loop.Retrier
	r.Clock, r.Rand = w, w.draws
	r.Delay = func(attempt int, hint retry.Hint, draw float64) float64 {
		w.nextWait = w.span(loop.Delay, attempt, hint, draw)
		if w.log != nil {
			w.log.backoff(loop.Layer, w.nextWait, loop.Explain(attempt, hint, draw))
		}
		return float64(w.nextWait.Drawn)
	}
	r.OnEvent = func(e retry.Event) {
		w.result.AttemptsUsed = max(w.result.AttemptsUsed, e.Attempt)
		w.log.decision(loop.Layer, loop.Attempts, loop.Refusal, e)
	}
	return r.Do(ctx, op)
}

// span adds to a wait the least and most that other draws would make of it.
func (w *world) span(delay retry.DelayFunc, attempt int, hint retry.Hint, draw float64) clock.Span {
	draws := anyDraw
	if w.waits < len(w.drawRanges) {
		draws = w.drawRanges[w.waits]
	}
	w.waits++
	at := func(u float64) int64 { return wire.WholeMs(delay(attempt, hint, u)) }
	low, high := at(draws.low), at(draws.high)
	span := clock.Span{Drawn: at(draw), Shortest: min(low, high), Longest: max(low, high)}
	// A delay is monotonic in the draw, except where it overflows Node's timer and drops to 1 ms.
	// With full jitter the lowest draw gives 0, so one just above it is tried too.
	if high == 1 && max(low, at(draws.low+1e-7)) > 1 {
		span.Longest = max(span.Longest, js.MaxTimerMs)
	}
	return span
}

// Sleep implements [retry.Clock].
func (w *world) Sleep(_ context.Context, d time.Duration) error {
	w.nextWait.Drawn = d.Milliseconds()
	w.clock.Pass(w.nextWait)
	return nil
}
