package httpretry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/internal/retryafter"
)

// Transport is an [http.RoundTripper] that makes each request under a retrier.
//
// When the retrier gives up after a response, that response is the result,
// whatever its status, with all of its body. The error is a [*retry.Error] when
// the last attempt had no response, none was made, or the context ended.
//
// Request bodies are treated as in [Send]. The Timeout of the client above
// covers all attempts and waits together; to limit one attempt, set Base's
// timeouts. That client also adds the URL to errors.
type Transport struct {
	// Retrier, if it has no Classify, retries 408, 429, every 5xx but 501, and
	// network faults.
	Retrier retry.Retrier
	// Base defaults to [http.DefaultTransport].
	Base http.RoundTripper
	// Check turns a failed response into an error for the retrier. The default
	// is [ReadFailure], with Retry-After as the hint. It is not shown redirects
	// or protocol switches.
	Check func(*http.Response) error
	// Repeatable picks the requests that may safely arrive twice. The retrier's
	// AtMostOnce does not apply to them. The default is [Idempotent].
	Repeatable func(*http.Request) bool
	// Ungated, if set, picks the requests that the retrier's Gate does not hold,
	// and whose hints do not close it.
	Ungated func(*http.Request) bool
}

// Idempotent reports whether HTTP allows req to be repeated: its method is
// idempotent (RFC 9110, section 9.2.2), or it has an idempotency key.
func Idempotent(req *http.Request) bool {
	return req.Method == http.MethodPut || req.Method == http.MethodDelete || netHTTPReplays(req)
}

// retrierFor returns t's retrier as it applies to req.
func (t *Transport) retrierFor(req *http.Request, defaultClassify func(error) retry.Verdict) retry.Retrier {
	r, repeatable := t.Retrier, t.Repeatable
	if r.Classify == nil {
		r.Classify = defaultClassify
	}
	if repeatable == nil {
		repeatable = Idempotent
	}
	r.AtMostOnce = r.AtMostOnce && !repeatable(req)
	if t.Ungated != nil && t.Ungated(req) {
		r.Gate = nil
	}
	return r
}

// check returns the error for a failed response to req, without what the server has echoed of req's URL.
func (t *Transport) check(req *http.Request, resp *http.Response) error {
	check := t.Check
	if check == nil {
		check = checkAnyService
	}
	err := check(resp)
	if failure, ok := errors.AsType[*StatusError](err); ok && failure.Message != "" {
		failure.Message = withoutURL(failure.Message, req.URL)
	}
	return err
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	r := t.retrierFor(req, classifyAnyService)
	requests, err := newSource(req)
	if err != nil {
		return nil, err
	}
	defer requests.closeUnread()
	call := new(exchange)
	err = r.Do(call.watch(req.Context()), func(ctx context.Context) error {
		call.discard()
		try, err := requests.next(ctx)
		if err != nil {
			return err
		}
		if r.AtMostOnce {
			try = withoutReplay(try)
		}
		return call.attempt(t, try)
	})
	if call.resp == nil || err != nil && req.Context().Err() != nil {
		call.discard()
		return nil, err
	}
	return call.handBack(req), nil
}

// CloseIdleConnections passes on [http.Client.CloseIdleConnections].
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.Base}).CloseIdleConnections()
}

// exchange is one call of RoundTrip. It holds the latest response, which may turn out to be the last.
type exchange struct {
	tracer
	resp *http.Response
	body keptBody
}

func (e *exchange) attempt(t *Transport, req *http.Request) error {
	e.set(untraced)
	resp, err := orDefault(t.Base).RoundTrip(req) //nolint:bodyclose // discard or the caller closes it
	if err != nil {
		return e.fault(err)
	}
	if resp.Body == nil {
		resp.Body = http.NoBody // as http.Client allows
	}
	e.resp, e.body = resp, keptBody{rest: resp.Body, seen: e.body.seen[:0]}
	if resp.StatusCode < http.StatusOK || resp.StatusCode/100 == 3 {
		return nil
	}
	resp.Body = &e.body
	return t.check(req, resp)
}

func (e *exchange) discard() {
	if e.resp != nil {
		_ = e.body.rest.Close()
		e.resp = nil
	}
}

// handBack returns the response as it was before it was checked.
func (e *exchange) handBack(req *http.Request) *http.Response {
	e.resp.Request, e.resp.Body = req, e.body.rest
	if len(e.body.seen) > 0 {
		e.resp.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(e.body.seen), e.body.rest), e.body.rest}
	}
	return e.resp
}

// keptBody remembers what a check reads, and outlives its Close.
type keptBody struct {
	seen []byte
	rest io.ReadCloser
}

func (b *keptBody) Read(p []byte) (int, error) {
	n, err := b.rest.Read(p)
	b.seen = append(b.seen, p[:n]...)
	return n, err
}

func (*keptBody) Close() error { return nil }

func checkAnyService(resp *http.Response) error {
	failure := ReadFailure(resp)
	if failure == nil {
		return nil
	}
	failure.Hint = retryafter.Hint(resp.Header, time.Now())
	return failure
}

func classifyAnyService(err error) retry.Verdict {
	return Classify(err, func(e *StatusError) bool {
		return e.StatusCode == http.StatusRequestTimeout || e.StatusCode == http.StatusTooManyRequests ||
			e.StatusCode >= http.StatusInternalServerError && e.StatusCode != http.StatusNotImplemented
	})
}
