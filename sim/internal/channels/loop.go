package channels

import (
	"errors"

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

// documentedLoop is package retry's own loop, as a bot would use it.
func documentedLoop(r retry.Retrier, policy retry.Policy) *wire.Loop {
	return &wire.Loop{Retrier: r, Layer: wire.AttemptLoop, Refusal: "not retried", Explain: wire.ExplainBackoff(retry.Backoff{Policy: policy})}
}

// ownLoop is a loop that a channel's code fixes, and no setting changes.
func ownLoop(layer wire.Layer, attempts int, arithmetic string, retries func(wire.Failure) bool, delay retry.DelayFunc) *wire.Loop {
	classify := func(err error) retry.Verdict {
		f, answered := errors.AsType[wire.Failure](err)
		if !answered {
			return retry.Verdict{Reason: err.Error()}
		}
		v := f.Verdict
		v.Retry = retries(f)
		return v
	}
	return &wire.Loop{
		Retrier: retry.Retrier{Attempts: attempts, Classify: classify, Delay: delay}, Layer: layer, Refusal: "not retried",
		Explain: func(int, retry.Hint, float64) []string { return []string{arithmetic} },
	}
}
