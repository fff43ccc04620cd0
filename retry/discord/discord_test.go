package discord_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
)

func TestHintSources(t *testing.T) {
	now := time.Date(2026, 1, 15, 12, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		body, header string
		want         retry.Hint
	}{
		{`{"retry_after":1.5}`, "9", retry.HintMs(1500)},
		{`{"retry_after":-1}`, "4", retry.HintMs(4000)},
		{`<html>`, "2.5", retry.HintMs(2500)},
		{``, "Thu, 15 Jan 2026 12:01:30 GMT", retry.HintMs(90000)},
		{``, "Thu, 15 Jan 2026 11:00:00 GMT", retry.HintMs(0)},
		{`{}`, "Inf", retry.Hint{}},
		{`{}`, "", retry.Hint{}},
	} {
		resp := rateLimited(tc.header, tc.body) //nolint:bodyclose // CheckResponse closes it
		if got := discord.Classify(discord.CheckResponse(resp, now)); got.Hint != tc.want || !got.Retry {
			t.Errorf("%s with header %q: got %+v, want %+v", tc.body, tc.header, got, tc.want)
		}
	}
}

func TestOnlyAGlobalLimitHoldsOtherSenders(t *testing.T) {
	for body, held := range map[string]time.Duration{
		`{"retry_after":120,"global":true}`:  2 * time.Minute,
		`{"retry_after":120,"global":false}`: 0,
		`<html>`:                             time.Hour, // the whole address is limited
	} {
		synctest.Test(t, func(t *testing.T) {
			r, start := discord.Recommended(), time.Now()
			r.Attempts = 1
			_ = r.Do(t.Context(), func(context.Context) error {
				resp := rateLimited("3600", body) //nolint:bodyclose // CheckResponse closes it
				return discord.CheckResponse(resp, start)
			})
			if err := r.Do(t.Context(), func(context.Context) error { return nil }); err != nil || time.Since(start) != held {
				t.Errorf("%s: held for %v, want %v; error %v", body, time.Since(start), held, err)
			}
		})
	}
}

func ExampleNewTransport() {
	var requests atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer api.Close()

	transport := discord.NewTransport(discord.Recommended(), nil)
	// Reading twice does no harm, so a GET is retried even after a 5xx.
	resp, err := (&http.Client{Transport: transport}).Get(api.URL + "/users/@me")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status, "after", requests.Load(), "requests")
	// Output: 200 OK after 2 requests
}

func ExampleRecommended() {
	err := discord.Recommended().Do(context.Background(), func(context.Context) error { return io.ErrUnexpectedEOF })
	fmt.Println(err)
	// Output: retry: attempt 1: unexpected EOF (not repeated, as the server may have acted)
}

func ExampleSend() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message":"upstream failed"}`, http.StatusBadGateway)
	}))
	defer api.Close()

	r := discord.NewRetrier(discord.DefaultPolicy())
	r.AtMostOnce = true
	req, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, api.URL, strings.NewReader(`{"content":"hi"}`))
	resp, err := discord.Send(r, api.Client(), req)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	// Output: retry: attempt 1: HTTP 502: upstream failed (not repeated, as the server may have acted)
}

func TestAGlobalLimitHoldsNoInteraction(t *testing.T) {
	for path, want := range map[string]time.Duration{
		"/api/v10/interactions/1/token/callback":       0,
		"/api/v10/webhooks/1/token":                    0,
		"/api/v10/webhooks/1/token/messages/@original": 0,
		"/api/v10/webhooks/1":                          time.Minute,
		"/api/v10/channels/1/messages":                 time.Minute,
	} {
		for _, throughSend := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				r, api := discord.Recommended(), globalLimit{}
				r.Attempts = 1
				post := func(path string) {
					req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1"+path, nil)
					send := discord.NewTransport(r, api).RoundTrip
					if throughSend {
						send = func(req *http.Request) (*http.Response, error) {
							return discord.Send(r, &http.Client{Transport: api}, req)
						}
					}
					if resp, err := send(req); err == nil {
						_ = resp.Body.Close()
					}
				}
				post("/api/v10/channels/2/messages")
				start := time.Now()
				if post(path); time.Since(start) != want {
					t.Errorf("%s was held for %v, want %v", path, time.Since(start), want)
				}
			})
		}
	}
}

type globalLimit struct{}

func (globalLimit) RoundTrip(*http.Request) (*http.Response, error) {
	return rateLimited("60", `{"retry_after":60,"global":true}`), nil
}

func rateLimited(retryAfter, body string) *http.Response {
	header := http.Header{"Retry-After": {retryAfter}}
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: header, Body: io.NopCloser(strings.NewReader(body))}
}
