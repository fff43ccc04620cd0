package httpretry

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/retrylint/retrylint/retry"
)

// maxErrorBody bounds what is read of a failed response. Past it, dropping
// the connection is cheaper than draining it.
const maxErrorBody = 1 << 20

// StatusError is an HTTP response that was not a success.
type StatusError struct {
	StatusCode int
	Header     http.Header
	// Body holds up to 1 MiB.
	Body []byte
	// Message is the service's own description of the fault, if it gave one.
	// [Send] and [Transport] hide in it what it echoes of the URL.
	Message string
	// Hint is the wait that the service asked for, if any.
	Hint retry.Hint
	// Local says that the hint binds only this route. See [retry.Verdict].
	Local bool
}

// ReadFailure returns nil for a 2xx response, and leaves it alone. Otherwise it
// drains and closes the body, so that the connection can be used again.
func ReadFailure(resp *http.Response) *StatusError {
	if resp.StatusCode/100 == 2 {
		return nil
	}
	// The status stands even if the body breaks off.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	_ = resp.Body.Close()
	return &StatusError{StatusCode: resp.StatusCode, Header: resp.Header, Body: body}
}

func (e *StatusError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("HTTP %d", e.StatusCode)
	}
	return fmt.Sprintf("HTTP %d: %s", e.StatusCode, e.Message)
}

// Classify retries network faults, and each [*StatusError] that retried accepts.
func Classify(err error, retried func(*StatusError) bool) retry.Verdict {
	e, ok := errors.AsType[*StatusError](err)
	if !ok {
		return ClassifyTransport(err)
	}
	refused := e.StatusCode/100 == 4 && e.StatusCode != http.StatusRequestTimeout
	return retry.Verdict{
		Retry:       retried(e),
		Unprocessed: refused && progressOf(err) != redirected,
		Hint:        e.Hint,
		Local:       e.Local,
		Reason:      statusReason(e.StatusCode),
	}
}

func statusReason(status int) string {
	// The usual ones are spelt out, which saves an allocation.
	switch status {
	case http.StatusTooManyRequests:
		return "rate limited"
	case http.StatusInternalServerError:
		return "internal server error"
	case http.StatusBadGateway:
		return "bad gateway"
	case http.StatusServiceUnavailable:
		return "service unavailable"
	case http.StatusGatewayTimeout:
		return "gateway timeout"
	case 529: // the model providers' own, which net/http has no name for
		return "overloaded"
	}
	if text := http.StatusText(status); text != "" {
		return strings.ToLower(text)
	}
	if status >= http.StatusInternalServerError {
		return "server error"
	}
	return "refused"
}
