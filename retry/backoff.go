package retry

import "math"

// Hint is a server's request to wait. The zero value is no hint.
type Hint struct {
	Ms    float64
	Given bool
}

// HintMs returns a hint of so many milliseconds.
func HintMs(ms float64) Hint { return Hint{Ms: ms, Given: true} }

// DelayFunc returns the wait in milliseconds after a failed attempt, counted
// from 1. draw is a random number in [0, 1). It must be a pure function.
type DelayFunc func(attempt int, hint Hint, draw float64) float64

// Backoff is the channel backoff. After failed attempt k, with draw u:
//
//	base = min(hint given ? max(hint, MinDelayMs) : MinDelayMs * 2^(k-1), cap)
//	wait = hint given and hint <= cap ? ceil(base * (1 + u*Jitter))
//	                                  : round(base * (1 + (2u-1)*Jitter))
//
// and the wait is then kept between MinDelayMs and the cap. So jitter never
// undercuts a hint, but a hint above the cap is cut short. With 400, 30000 and
// 0.1 the waits are 400-440, 720-880 and 1440-1760 ms.
type Backoff struct {
	// Policy is used as it is; clamp it first.
	Policy Policy
	// HintCapMs, if above 0, replaces MaxDelayMs as the cap on hinted waits.
	HintCapMs float64
	// SymmetricHintJitter spreads hinted waits both ways, so that a retry can
	// come before the hint has passed.
	SymmetricHintJitter bool
}

// Working shows the steps by which a [Backoff] arrives at a wait.
type Working struct {
	WantedMs   float64 // the doubled minimum or the hint, before the cap
	CapMs      float64 // +Inf if there is none
	Upward     bool    // jitter may only lengthen the wait
	JitteredMs float64
	WaitMs     float64
}

// Delay is the backoff's [DelayFunc].
func (b Backoff) Delay(attempt int, hint Hint, draw float64) float64 {
	return b.Explain(attempt, hint, draw).WaitMs
}

// Explain computes a wait and keeps the intermediate values.
func (b Backoff) Explain(attempt int, hint Hint, draw float64) Working {
	p := b.Policy
	const overflowExponent = 2048
	w := Working{WantedMs: math.Ldexp(p.MinDelayMs, min(attempt-1, overflowExponent)), CapMs: p.MaxDelayMs}
	if w.CapMs <= 0 {
		w.CapMs = math.Inf(1)
	}
	if hint.Given && !math.IsNaN(hint.Ms) {
		w.WantedMs = max(min(hint.Ms, math.MaxFloat64), p.MinDelayMs)
		if b.HintCapMs > 0 {
			w.CapMs = max(p.MinDelayMs, b.HintCapMs)
		}
		w.Upward = !b.SymmetricHintJitter && hint.Ms <= w.CapMs
	}

	// The float64 conversions forbid fused multiply-add, which would change
	// the last bit, and so the rounding, on some processors.
	base := min(w.WantedMs, w.CapMs)
	switch {
	case p.Jitter <= 0:
		w.JitteredMs = base
	case w.Upward:
		w.JitteredMs = math.Ceil(base * (1 + float64(draw*p.Jitter)))
	default:
		w.JitteredMs = math.Round(base * (1 + float64((float64(draw*2)-1)*p.Jitter)))
	}
	w.WaitMs = min(max(w.JitteredMs, p.MinDelayMs), w.CapMs)
	return w
}
