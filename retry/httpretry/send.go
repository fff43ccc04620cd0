package httpretry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/retrylint/retrylint/retry"
)

// Send makes req under r, and returns the first response that check accepts.
// The caller closes its body; check must close the bodies that it refuses.
//
// Every attempt carries the whole request body. One that has no GetBody is
// read into memory first. Errors leave out the URL, because Telegram's and a
// Discord webhook's hold a token. A nil client means [http.DefaultClient].
func Send(r retry.Retrier, client *http.Client, req *http.Request, check func(*http.Response) error) (*http.Response, error) {
	if client == nil {
		client = http.DefaultClient
	}
	getBody, err := replayable(req)
	if err != nil {
		return nil, fmt.Errorf("reading the request body: %w", err)
	}
	var resp *http.Response
	err = r.Do(req.Context(), func(ctx context.Context) (err error) {
		try := req.Clone(ctx)
		if try.Body, err = getBody(); err != nil {
			return fmt.Errorf("reopening the request body: %w", err)
		}
		try.GetBody = getBody
		if resp, err = client.Do(try); err != nil { //nolint:bodyclose // check or the caller closes it
			if withURL, ok := errors.AsType[*url.Error](err); ok {
				return withURL.Err
			}
			return err
		}
		return check(resp)
	})
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// replayable closes req's body, and returns a source of fresh copies.
func replayable(req *http.Request) (func() (io.ReadCloser, error), error) {
	if req.Body == nil || req.Body == http.NoBody {
		return func() (io.ReadCloser, error) { return http.NoBody, nil }, nil
	}
	defer req.Body.Close()
	if req.GetBody != nil {
		return req.GetBody, nil
	}
	body, err := io.ReadAll(req.Body)
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }, err //nolint:unparam // the signature is GetBody's
}
