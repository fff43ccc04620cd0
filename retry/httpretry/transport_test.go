package httpretry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
)

// service answers with each status in turn, and a connection reset for 0.
type service struct {
	statuses []int
	body     string
	received []string
	open     int // responses not yet closed
}

func (s *service) RoundTrip(req *http.Request) (*http.Response, error) {
	sent, _ := io.ReadAll(req.Body)
	status := s.statuses[len(s.received)]
	s.received = append(s.received, string(sent))
	if status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	s.open++
	body := struct {
		io.Reader
		io.Closer
	}{strings.NewReader(s.body), s}
	return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {"60"}}, Body: body}, req.Body.Close()
}

func (s *service) Close() error {
	s.open--
	return nil
}

func TestTransportHandsBackTheLastResponseWhole(t *testing.T) {
	hinted := retry.Retrier{Attempts: 3, Delay: retry.Policy{}.Delay}
	for name, tc := range map[string]struct {
		statuses   []int
		atMostOnce bool
		repeatable bool
		timeout    time.Duration
		elapsed    time.Duration
	}{
		"success":         {statuses: []int{503, 0, 200}, elapsed: time.Minute},
		"permanent":       {statuses: []int{429, 400}, elapsed: time.Minute},
		"exhausted":       {statuses: []int{500, 502, 503}, elapsed: 2 * time.Minute},
		"unsafe":          {statuses: []int{503}, atMostOnce: true},
		"repeatable":      {statuses: []int{503, 200}, atMostOnce: true, repeatable: true, elapsed: time.Minute},
		"out of time":     {statuses: []int{429}, timeout: 30 * time.Second},
		"redirect":        {statuses: []int{304}},
		"not implemented": {statuses: []int{501}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api := &service{statuses: tc.statuses, body: strings.Repeat("longer than a StatusError holds. ", 40_000)}
				transport := &httpretry.Transport{Retrier: hinted, Base: api, Repeatable: func(*http.Request) bool { return tc.repeatable }}
				transport.Retrier.AtMostOnce = tc.atMostOnce
				client, start := &http.Client{Transport: transport, Timeout: tc.timeout}, time.Now()
				resp, err := client.Do(request(t, http.MethodPost, "http://127.0.0.1", iotest.HalfReader(strings.NewReader("hi"))))
				if err != nil {
					t.Fatal(err)
				}
				body, err := io.ReadAll(resp.Body)
				_ = resp.Body.Close()
				if resp.StatusCode != tc.statuses[len(tc.statuses)-1] || string(body) != api.body || err != nil {
					t.Errorf("status %d with %d of %d bytes; error %v", resp.StatusCode, len(body), len(api.body), err)
				}
				if !slices.Equal(api.received, slices.Repeat([]string{"hi"}, len(tc.statuses))) || api.open != 0 || time.Since(start) != tc.elapsed {
					t.Errorf("sent %q in %v, and left %d responses open", api.received, time.Since(start), api.open)
				}
			})
		})
	}
}

func TestTransportFailsWithoutAResponse(t *testing.T) {
	for want, statuses := range map[error][]int{retry.ErrExhausted: {503, 0}, context.Canceled: {429}} {
		ctx, cancel := context.WithCancel(t.Context())
		api := &service{statuses: statuses}
		atOnce := func(int, retry.Hint, float64) float64 { return 0 }
		r := retry.Retrier{Attempts: 2, Delay: atOnce, OnEvent: func(e retry.Event) {
			if e.Verdict.Unprocessed {
				cancel()
			}
		}}
		req := request(t, http.MethodPost, "http://127.0.0.1", strings.NewReader("hi")).WithContext(ctx)
		err := closed((&httpretry.Transport{Retrier: r, Base: api}).RoundTrip(req))
		cancel()
		if !errors.Is(err, want) || api.open != 0 {
			t.Errorf("got %v, want %v; %d responses left open", err, want, api.open)
		}
	}
}

