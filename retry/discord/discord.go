// Package discord applies OpenClaw's documented retry policy to the Discord REST API.
package discord

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
)

// DefaultPolicy returns the settings that apply when a config gives none.
func DefaultPolicy() retry.Policy {
	return retry.Policy{Attempts: 3, MinDelayMs: 500, MaxDelayMs: 30000, Jitter: 0.1}
}

// NewRetrier returns the attempt loop for Discord under policy p.
func NewRetrier(p retry.Policy) retry.Retrier {
	return retry.Retrier{Attempts: p.Attempts, Classify: Classify, Delay: p.Delay}
}

// Send makes one REST request under r. See [httpretry.Send].
func Send(r retry.Retrier, client *http.Client, req *http.Request) (*http.Response, error) {
	return httpretry.Send(r, client, req, func(resp *http.Response) error { return CheckResponse(resp, time.Now()) })
}

// CheckResponse returns nil for a success. Otherwise it consumes the body and
// returns an [*httpretry.StatusError] whose hint is the body's retry_after, or
// else the Retry-After header. A date in that header is counted from now.
func CheckResponse(resp *http.Response, now time.Time) error {
	failure := httpretry.ReadFailure(resp)
	if failure == nil {
		return nil
	}
	var body struct {
		Message    string   `json:"message"`
		RetryAfter *float64 `json:"retry_after"`
	}
	failure.Hint = headerHint(resp.Header.Get("Retry-After"), now)
	if json.Unmarshal(failure.Body, &body) == nil {
		failure.Message = body.Message
		if body.RetryAfter != nil && *body.RetryAfter >= 0 {
			failure.Hint = retry.HintMs(*body.RetryAfter * 1000)
		}
	}
	return failure
}

func headerHint(value string, now time.Time) retry.Hint {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && !math.IsInf(seconds, 0) {
		return retry.HintMs(seconds * 1000)
	}
	if date, err := http.ParseTime(value); err == nil {
		return retry.HintMs(float64(max(0, date.UnixMilli()-now.UnixMilli())))
	}
	return retry.Hint{}
}

// Classify retries 408, 429, every 5xx and network faults.
func Classify(err error) retry.Verdict {
	return httpretry.Classify(err, func(e *httpretry.StatusError) bool {
		return e.StatusCode == http.StatusRequestTimeout || e.StatusCode == http.StatusTooManyRequests ||
			e.StatusCode >= http.StatusInternalServerError
	})
}
