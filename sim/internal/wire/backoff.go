package wire

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
)

// ExplainBackoff returns a [Loop]'s Explain for the channel backoff.
func ExplainBackoff(b retry.Backoff) func(int, retry.Hint, float64) []string {
	return func(attempt int, hint retry.Hint, draw float64) []string {
		w, p := b.Explain(attempt, hint, draw), b.Policy
		base := fmt.Sprintf("backoff: %s × 2^%d", Ms(p.MinDelayMs), attempt-1)
		switch {
		case hint.Given && hint.Ms < p.MinDelayMs:
			base = fmt.Sprintf("hint: %s, raised to minDelayMs, %s", Ms(hint.Ms), Ms(p.MinDelayMs))
		case hint.Given:
			base = "hint: " + Ms(hint.Ms)
		case w.WantedMs < 1e15:
			base += " = " + Ms(w.WantedMs)
		}
		if w.WantedMs > w.CapMs {
			base += ", cut to the cap, " + Ms(w.CapMs)
		}
		if p.Jitter == 0 {
			return []string{base}
		}
		spread := "±"
		if w.Upward {
			spread = "0 to +"
		}
		jitter := fmt.Sprintf("jitter: %s%.4g%% at draw %.3f gives %s", spread, p.Jitter*100, math.Floor(draw*1000)/1000, Ms(w.JitteredMs))
		switch {
		case w.WaitMs > w.JitteredMs:
			jitter += ", raised to minDelayMs, " + Ms(w.WaitMs)
		case w.WaitMs < w.JitteredMs:
			jitter += ", cut to the cap, " + Ms(w.WaitMs)
		}
		return []string{base, jitter}
	}
}

// Ms writes milliseconds for a line of arithmetic.
func Ms(ms float64) string {
	if math.Abs(ms) < 1e15 {
		return human.Number(math.Round(ms*1000)/1000) + " ms"
	}
	return fmt.Sprintf("%g ms", ms)
}

// longestWaitMs, about 300 years, keeps the sum of a run's waits within an int64.
const longestWaitMs = 9e12

// WholeMs truncates a wait, and keeps it from 0 to [longestWaitMs].
func WholeMs(ms float64) int64 {
	if ms > 0 {
		return int64(min(ms, longestWaitMs))
	}
	return 0
}

// HeaderWaits returns, in seconds, the waits that OpenClaw's own parsers read in Retry-After-Ms and then in Retry-After.
// Unless strict is set, a number may be followed by other text.
func HeaderWaits(strict bool, header http.Header, now time.Time) (waits []float64) {
	readable := func(value string, strictForm func(string) bool) bool {
		n := js.ParseFloat(value)
		return strict && strictForm(value) || !strict && js.IsFinite(n) && n >= 0
	}
	if ms := header.Get("Retry-After-Ms"); readable(ms, js.IsDecimal) {
		waits = append(waits, js.ParseFloat(ms)/1000)
	}
	switch value := header.Get("Retry-After"); {
	case value == "":
	case readable(value, js.IsDigits):
		waits = append(waits, js.ParseFloat(value))
	case !strict && js.ParseFloat(value) < 0:
		waits = append(waits, 0) // JavaScript's lenient date parser takes "-5" for a day long past
	default:
		if date, err := http.ParseTime(value); err == nil {
			waits = append(waits, max(0, date.Sub(now).Seconds()))
		}
	}
	return waits
}
