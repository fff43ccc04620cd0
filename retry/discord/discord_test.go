package discord_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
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
		resp := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {tc.header}}, Body: io.NopCloser(strings.NewReader(tc.body))}
		if got := discord.Classify(discord.CheckResponse(resp, now)); got.Hint != tc.want || !got.Retry {
			t.Errorf("%s with header %q: got %+v, want %+v", tc.body, tc.header, got, tc.want)
		}
	}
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
