package channels

import (
	"context"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// channelLoop is the attempt loop of a channel with a retry block, sleeping on Node's timer.
func channelLoop(traits release.Traits, b retry.Backoff, classify func(error) retry.Verdict, refusal string) *wire.Loop {
	b.SymmetricHintJitter = !traits.Has(release.UpwardHintJitter)
	delay := func(attempt int, hint retry.Hint, draw float64) float64 {
		ms := b.Delay(attempt, hint, draw)
		switch {
		case traits.Has(release.DelayLimit):
			return min(ms, retry.DelayLimitMs)
		case ms > js.MaxTimerMs:
			return 1
		}
		return ms
	}
	return &wire.Loop{
		Retrier: retry.Retrier{Attempts: b.Policy.Attempts, Classify: classify, Delay: delay},
		Layer:   wire.AttemptLoop,
		Refusal: refusal,
		Explain: func(attempt int, hint retry.Hint, draw float64) []string {
			lines := wire.ExplainBackoff(b)(attempt, hint, draw)
			if slept := delay(attempt, hint, draw); slept != b.Delay(attempt, hint, draw) {
				lines = append(lines, "timer: too long to hold, so it lasts "+wire.Ms(slept))
			}
			return lines
		},
	}
}

// documented returns the client that runs package retry's own loop, as a bot would. send returns the operation of a step.
func (b *base) documented(check wire.Check, r retry.Retrier, send func(wire.World, wire.Step, *wire.Loop) retry.Operation) wire.Client {
	explain := wire.ExplainBackoff(retry.Backoff{Policy: b.Policy})
	loop := &wire.Loop{Retrier: r, Layer: wire.AttemptLoop, Refusal: "not retried", Explain: explain}
	start := wire.EachStep(func(ctx context.Context, w wire.World, step wire.Step) error { return send(w, step, loop)(ctx) })
	return wire.Client{Check: check, Start: start, Policy: b.Policy, HintCapMs: b.Policy.MaxDelayMs}
}

// verdictOn returns the server's verdict on an error, or the name of a layer's own, and says whether it is retried.
func verdictOn(err error, isRetried bool) retry.Verdict {
	v := answerIn(err).Verdict
	if v.Reason == "" {
		v.Reason = err.Error()
	}
	v.Retry = isRetried
	return v
}

// ownLoop is a loop that a channel's code fixes, and no setting changes.
func ownLoop(layer wire.Layer, attempts int, arithmetic string, retries func(*wire.Reply) bool, delay retry.DelayFunc) *wire.Loop {
	classify := func(err error) retry.Verdict { return verdictOn(err, retries(answerIn(err))) }
	return &wire.Loop{
		Retrier: retry.Retrier{Attempts: attempts, Classify: classify, Delay: delay}, Layer: layer, Refusal: "not retried",
		Explain: func(int, retry.Hint, float64) []string { return []string{arithmetic} },
	}
}
