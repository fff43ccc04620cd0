package retry_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/retrylint/retrylint/retry"
)

var defaults = retry.Policy{Attempts: 3, MinDelayMs: 400, MaxDelayMs: 30000, Jitter: 0.1}

func TestBackoffDelay(t *testing.T) {
	plain := retry.Backoff{Policy: defaults}
	for _, tc := range []struct {
		name    string
		backoff retry.Backoff
		attempt int
		hint    retry.Hint
		draw    float64
		want    float64
	}{
		{"the minimum is a floor under jitter", plain, 1, retry.Hint{}, 0, 400},
		{"doubles", plain, 3, retry.Hint{}, 0.5, 1600},
		{"jitter downward", plain, 2, retry.Hint{}, 0, 720},
		{"jitter upward", plain, 2, retry.Hint{}, 0.999, 880},
		{"overflow gives the cap", plain, math.MaxInt, retry.Hint{}, 0.999, 30000},
		{"jitter never undercuts a hint", plain, 1, retry.HintMs(2000), 0, 2000},
		{"hint below the minimum", plain, 3, retry.HintMs(0), 0, 400},
		{"hint above the cap", plain, 1, retry.HintMs(45000), 0, 27000},
		{"NaN is no hint", plain, 2, retry.HintMs(math.NaN()), 0.5, 800},
		{"separate cap for hints", retry.Backoff{Policy: defaults, HintCapMs: 60000}, 1, retry.HintMs(45000), 0, 45000},
		{"symmetric jitter on hints", retry.Backoff{Policy: defaults, SymmetricHintJitter: true}, 1, retry.HintMs(2000), 0, 1800},
		{"zero delays mean no cap", retry.Backoff{}, 1, retry.HintMs(3.6e6), 0, 3.6e6},
		{"zero minimum never grows", retry.Backoff{}, 5000, retry.Hint{}, 0.5, 0},
	} {
		if got := tc.backoff.Delay(tc.attempt, tc.hint, tc.draw); got != tc.want {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}

func TestClamp(t *testing.T) {
	for in, want := range map[retry.Policy]retry.Policy{
		defaults: defaults,
		{Attempts: -1, MinDelayMs: -5, Jitter: 2}: {Attempts: 1, Jitter: 1},
		{MinDelayMs: 499.5, MaxDelayMs: 100}:      {Attempts: 1, MinDelayMs: 500, MaxDelayMs: 500},
		{MinDelayMs: 3e9, Jitter: math.NaN()}:     {Attempts: 1, MinDelayMs: retry.DelayLimitMs, MaxDelayMs: retry.DelayLimitMs},
	} {
		if got := in.Clamp(); got != want {
			t.Errorf("%+v: got %+v, want %+v", in, got, want)
		}
	}
}

func TestDelayStaysInRangeAndGrowsWithTheDraw(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		p := retry.Policy{MinDelayMs: float64(1 + r.IntN(5000)), MaxDelayMs: float64(r.IntN(60000)), Jitter: r.Float64()}.Clamp()
		hint := retry.Hint{Ms: r.Float64() * 70000, Given: r.IntN(2) == 0}
		attempt, draw := 1+r.IntN(40), r.Float64()
		wait := p.Delay(attempt, hint, draw)
		undercut := hint.Given && hint.Ms <= p.MaxDelayMs && wait < hint.Ms
		if wait < p.MinDelayMs || wait > p.MaxDelayMs || undercut || p.Delay(attempt, hint, draw/2) > wait {
			t.Fatalf("%+v, attempt %d, %+v, draw %v: wait %v", p, attempt, hint, draw, wait)
		}
	}
}
