package stainless_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"

	"github.com/retrylint/retrylint/retry/stainless"
)

func TestParseCap(t *testing.T) {
	for value, want := range map[string]stainless.Cap{
		"": 60, " ": 60, "10": 10, " 1.5 ": 1.5,
		"0": stainless.NoCap, "false": stainless.NoCap, "OFF": stainless.NoCap, "none": stainless.NoCap, " Disabled ": stainless.NoCap,
	} {
		if got, understood := stainless.ParseCap(value); got != want || !understood {
			t.Errorf("%q: got %v, %v; want %v", value, got, understood, want)
		}
	}
	for _, value := range []string{"no", "-5", "0.0", "0x10", "1e2", "5m", "+5", "5.", "1x1"} {
		if got, understood := stainless.ParseCap(value); got != stainless.DefaultCap || understood {
			t.Errorf("%q: got %v, %v; want the default, not understood", value, got, understood)
		}
	}
}

func TestAnUnusableHintMeansBackoff(t *testing.T) {
	const backoff = 500
	now := time.Date(2026, 1, 15, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]struct{ current, legacy float64 }{
		"Thu, 15 Jan 2026 11:59:30 GMT": {backoff, 0},
		"-5":                            {backoff, 0},
		"soon":                          {backoff, 0},
		"2147484":                       {backoff, 0},
		"2147483":                       {2147483000, 2147483000},
		"0":                             {0, 0},
		"":                              {backoff, backoff},
	} {
		resp := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}, Body: http.NoBody}
		hint := stainless.Classify(stainless.CheckResponse(resp, now)).Hint
		current, legacy := stainless.NewRetrier().Delay(1, hint, 0), stainless.LegacyDelay(1, hint, 0)
		if current != want.current || legacy != want.legacy {
			t.Errorf("%q: got %v and %v, want %+v", value, current, legacy, want)
		}
	}
}

func rateLimited(header, value string, requests *atomic.Int32) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set(header, value)
		http.Error(w, `{"error":{"message":"slow down"}}`, http.StatusTooManyRequests)
	}))
}

func TestOfficialSDKObeysTheTransport(t *testing.T) {
	for _, tc := range []struct {
		name, variable, header, value string
		requests                      int32
	}{
		{"61 s stops at once", "", "Retry-After", "61", 1},
		{"a short hint is retried", "", "Retry-After-Ms", "5", 3},
		// These two show that the header stops the SDK, not a ceiling of its own.
		{"a lower cap stops the same short hint", "0.001", "Retry-After-Ms", "5", 1},
		{"a hint at the cap is retried", "0.005", "Retry-After-Ms", "5", 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Setenv(stainless.CapVariable, tc.variable)
			var requests atomic.Int32
			server := rateLimited(tc.header, tc.value, &requests)
			defer server.Close()
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()

			client := openai.NewClient(option.WithBaseURL(server.URL), option.WithAPIKey("fake"),
				option.WithHTTPClient(&http.Client{Transport: stainless.Transport{}}))
			_, err := client.Models.Get(ctx, "any")
			apiErr, ok := errors.AsType[*openai.Error](err)
			if !ok || requests.Load() != tc.requests {
				t.Fatalf("%d requests, want %d; error %v", requests.Load(), tc.requests, err)
			}
			if marked := apiErr.Response.Header.Get("X-Should-Retry") == "false"; marked != (tc.requests == 1) {
				t.Errorf("marked: %v", marked)
			}
		})
	}
}

func ExampleSend() {
	var requests atomic.Int32
	provider := rateLimited("Retry-After-Ms", "5", &requests)
	defer provider.Close()

	req, _ := http.NewRequest(http.MethodPost, provider.URL, nil)
	resp, err := stainless.Send(stainless.NewRetrier(), provider.Client(), req)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	// Output: retry: attempt 3: HTTP 429 (attempts used up)
}

func ExampleTransport() {
	var requests atomic.Int32
	provider := rateLimited("Retry-After", "90", &requests)
	defer provider.Close()

	client := &http.Client{Transport: stainless.Transport{Cap: stainless.DefaultCap}}
	req, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, provider.URL, nil)
	resp, err := stainless.Send(stainless.NewRetrier(), client, req)
	if err != nil {
		fmt.Println(requests.Load(), "request:", err)
		return
	}
	defer resp.Body.Close()
	// Output: 1 request: retry: attempt 1: HTTP 429 (not retryable)
}

type idleCounter struct {
	http.RoundTripper
	closes int
}

func (c *idleCounter) CloseIdleConnections() { c.closes++ }

func TestAClientCanCloseIdleConnectionsThroughTheTransport(t *testing.T) {
	base := new(idleCounter)
	(&http.Client{Transport: stainless.Transport{Base: base}}).CloseIdleConnections()
	if base.closes != 1 {
		t.Errorf("the base was told %d times", base.closes)
	}
}