func TestTransportClosesTheBodyOfARequestThatItNeverSends(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	req, counter := request(t, http.MethodPost, "http://127.0.0.1", strings.NewReader("hi")).WithContext(ctx), &service{open: 1}
	req.Body = struct {
		io.Reader
		io.Closer
	}{req.Body, counter}
	if err := closed((&httpretry.Transport{Base: counter}).RoundTrip(req)); !errors.Is(err, context.Canceled) || counter.open != 0 {
		t.Errorf("error %v; the body is open %d times", err, counter.open)
	}
}

func TestAClientSeesItsTransportsTimeout(t *testing.T) {
	for fault, want := range map[error]bool{os.ErrDeadlineExceeded: true, io.EOF: false} {
		base := roundTripFunc(func(*http.Request) (*http.Response, error) { return nil, fault })
		client := &http.Client{Transport: &httpretry.Transport{Base: base}}
		err := closed(client.Do(request(t, http.MethodGet, "http://127.0.0.1", nil)))
		if os.IsTimeout(err) != want {
			t.Errorf("%v: a timeout is %v", err, !want)
		}
	}
}

func TestABareRetrierObeysRetryAfter(t *testing.T) {
	for name, send := range map[string]func(*service, *http.Request) (*http.Response, error){
		"Send": func(api *service, req *http.Request) (*http.Response, error) {
			return httpretry.Send(retry.Retrier{Attempts: 3}, &http.Client{Transport: api}, req, check)
		},
		"Transport": func(api *service, req *http.Request) (*http.Response, error) {
			return (&httpretry.Transport{Retrier: retry.Retrier{Attempts: 3}, Base: api}).RoundTrip(req)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := closed(send(&service{statuses: []int{0, 429, 200}}, request(t, http.MethodPost, "http://127.0.0.1", strings.NewReader("hi"))))
			if err != nil || time.Since(start) != time.Minute {
				t.Errorf("%s took %v; error %v", name, time.Since(start), err)
			}
		})
	}
}

func TestAMessageThatEchoesTheURLGivesNoTokenAway(t *testing.T) {
	const long = "SECRET0123456789-abcdef_0123456789"
	for _, tc := range []struct{ target, echo, want string }{
		{"/bot1:SECRET/sendMessage", "Cannot POST /bot1:SECRET/sendMessage", "Cannot POST ***"},
		{"/bot1:SECRET/sendMessage", "no route for %2Fbot1%3ASECRET%2FsendMessage", "no route for %2Fbot1%3A***%2FsendMessage"},
		{"/api/webhooks/1/SECRET", "/api/webhooks/1/SECRET is gone", "*** is gone"},
		{"/api/webhooks/1/" + long, "bad token " + long, "bad token ***"},
		{"/?key=" + long, "no / for key=" + long, "no / for key=***"},
		{"/bot1:SECRET/sendMessage", "Bad Request: chat not found", "Bad Request: chat not found"},
	} {
		echoing := func(resp *http.Response) error {
			failure := httpretry.ReadFailure(resp)
			failure.Message = string(failure.Body)
			return failure
		}
		var heard []string
		r := retry.Retrier{OnEvent: func(e retry.Event) { heard = append(heard, e.Err.Error()) }}
		api := &service{statuses: []int{404, 404}, body: tc.echo}
		req := request(t, http.MethodPost, "http://127.0.0.1"+tc.target, strings.NewReader("hi"))
		err := closed(httpretry.Send(r, &http.Client{Transport: api}, req, echoing))
		_ = closed((&httpretry.Transport{Retrier: r, Base: api, Check: echoing}).RoundTrip(req))
		if want := "HTTP 404: " + tc.want; strings.Contains(err.Error(), "SECRET") || !slices.Equal(heard, []string{want, want}) {
			t.Errorf("%s: error %v; events %q", tc.echo, err, heard)
		}
	}
}
