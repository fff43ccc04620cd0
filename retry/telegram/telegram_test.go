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

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/telegram"
)

func TestClassifyResponses(t *testing.T) {
	for _, tc := range []struct {
		status int
		body   string
		want   retry.Verdict
	}{
		{429, `{"parameters":{"retry_after":2.5}}`, retry.Verdict{Retry: true, Unprocessed: true, Hint: retry.HintMs(2500), Reason: "rate limited"}},
		{429, `{"parameters":{"retry_after":"soon"}}`, retry.Verdict{Retry: true, Unprocessed: true, Reason: "rate limited"}},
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

func Example() {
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
