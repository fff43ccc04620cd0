package httpretry_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
)

const secretPath = "/bot1:SECRET/sendMessage"

func atMostOnce() retry.Retrier {
	return retry.Retrier{Attempts: 3, AtMostOnce: true, Classify: func(err error) retry.Verdict {
		return httpretry.Classify(err, func(e *httpretry.StatusError) bool { return e.StatusCode == http.StatusTooManyRequests })
	}}
}

// entry makes a request under atMostOnce, whatever its method, and returns only the error.
type entry func(base http.RoundTripper, req *http.Request) error

func closed(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func eachEntry(t *testing.T, test func(*testing.T, entry)) {
	t.Helper()
	never := func(*http.Request) bool { return false }
	t.Run("Send", func(t *testing.T) {
		test(t, func(base http.RoundTripper, req *http.Request) error {
			return closed((&httpretry.Transport{Retrier: atMostOnce(), Check: check, Repeatable: never}).Send(&http.Client{Transport: base}, req))
		})
	})
	t.Run("Transport", func(t *testing.T) {
		test(t, func(base http.RoundTripper, req *http.Request) error {
			return closed((&httpretry.Transport{Retrier: atMostOnce(), Base: base, Repeatable: never}).RoundTrip(req))
		})
	})
}

func request(t *testing.T, method, url string, body io.Reader) *http.Request {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		t.Fatal(err)
	}
	return req
}

// listen serves each connection to a loopback port with serve, and then closes it.
func listen(t *testing.T, serve func(*net.TCPConn)) (address string) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// saying reads a request, and answers with exactly these bytes.
func saying(answer string) func(*net.TCPConn) {
	return func(conn *net.TCPConn) {
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			fmt.Fprint(conn, answer)
		}
	}
}

func TestNetHTTPDoesNotReplayOnAReusedConnection(t *testing.T) {
	for _, tc := range []struct{ method, header, body string }{
		{http.MethodGet, "Accept", ""},
		{http.MethodGet, "Accept", "hi"},
		{http.MethodPost, "Idempotency-Key", "hi"},
		{http.MethodPost, "X-Idempotency-Key", ""},
	} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			eachEntry(t, func(t *testing.T, send entry) { //nolint:thelper // it is the test
				var posts atomic.Int32
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					if r.URL.Path == secretPath {
						posts.Add(1)
						hangUp(false)(w, r)
					}
				}))
				defer server.Close()
				base := server.Client().Transport
				if err := send(base, request(t, http.MethodGet, server.URL, nil)); err != nil {
					t.Fatal(err)
				}
				req := request(t, tc.method, server.URL+secretPath, strings.NewReader(tc.body))
				req.Header.Set(tc.header, "1")
				if err := send(base, req); !errors.Is(err, retry.ErrUnsafe) || posts.Load() != 1 {
					t.Errorf("posted %d times; error %v", posts.Load(), err)
				}
			})
		})
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestATransportsOwnRequestIsNoReplay(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	fetchesAToken := roundTripFunc(func(req *http.Request) (*http.Response, error) {
		if err := closed(server.Client().Transport.RoundTrip(req)); err != nil {
			return nil, err
		}
		return server.Client().Transport.RoundTrip(req)
	})
	eachEntry(t, func(t *testing.T, send entry) { //nolint:thelper // it is the test
		if err := send(fetchesAToken, request(t, http.MethodGet, server.URL, nil)); err != nil {
			t.Error(err)
		}
	})
}

func TestWhatFollowsARedirectProvesNothing(t *testing.T) {
	gone := httptest.NewServer(nil)
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		posts.Add(1)
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusSeeOther)
	}))
	defer server.Close()
	gone.Close()
	for _, target := range []string{gone.URL, "/limited"} {
		err := post(t, atMostOnce(), server.Client(), server.URL+"?to="+target, strings.NewReader("hi"))
		if n := posts.Swap(0); n != 1 || !errors.Is(err, retry.ErrUnsafe) {
			t.Errorf("to %s: posted %d times; error %v", target, n, err)
		}
	}
}

