package telegram_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/telegram"
)

func TestClassifyResponses(t *testing.T) {
	for _, tc := range []struct {
		status int
		body   string
		want   retry.Verdict
	}{
		{429, `{"parameters":{"retry_after":2.5}}`, retry.Verdict{
			Retry: true, Unprocessed: true, Hint: retry.HintMs(2500), Reason: "rate limited",
		}},
		{429, `{"parameters":{"retry_after":"soon"}}`, retry.Verdict{
			Retry: true, Unprocessed: true, Hint: retry.HintMs(9000), Reason: "rate limited",
		}},
		{429, `<html>`, retry.Verdict{Retry: true, Unprocessed: true, Hint: retry.HintMs(9000), Reason: "rate limited"}},
		{503, `<html>`, retry.Verdict{Retry: true, Reason: "service unavailable"}},
		{408, ``, retry.Verdict{Retry: true, Reason: "request timeout"}},
		{502, `{}`, retry.Verdict{Reason: "bad gateway"}},
		{403, `{}`, retry.Verdict{Unprocessed: true, Reason: "forbidden"}},
	} {
		resp := &http.Response{StatusCode: tc.status, Header: http.Header{"Retry-After": {"9"}}, Body: io.NopCloser(strings.NewReader(tc.body))}
		if got := telegram.Classify(telegram.CheckResponse(resp)); got != tc.want {
			t.Errorf("%d %s: got %+v, want %+v", tc.status, tc.body, got, tc.want)
		}
	}
}

// api is a Bot API that gives one failure, and then succeeds.
type api struct {
	status           int
	retryAfter, body string
	requests         int
}

func (a *api) RoundTrip(*http.Request) (*http.Response, error) {
	a.requests++
	if a.requests > 1 {
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	}
	return &http.Response{
		StatusCode: a.status, Header: http.Header{"Retry-After": {a.retryAfter}}, Body: io.NopCloser(strings.NewReader(a.body)),
	}, nil
}

func TestRecommendedBesideDocumented(t *testing.T) {
	documented := func() retry.Retrier { return telegram.NewRetrier(telegram.DefaultPolicy()) }
	duplicating := func() retry.Retrier {
		r := telegram.Recommended()
		r.AtMostOnce = false
		return r
	}
	const floodWait, notRetried = `{"parameters":{"retry_after":120}}`, 0
	for name, tc := range map[string]struct {
		retrier func() retry.Retrier
		api     api
		wait    time.Duration
	}{
		"documented cuts a hint":         {documented, api{status: 429, body: floodWait}, 30 * time.Second},
		"recommended obeys it":           {telegram.Recommended, api{status: 429, body: floodWait}, 126 * time.Second},
		"documented risks a duplicate":   {documented, api{status: 503}, 400 * time.Millisecond},
		"recommended does not":           {telegram.Recommended, api{status: 503}, notRetried},
		"documented gives up on 502":     {documented, api{status: 502}, notRetried},
		"recommended, asked, retries it": {duplicating, api{status: 502}, 400 * time.Millisecond},
		"and obeys its header":           {duplicating, api{status: 500, retryAfter: "40"}, 42 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, start := tc.retrier(), time.Now()
				r.Rand = func() float64 { return 0.5 }
				resp, err := (&http.Client{Transport: telegram.NewTransport(r, &tc.api)}).Post("http://127.0.0.1", "", nil)
				if err != nil {
					t.Fatal(err)
				}
				defer resp.Body.Close()
				if time.Since(start) != tc.wait || (resp.StatusCode == tc.api.status) != (tc.wait == notRetried) {
					t.Errorf("status %d after %v, want a wait of %v", resp.StatusCode, time.Since(start), tc.wait)
				}
			})
		})
	}
}

func ExampleNewTransport() {
	limited := &api{status: 429, body: `{"ok":false,"parameters":{"retry_after":0}}`}

	// Give this client to your bot library. A nil base is the real network.
	client := &http.Client{Transport: telegram.NewTransport(telegram.Recommended(), limited)}

	resp, err := client.PostForm("http://127.0.0.1/botTOKEN/sendMessage", url.Values{"chat_id": {"1"}, "text": {"hi"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	fmt.Println(resp.StatusCode, "after", limited.requests, "requests")
	// Output: 200 after 2 requests
}

func ExampleRecommended() {
	r := telegram.Recommended()
	r.MaxElapsed = time.Minute
	err := r.Do(context.Background(), func(context.Context) error {
		return &httpretry.StatusError{StatusCode: http.StatusTooManyRequests, Hint: retry.HintMs(120_000)}
	})
	fmt.Println(err)
	// Output: retry: attempt 1: HTTP 429 (no time left for the wait)
}

func ExampleSend() {
	client := &http.Client{Transport: &api{status: 403, body: `{"ok":false,"description":"Forbidden: bot was blocked by the user"}`}}
	req, _ := http.NewRequest(http.MethodPost, "http://127.0.0.1/botTOKEN/sendMessage?chat_id=1&text=hi", nil)
	resp, err := telegram.Send(telegram.Recommended(), client, req)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	// Output: retry: attempt 1: HTTP 403: Forbidden: bot was blocked by the user (not retryable)
}

func ExampleWithPlainTextFallback() {
	answers := []struct {
		status int
		body   string
	}{
		{429, `{"ok":false,"description":"Too Many Requests","parameters":{"retry_after":0.02}}`},
		{400, `{"ok":false,"description":"Bad Request: can't parse entities"}`},
		{200, `{"ok":true}`},
	}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(answers[0].status)
		fmt.Fprint(w, answers[0].body)
		answers = answers[1:]
	}))
	defer api.Close()

	r := telegram.NewRetrier(retry.Policy{Attempts: 3, MinDelayMs: 10, MaxDelayMs: 30000})
	r.AtMostOnce = true // never risk posting twice
	r.OnEvent = func(e retry.Event) {
		fmt.Printf("attempt %d %v %q %v\n", e.Attempt, e.Decision, e.Verdict.Reason, e.Wait)
	}

	sendMessage := func(form url.Values) retry.Operation {
		return func(ctx context.Context) error {
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, api.URL+"/sendMessage", strings.NewReader(form.Encode()))
			if err != nil {
				return err
			}
			req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			resp, err := telegram.Send(r, api.Client(), req)
			if err != nil {
				return err
			}
			return resp.Body.Close()
		}
	}
	send := telegram.WithPlainTextFallback(
		sendMessage(url.Values{"chat_id": {"1"}, "text": {"<b>hi"}, "parse_mode": {"HTML"}}),
		sendMessage(url.Values{"chat_id": {"1"}, "text": {"hi"}}),
	)
	fmt.Println(send(context.Background()))
	// Output:
	// attempt 1 retrying "rate limited" 20ms
	// attempt 2 permanent "formatting refused" 0s
	// attempt 1 succeeded "" 0s
	// <nil>
}
