package httpretry_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
)

func check(resp *http.Response) error {
	if failure := httpretry.ReadFailure(resp); failure != nil {
		return failure
	}
	return nil
}

func post(t *testing.T, r retry.Retrier, client *http.Client, url string, body io.Reader) error {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := httpretry.Send(r, client, req, check)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestBodiesAreSentWholeAndTheConnectionIsReused(t *testing.T) {
	payload := strings.Repeat("x", 100_000)
	for name, body := range map[string]io.Reader{
		"with GetBody": strings.NewReader(payload),
		"a stream":     iotest.HalfReader(strings.NewReader(payload)),
	} {
		t.Run(name, func(t *testing.T) {
			var sizes []int
			var connections atomic.Int32
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				got, _ := io.ReadAll(r.Body)
				if sizes = append(sizes, len(got)); len(sizes) < 3 {
					http.Error(w, strings.Repeat("busy ", 100_000), http.StatusServiceUnavailable)
				}
			}))
			server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				if state == http.StateNew {
					connections.Add(1)
				}
			}
			server.Start()
			err := post(t, retry.Retrier{Attempts: 3}, server.Client(), server.URL, body)
			server.Close()
			// An undrained or unclosed response would cost a connection.
			if err != nil || !slices.Equal(sizes, []int{100_000, 100_000, 100_000}) || connections.Load() != 1 {
				t.Errorf("error %v, body sizes %v, %d connections", err, sizes, connections.Load())
			}
		})
	}
}

func hangUp(reset bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		if tcp, ok := conn.(*net.TCPConn); ok && reset {
			_ = tcp.SetLinger(0)
		}
		_ = conn.Close()
	}
}

func TestRealNetworkFaults(t *testing.T) {
	serve := func(start func(http.Handler) *httptest.Server, h http.HandlerFunc) string {
		server := start(h)
		t.Cleanup(server.Close)
		return server.URL
	}
	gone := httptest.NewServer(nil)
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	impatient := &http.Client{Transport: &http.Transport{ResponseHeaderTimeout: 20 * time.Millisecond}}
	noResolver := &http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{Resolver: &net.Resolver{
		PreferGo: true,
		Dial:     func(context.Context, string, string) (net.Conn, error) { return nil, os.ErrClosed },
	}}).DialContext}}
	expired := &http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{Deadline: time.Unix(1, 0)}).DialContext}}

	cases := []struct {
		url    string
		client *http.Client
		want   retry.Verdict
	}{
		{gone.URL, nil, retry.Verdict{Retry: true, Unprocessed: true, Reason: "connection refused"}},
		{gone.URL, expired, retry.Verdict{Retry: true, Unprocessed: true, Reason: "connect timeout"}},
		{"http://name.invalid", noResolver, retry.Verdict{Retry: true, Unprocessed: true, Reason: "name lookup failed"}},
		{serve(httptest.NewServer, hangUp(true)), nil, retry.Verdict{Retry: true, Reason: "connection reset"}},
		{serve(httptest.NewServer, hangUp(false)), nil, retry.Verdict{Retry: true, Reason: "connection closed"}},
		{serve(httptest.NewServer, silent), impatient, retry.Verdict{Retry: true, Reason: "timeout"}},
		{serve(httptest.NewTLSServer, silent), nil, retry.Verdict{Reason: "not a network fault"}},
		{"gopher://127.0.0.1", nil, retry.Verdict{Reason: "not a network fault"}},
	}
	gone.Close() // only now, so that no other server takes its port
	for _, tc := range cases {
		var got retry.Verdict
		r := retry.Retrier{Classify: httpretry.ClassifyTransport, OnEvent: func(e retry.Event) { got = e.Verdict }}
		err := post(t, r, tc.client, tc.url+"/bot1:SECRET/sendMessage", nil)
		if got != tc.want {
			t.Errorf("%v: got %+v, want %+v", err, got, tc.want)
		}
		if err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("want an error without the token, got %v", err)
		}
	}
}

func TestAnUnreadableBodyIsNeverSentInPart(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") }))
	defer server.Close()
	if err := post(t, retry.Retrier{Attempts: 3}, nil, server.URL, iotest.ErrReader(os.ErrClosed)); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