func TestAtMostOnceStillFollowsA307WithTheBody(t *testing.T) {
	arrived := make(chan string, 1)
	mux := http.NewServeMux()
	mux.Handle("/old", http.RedirectHandler("/new", http.StatusTemporaryRedirect))
	mux.HandleFunc("/new", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrived <- string(body)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	if err := post(t, atMostOnce(), server.Client(), server.URL+"/old", strings.NewReader("hi")); err != nil || <-arrived != "hi" {
		t.Errorf("the body was lost; error %v", err)
	}
}

func TestFaultsAreJudgedByHowFarTheRequestGot(t *testing.T) {
	silent := listen(t, func(conn *net.TCPConn) { _, _ = io.Copy(io.Discard, conn) })
	resetting := listen(t, func(conn *net.TCPConn) {
		_, _ = conn.Read(make([]byte, 1))
		_ = conn.SetLinger(0)
	})
	socks := listen(t, func(conn *net.TCPConn) {
		_, _ = conn.Read(make([]byte, 64))
		_, _ = conn.Write([]byte{5, 0}) // no authentication
		_, _ = conn.Read(make([]byte, 64))
		_, _ = conn.Write([]byte{5, 5, 0, 1, 0, 0, 0, 0, 0, 0}) // connection refused
	})
	modern := httptest.NewUnstartedServer(nil)
	modern.TLS, modern.Config.ErrorLog = &tls.Config{MinVersion: tls.VersionTLS13}, log.New(io.Discard, "", 0)
	modern.StartTLS()
	defer modern.Close()

	via := func(scheme, address string) *http.Transport {
		return &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: scheme, Host: address})}
	}
	proxySaying := func(status string) *http.Transport {
		return via("http", listen(t, saying("HTTP/1.1 "+status+"\r\n\r\n")))
	}
	answering := func(answer string) string { return "http://" + listen(t, saying(answer)) }

	// ErrExhausted shows that the request was known not to have left.
	for name, tc := range map[string]struct {
		url  string
		base *http.Transport
		want error
	}{
		"handshake timeout":        {"https://" + silent, &http.Transport{TLSHandshakeTimeout: 5 * time.Millisecond}, retry.ErrExhausted},
		"handshake reset":          {"https://" + resetting, &http.Transport{}, retry.ErrExhausted},
		"SOCKS5 refusal":           {"https://" + silent, via("socks5", socks), retry.ErrExhausted},
		"CONNECT 502":              {"https://" + silent, proxySaying("502 Bad Gateway"), retry.ErrExhausted},
		"CONNECT 503":              {"https://" + silent, proxySaying("503"), retry.ErrExhausted},
		"CONNECT 504":              {"https://" + silent, proxySaying("504 Gateway Time-out"), retry.ErrExhausted},
		"CONNECT 407":              {"https://" + silent, proxySaying("407 Proxy Authentication Required"), retry.ErrPermanent},
		"TLS version":              {modern.URL, &http.Transport{TLSClientConfig: &tls.Config{MaxVersion: tls.VersionTLS12}}, retry.ErrPermanent},
		"untrusted proxy":          {"https://" + silent, via("https", modern.Listener.Addr().String()), retry.ErrPermanent},
		"port 99999":               {"http://127.0.0.1:99999", &http.Transport{}, retry.ErrPermanent},
		"reset after the request":  {"http://" + resetting, &http.Transport{}, retry.ErrUnsafe},
		"close within the version": {answering("HTT"), &http.Transport{}, retry.ErrUnsafe},
		"close within the status":  {answering("HTTP/1.1 2"), &http.Transport{}, retry.ErrUnsafe},
		"close within a header":    {answering("HTTP/1.1 200 OK\r\nContent-Ty"), &http.Transport{}, retry.ErrUnsafe},
		"an echo":                  {answering("POST " + secretPath + " HTTP/1.1\r\n\r\n"), &http.Transport{}, retry.ErrUnsafe},
		"an unreadable Location": {
			answering("HTTP/1.1 302 Found\r\nLocation: " + secretPath + "\x01\r\n\r\n"), &http.Transport{}, retry.ErrUnsafe,
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachEntry(t, func(t *testing.T, send entry) { //nolint:thelper // it is the test
				err := send(tc.base, request(t, http.MethodPost, tc.url+secretPath, nil))
				if !errors.Is(err, tc.want) || strings.Contains(err.Error(), "SECRET") {
					t.Errorf("got %v, want %v and no token", err, tc.want)
				}
			})
		})
	}
}

