package httpretry

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/internal/retryafter"
)

// Send makes req under r, and returns the first response that check accepts.
// The caller closes its body; check must close the bodies that it refuses.
//
// Every attempt carries the whole request body. One that has no GetBody is
// read into memory first. Errors leave out the URL, because Telegram's and a
// Discord webhook's hold a token. A nil client means [http.DefaultClient]. The
// client's Timeout applies to each attempt. r's AtMostOnce does not apply to a
// request that is [Idempotent].
func Send(r retry.Retrier, client *http.Client, req *http.Request, check func(*http.Response) error) (*http.Response, error) {
	return (&Transport{Retrier: r, Check: check}).Send(client, req)
}

// Send is the function [Send] with t's Retrier, Check, Repeatable and Ungated.
// The client's own transport takes the place of Base.
func (t *Transport) Send(client *http.Client, req *http.Request) (*http.Response, error) {
	r := t.retrierFor(req, retryEveryError)
	requests, err := newSource(req)
	if err != nil {
		return nil, err
	}
	requests.closeUnread() // an earlier Send of req may have spent it
	watched := *cmp.Or(client, http.DefaultClient)
	hops := &hopWatcher{base: orDefault(watched.Transport), atMostOnce: r.AtMostOnce}
	watched.Transport = hops
	return retry.Do(hops.watch(req.Context()), r, func(ctx context.Context) (*http.Response, error) {
		hops.set(untraced)
		try, err := requests.next(ctx)
		if err != nil {
			return nil, err
		}
		try.Header = try.Header.Clone() // the client adds its jar's cookies
		resp, err := watched.Do(try)
		if err != nil {
			return nil, hops.fault(err)
		}
		err = t.check(req, resp)
		if err != nil && hops.progress() == redirected {
			return nil, &tracedError{err, redirected}
		}
		return resp, err
	})
}

// retryEveryError is what a retrier does without a Classify, but for keeping the server's hint.
func retryEveryError(err error) retry.Verdict {
	v := retry.Verdict{Retry: true}
	if failure, ok := errors.AsType[*StatusError](err); ok {
		if v.Hint, v.Local = failure.Hint, failure.Local; !v.Hint.Given {
			v.Hint = retryafter.Hint(failure.Header, time.Now())
		}
	}
	return v
}

var errBadLocation = errors.New("redirected to a Location that is no URL")

// hopWatcher goes under a client, to see each request of a chain of redirects.
type hopWatcher struct {
	tracer
	base       http.RoundTripper
	atMostOnce bool
}

func (h *hopWatcher) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Response != nil {
		h.set(redirected)
	}
	if h.atMostOnce {
		req = withoutReplay(req)
	}
	resp, err := h.base.RoundTrip(req)
	if err != nil || resp.StatusCode/100 != 3 {
		return resp, err
	}
	// The client's own error would quote the header.
	if _, err := req.URL.Parse(resp.Header.Get("Location")); err != nil {
		_ = resp.Body.Close()
		return nil, errBadLocation
	}
	return resp, nil
}

func orDefault(base http.RoundTripper) http.RoundTripper {
	if base == nil {
		return http.DefaultTransport
	}
	return base
}
