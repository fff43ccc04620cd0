package peers_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/cenkalti/backoff/v5"
	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/failsafehttp"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/telegram"
)

// Each library is set up once, as far as it allows, with waits of zero, no
// logging and a context that can end. So the figures are its own overhead.

const unlimited = 1 << 30

// flaky fails as often as it is told to, and counts the attempts.
type flaky struct{ failures, attempts int }

var errBusy = errors.New("busy")

func (f *flaky) call() (int, error) {
	f.attempts++
	if f.attempts <= f.failures {
		return 0, errBusy
	}
	return 1, nil
}

func (f *flaky) RoundTrip(req *http.Request) (*http.Response, error) {
	_, _ = io.Copy(io.Discard, req.Body)
	status, body := http.StatusOK, `{"ok":true}`
	if _, err := f.call(); err != nil {
		status, body = http.StatusServiceUnavailable, `{"ok":false,"error_code":503,"description":"Service Unavailable"}`
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body)), Request: req}, req.Body.Close()
}

// contender prepares a library, and returns a function that makes one call.
type contender struct {
	name    string
	prepare func(context.Context, *flaky) func() error
}

func race(b *testing.B, contenders []contender) {
	b.Helper()
	for _, c := range contenders {
		b.Run("first-try/"+c.name, func(b *testing.B) {
			b.ReportAllocs()
			call := c.prepare(b.Context(), new(flaky))
			for b.Loop() {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, c := range contenders {
		b.Run("further-attempt/"+c.name, func(b *testing.B) {
			b.ReportAllocs()
			service := &flaky{failures: b.N}
			if err := c.prepare(b.Context(), service)(); err != nil || service.attempts != b.N+1 {
				b.Fatalf("%d attempts, want %d; error %v", service.attempts, b.N+1, err)
			}
		})
	}
}

func BenchmarkFunction(b *testing.B) {
	race(b, []contender{
		{"retry", func(ctx context.Context, f *flaky) func() error {
			r := retry.Retrier{Attempts: unlimited, Delay: retry.Policy{Jitter: 0.1}.Delay}
			op := func(context.Context) (int, error) { return f.call() }
			return func() error { _, err := retry.Do(ctx, r, op); return err }
		}},
		{"backoff", func(ctx context.Context, f *flaky) func() error {
			options := []backoff.RetryOption{backoff.WithBackOff(&backoff.ZeroBackOff{}), backoff.WithMaxElapsedTime(0)}
			op := f.call
			return func() error { _, err := backoff.Retry(ctx, op, options...); return err }
		}},
		{"failsafe", func(ctx context.Context, f *flaky) func() error {
			executor := failsafe.With(retrypolicy.NewBuilder[int]().WithMaxAttempts(unlimited).Build()).WithContext(ctx)
			op := f.call
			return func() error { _, err := executor.Get(op); return err }
		}},
	})
}

// posting makes a contender of a transport. Building the request is in every figure.
func posting(name string, wrap func(base http.RoundTripper) http.RoundTripper) contender {
	return contender{name, func(ctx context.Context, f *flaky) func() error {
		transport := wrap(f)
		return func() error {
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1/sendMessage", strings.NewReader("chat_id=1&text=hi"))
			if err != nil {
				return err
			}
			resp, err := transport.RoundTrip(req)
			if err != nil {
				return err
			}
			return resp.Body.Close()
		}
	}}
}

func BenchmarkTransport(b *testing.B) {
	race(b, []contender{
		posting("retry", func(base http.RoundTripper) http.RoundTripper {
			return &httpretry.Transport{Retrier: retry.Retrier{Attempts: unlimited, Delay: retry.Policy{Jitter: 0.1}.Delay}, Base: base}
		}),
		// This one also decodes each failure's JSON, which the peers do not.
		posting("retry-telegram", func(base http.RoundTripper) http.RoundTripper {
			return telegram.NewTransport(telegram.NewRetrier(retry.Policy{Attempts: unlimited, Jitter: 0.1}), base)
		}),
		posting("retryablehttp", func(base http.RoundTripper) http.RoundTripper {
			client := retryablehttp.NewClient()
			client.HTTPClient, client.Logger = &http.Client{Transport: base}, nil
			client.RetryMax, client.RetryWaitMin, client.RetryWaitMax = unlimited, 0, 0
			return &retryablehttp.RoundTripper{Client: client}
		}),
		posting("failsafe", func(base http.RoundTripper) http.RoundTripper {
			policy := failsafehttp.NewRetryPolicyBuilder().WithMaxAttempts(unlimited).Build() //nolint:bodyclose // a policy, not a response
			return failsafehttp.NewRoundTripper(base, policy)
		}),
	})
}
