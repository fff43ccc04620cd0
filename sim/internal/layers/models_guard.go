package layers

import (
	"net/http"
	"time"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// guard may mark a response as not to be retried. If it does, it says why.
type guard func(resp *http.Response, now time.Time) (why string)

func aboveCap(limit stainless.Cap) string {
	return "hint above the " + human.Number(float64(limit)) + " s cap"
}

func documentedGuard(limit stainless.Cap) guard {
	return func(resp *http.Response, now time.Time) string {
		if limit.Apply(resp, now) {
			return aboveCap(limit)
		}
		return ""
	}
}

// releaseGuard differs from the documented cap in three ways: it reads hints
// with a parser of its own, it goes by status alone, and it also stops a 429
// whose hint it cannot read.
func releaseGuard(strict bool, limit stainless.Cap) guard {
	return func(resp *http.Response, now time.Time) (why string) {
		switch waits := wire.HeaderWaits(strict, resp.Header, now); {
		case !stainless.Classify(&httpretry.StatusError{StatusCode: resp.StatusCode}).Retry:
			return ""
		case len(waits) > 0 && waits[0] > float64(limit):
			why = aboveCap(limit)
		case len(waits) == 0 && resp.StatusCode == http.StatusTooManyRequests:
			why = "no hint that the cap can read"
		default:
			return ""
		}
		resp.Header.Set("X-Should-Retry", "false")
		return why
	}
}