func TestAPlainClientsProxyFaultIsRetried(t *testing.T) {
	address := listen(t, saying("HTTP/1.1 503 Service Unavailable\r\n\r\n"))
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: address})}}
	err := closed(client.Get("https://" + address))
	if !httpretry.ClassifyTransport(err).Retry {
		t.Errorf("%v is not retried", err)
	}
}

func TestAMalformedLocationIsNotQuoted(t *testing.T) {
	address := listen(t, saying("HTTP/1.1 302 Found\r\nLocation: "+secretPath+"%zz\r\nContent-Length: 0\r\n\r\n"))
	err := post(t, atMostOnce(), &http.Client{Transport: &http.Transport{}}, "http://"+address+secretPath, nil)
	if !errors.Is(err, retry.ErrPermanent) || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("got %v", err)
	}
}

func TestADialThatHangsUntilTheClientsTimeoutIsUnsent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		blackHole := func(context.Context, string, string) (net.Conn, error) {
			<-t.Context().Done()
			return nil, net.ErrClosed
		}
		client := &http.Client{Timeout: time.Second, Transport: &http.Transport{DialContext: blackHole}}
		start := time.Now()
		err := post(t, atMostOnce(), client, "http://127.0.0.1", nil)
		if !errors.Is(err, retry.ErrExhausted) || time.Since(start) != 3*time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

// TestHTTP2SaysWhatItDidNotProcess answers each request's HEADERS with one frame.
func TestHTTP2SaysWhatItDidNotProcess(t *testing.T) {
	const headers, resetStream, settings, goAway = 1, 3, 4, 7
	frame := func(kind, stream byte, payload ...byte) []byte {
		return append([]byte{0, 0, byte(len(payload)), kind, 0, 0, 0, 0, stream}, payload...)
	}
	for name, tc := range map[string]struct {
		answer   func(stream byte) []byte
		requests int32
		want     error
	}{
		"REFUSED_STREAM": {func(stream byte) []byte { return frame(resetStream, stream, 0, 0, 0, 7) }, 3, retry.ErrExhausted},
		"GOAWAY":         {func(byte) []byte { return frame(goAway, 0, make([]byte, 8)...) }, 3, retry.ErrExhausted},
		"PROTOCOL_ERROR": {func(stream byte) []byte { return frame(resetStream, stream, 0, 0, 0, 1) }, 1, retry.ErrUnsafe},
	} {
		t.Run(name, func(t *testing.T) {
			eachEntry(t, func(t *testing.T, send entry) { //nolint:thelper // it is the test
				var requests atomic.Int32
				address := listen(t, func(conn *net.TCPConn) {
					_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
					_, _ = conn.Write(frame(settings, 0))
					for head := make([]byte, 9); ; {
						if _, err := io.ReadFull(conn, head); err != nil {
							return
						}
						_, _ = io.CopyN(io.Discard, conn, int64(head[1])<<8|int64(head[2]))
						if head[3] == headers {
							requests.Add(1)
							_, _ = conn.Write(tc.answer(head[8]))
						}
					}
				})
				base := &http.Transport{Protocols: new(http.Protocols)}
				base.Protocols.SetUnencryptedHTTP2(true)
				defer base.CloseIdleConnections()
				err := send(base, request(t, http.MethodPost, "http://"+address, strings.NewReader("hi")))
				if !errors.Is(err, tc.want) || requests.Load() != tc.requests {
					t.Errorf("%d requests, want %d; error %v", requests.Load(), tc.requests, err)
				}
			})
		})
	}
}

// stalled is a body that blocks in Read, even once it is closed.
type stalled struct {
	reading func()
	until   <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.reading()
	<-s.until
	return 0, io.ErrUnexpectedEOF
}

func TestAStalledBodyEndsWithTheContext(t *testing.T) {
	address := listen(t, func(conn *net.TCPConn) { _, _ = io.Copy(io.Discard, conn) })
	eachEntry(t, func(t *testing.T, send entry) { //nolint:thelper // it is the test
		for _, rewindable := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			req := request(t, http.MethodPost, "http://"+address, stalled{cancel, t.Context().Done()}).WithContext(ctx)
			if rewindable {
				req.GetBody = func() (io.ReadCloser, error) { return req.Body, nil }
			}
			if err := send(&http.Transport{}, req); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
	})
}
