// Package telegram retries requests to the Telegram Bot API, under the policy
// that OpenClaw documents or the one that is [Recommended] for a bot of your own.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/internal/preset"
	"github.com/retrylint/retrylint/retry/internal/retryafter"
)

// DefaultPolicy returns the settings that apply when a config gives none.
func DefaultPolicy() retry.Policy {
	return retry.Policy{Attempts: 3, MinDelayMs: 400, MaxDelayMs: 30000, Jitter: 0.1}
}

// NewRetrier returns the attempt loop for Telegram under policy p.
func NewRetrier(p retry.Policy) retry.Retrier {
	return retry.Retrier{Attempts: p.Attempts, Classify: Classify, Delay: p.Delay}
}

// Recommended returns the attempt loop for a production bot. It makes five
// attempts, waits out each hint in full, and is AtMostOnce: clear that field
// where a duplicate does no harm, and it retries every 5xx too. It has a
// [retry.Gate], which its copies share, so call it once for each bot token.
func Recommended() retry.Retrier { return preset.New(DefaultPolicy(), classifyRecommended) }

// NewTransport returns a transport that makes each Bot API request under r,
// through base. A nil base means [http.DefaultTransport].
//
// r's AtMostOnce does not apply to a download, or to a method whose name begins
// with get. The name decides, since a GET can send a message too.
func NewTransport(r retry.Retrier, base http.RoundTripper) *httpretry.Transport {
	return &httpretry.Transport{Retrier: r, Base: base, Check: CheckResponse, Repeatable: onlyReads}
}

// Send makes one Bot API request under r, by the rules of [NewTransport]. See [httpretry.Send].
func Send(r retry.Retrier, client *http.Client, req *http.Request) (*http.Response, error) {
	return NewTransport(r, nil).Send(client, req)
}

// onlyReads reports whether req calls a get method, as in /botTOKEN/getMe, or is a GET or HEAD that calls no method.
func onlyReads(req *http.Request) bool {
	const get = "get"
	method := path.Base(req.URL.Path)
	// A proxy that adds the token may take a bare /sendMessage.
	callsMethod := strings.Contains(req.URL.Path, "/bot") || method != strings.ToLower(method)
	if !callsMethod || strings.Contains(req.URL.Path, "/file/bot") {
		return req.Method == "" || req.Method == http.MethodGet || req.Method == http.MethodHead
	}
	return len(method) > len(get) && strings.EqualFold(method[:len(get)], get)
}

// CheckResponse returns nil for a success. Otherwise it consumes the body and
// returns an [*httpretry.StatusError] whose hint is parameters.retry_after or,
// on a 429 without one, such as a proxy's, the Retry-After header.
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
	if !failure.Hint.Given && failure.StatusCode == http.StatusTooManyRequests {
		failure.Hint = retryafter.Hint(resp.Header, time.Now())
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

// classifyRecommended adds the other 5xx, and Retry-After on any status.
func classifyRecommended(err error) retry.Verdict {
	v := Classify(err)
	e, ok := errors.AsType[*httpretry.StatusError](err)
	if !ok {
		return v
	}
	v.Retry = v.Retry || e.StatusCode >= http.StatusInternalServerError
	if !v.Hint.Given {
		v.Hint = retryafter.Hint(e.Header, time.Now())
	}
	return v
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
