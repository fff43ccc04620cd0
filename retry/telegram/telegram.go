// Package telegram applies OpenClaw's documented retry policy to the Telegram Bot API.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
)

// DefaultPolicy returns the settings that apply when a config gives none.
func DefaultPolicy() retry.Policy {
	return retry.Policy{Attempts: 3, MinDelayMs: 400, MaxDelayMs: 30000, Jitter: 0.1}
}

// NewRetrier returns the attempt loop for Telegram under policy p.
func NewRetrier(p retry.Policy) retry.Retrier {
	return retry.Retrier{Attempts: p.Attempts, Classify: Classify, Delay: p.Delay}
}

// Send makes one Bot API request under r. See [httpretry.Send].
func Send(r retry.Retrier, client *http.Client, req *http.Request) (*http.Response, error) {
	return httpretry.Send(r, client, req, CheckResponse)
}

// CheckResponse returns nil for a success. Otherwise it consumes the body and
// returns an [*httpretry.StatusError] whose hint is parameters.retry_after.
func CheckResponse(resp *http.Response) error {
	failure := httpretry.ReadFailure(resp)
	if failure == nil {
		return nil
	}
	var body struct {
		Description string `json:"description"`
		Parameters  struct {
			RetryAfter *float64 `json:"retry_after"`
		} `json:"parameters"`
	}
	if json.Unmarshal(failure.Body, &body) == nil {
		failure.Message = body.Description
		if seconds := body.Parameters.RetryAfter; seconds != nil {
			failure.Hint = retry.HintMs(*seconds * 1000)
		}
	}
	return failure
}

// Classify retries 408, 429, 503, 504 and network faults.
func Classify(err error) retry.Verdict {
	if IsParseError(err) {
		return retry.Verdict{Unprocessed: true, Reason: "formatting refused"}
	}
	return httpretry.Classify(err, func(e *httpretry.StatusError) bool {
		switch e.StatusCode {
		case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			return true
		}
		return false
	})
}

// IsParseError reports whether Telegram refused a text's HTML or Markdown.
func IsParseError(err error) bool {
	e, ok := errors.AsType[*httpretry.StatusError](err)
	return ok && e.StatusCode == http.StatusBadRequest && strings.Contains(strings.ToLower(e.Message), "can't parse entities")
}

// WithPlainTextFallback returns an operation that runs formatted and, if that
// ends in a parse error, runs plain once, at once. Each does its own retrying,
// so the plain text has a fresh budget.
func WithPlainTextFallback(formatted, plain retry.Operation) retry.Operation {
	return func(ctx context.Context) error {
		if err := formatted(ctx); !IsParseError(err) {
			return err
		}
		return plain(ctx)
	}
}
