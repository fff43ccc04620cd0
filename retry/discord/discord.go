// Package discord retries requests to the Discord REST API, under the policy
// that OpenClaw documents or the one that is [Recommended] for a bot of your own.
package discord

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/internal/preset"
	"github.com/retrylint/retrylint/retry/internal/retryafter"
)

// DefaultPolicy returns the settings that apply when a config gives none.
func DefaultPolicy() retry.Policy {
	return retry.Policy{Attempts: 3, MinDelayMs: 500, MaxDelayMs: 30000, Jitter: 0.1}
}

// NewRetrier returns the attempt loop for Discord under policy p.
func NewRetrier(p retry.Policy) retry.Retrier {
	return retry.Retrier{Attempts: p.Attempts, Classify: Classify, Delay: p.Delay}
}

// Recommended returns the attempt loop for a production bot. It makes five
// attempts, waits out each hint in full, and is AtMostOnce: clear that field
// where a duplicate does no harm. It has a [retry.Gate], which its copies share
// and a global 429 closes, so call it once for each bot token.
func Recommended() retry.Retrier { return preset.New(DefaultPolicy(), Classify) }

// NewTransport returns a transport that makes each REST request under r,
// through base. A nil base means [http.DefaultTransport].
//
// r's AtMostOnce applies only to POST and PATCH. Its Gate does not hold a
// request to an interaction or a webhook by its token, as Discord does not count
// those against the bot's global limit, and an interaction must be answered in 3 s.
func NewTransport(r retry.Retrier, base http.RoundTripper) *httpretry.Transport {
	return &httpretry.Transport{Retrier: r, Base: base, Check: checkNow, Repeatable: isRepeatable, Ungated: hasOwnToken}
}

// Send makes one REST request under r, by the rules of [NewTransport]. See [httpretry.Send].
func Send(r retry.Retrier, client *http.Client, req *http.Request) (*http.Response, error) {
	return NewTransport(r, nil).Send(client, req)
}

// isRepeatable goes by the method alone, as Discord knows no idempotency key.
func isRepeatable(req *http.Request) bool {
	return httpretry.Idempotent(&http.Request{Method: req.Method})
}

// hasOwnToken reports whether req goes to /interactions/ID/TOKEN or /webhooks/ID/TOKEN, or below.
func hasOwnToken(req *http.Request) bool {
	for _, resource := range [...]string{"/interactions/", "/webhooks/"} {
		_, rest, _ := strings.Cut(req.URL.Path, resource)
		if _, token, _ := strings.Cut(rest, "/"); token != "" {
			return true
		}
	}
	return false
}

func checkNow(resp *http.Response) error { return CheckResponse(resp, time.Now()) }

// CheckResponse returns nil for a success. Otherwise it consumes the body and
// returns an [*httpretry.StatusError] whose hint is the body's retry_after, or
// else the Retry-After header. A date in that header is counted from now.
// The hint is Local if the body says that the limit is not global.
func CheckResponse(resp *http.Response, now time.Time) error {
	failure := httpretry.ReadFailure(resp)
	if failure == nil {
		return nil
	}
	var body struct {
		Message    string   `json:"message"`
		RetryAfter *float64 `json:"retry_after"`
		Global     *bool    `json:"global"`
	}
	failure.Hint = retryafter.Hint(resp.Header, now)
	if json.Unmarshal(failure.Body, &body) == nil {
		failure.Message = body.Message
		failure.Local = body.Global != nil && !*body.Global
		if body.RetryAfter != nil && *body.RetryAfter >= 0 {
			failure.Hint = retry.HintMs(*body.RetryAfter * 1000)
		}
	}
	return failure
}

// Classify retries 408, 429, every 5xx and network faults.
func Classify(err error) retry.Verdict {
	return httpretry.Classify(err, func(e *httpretry.StatusError) bool {
		return e.StatusCode == http.StatusRequestTimeout || e.StatusCode == http.StatusTooManyRequests ||
			e.StatusCode >= http.StatusInternalServerError
	})
}
