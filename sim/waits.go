package sim

import (
	"context"
	"time"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

type drawRange struct{ low, high float64 }

var anyDraw = drawRange{0, highestDraw}

func (w *world) nextDrawRange() drawRange {
	w.drawn++
	if w.drawn <= len(w.drawRanges) {
		return w.drawRanges[w.drawn-1]
	}
	return anyDraw
}

// activeLoop is the innermost loop that is running, and the wait that it has worked out.
type activeLoop struct {
	*wire.Loop
	wait       clock.Span
	arithmetic []string
}

func (w *world) Retry(ctx context.Context, loop *wire.Loop, op retry.Operation) error {
	outer := w.loop.Loop
	w.loop.Loop = loop
	r := loop.Retrier
	r.Clock, r.Rand, r.Delay, r.OnEvent = w.hooks.Clock, w.draws, w.hooks.Delay, w.hooks.OnEvent
	err := r.Do(ctx, op)
	w.loop.Loop = outer
	return err
}

// delay works out a wait, with the least and most that other draws would make of it.
func (w *world) delay(attempt int, hint retry.Hint, draw float64) float64 {
	draws := w.nextDrawRange()
	at := func(u float64) int64 { return wire.WholeMs(w.loop.Delay(attempt, hint, u)) }
	low, high := at(draws.low), at(draws.high)
	span := clock.Span{Drawn: at(draw), Shortest: min(low, high), Longest: max(low, high)}
	// A delay is monotonic in the draw, except where it overflows Node's timer and drops to 1 ms.
	// With full jitter the lowest draw gives 0, so one just above it is tried too.
	if high == 1 && max(low, at(draws.low+1e-7)) > 1 {
		span.Longest = max(span.Longest, js.MaxTimerMs)
	}
	w.loop.wait = span
	if w.logs {
		w.loop.arithmetic = w.loop.Explain(attempt, hint, draw)
	}
	return float64(span.Drawn)
}

func (w *world) decided(e retry.Event) {
	if !w.loop.Ungoverned {
		w.result.AttemptsUsed = max(w.result.AttemptsUsed, e.Attempt)
	}
	if w.logs && e.Decision != retry.Succeeded {
		w.rows.decision(e, w.loop.Loop)
	}
}

// Sleep implements [retry.Clock].
func (w *world) Sleep(context.Context, time.Duration) error {
	loop := &w.loop
	if loop.Pass == nil {
		w.clock.Pass(loop.wait)
	} else if err := loop.Pass(loop.wait); err != nil {
		return err
	}
	if w.logs {
		w.rows.open.wait(loop.Layer, loop.wait, loop.arithmetic...)
		if !loop.Ungoverned {
			w.rows.open.BackoffMs += loop.wait.Drawn
		}
	}
	return nil
}

func (w *world) Hold(layer wire.Layer, watch clock.Watch, ms int64) {
	if w.logs {
		w.rows.open.hold(layer, ms, ms-w.read(watch))
	}
	w.clock.PassUntil(watch, ms)
}

func (w *world) Pause(layer wire.Layer, watch clock.Watch, ms int64, arithmetic string) {
	if shortMs := ms - w.read(watch); w.logs && shortMs > 0 {
		w.rows.open.wait(layer, clock.Fixed(shortMs), arithmetic)
	}
	w.clock.PassUntil(watch, ms)
}

func (w *world) Phase(watch clock.Watch, periodMs int64) {
	if !w.drawsPhases {
		w.clock.Reset(watch)
		return
	}
	draws := w.nextDrawRange()
	at := func(u float64) int64 { return min(periodMs-1, int64(u*float64(periodMs))) }
	w.clock.Set(watch, clock.Span{Drawn: at(w.draws()), Shortest: at(draws.low), Longest: at(draws.high)})
}
