package stainless

import (
	"math"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/js"
)

// CapVariable is the environment variable that sets the cap.
const CapVariable = "OPENCLAW_SDK_RETRY_MAX_WAIT_SECONDS"

// Cap is the longest hint, in seconds, that an SDK is allowed to wait for.
type Cap float64

const (
	// DefaultCap applies when the variable is unset or not understood.
	DefaultCap Cap = 60
	// NoCap leaves every hint to the SDK. Some have a ceiling of their own, past
	// which they back off instead: openai-go 1.12 from 60 s, openai 7.15 above it.
	NoCap Cap = math.MaxFloat64
)

// ParseCap reads a value of [CapVariable]: seconds above zero, as digits with
// an optional fraction, or one of 0, false, off, none and disabled in any
// letter case. A blank value means [DefaultCap]. So does any other, for which
// understood is false.
func ParseCap(value string) (c Cap, understood bool) {
	switch value = strings.ToLower(strings.TrimSpace(value)); value {
	case "":
		return DefaultCap, true
	case "0", "false", "off", "none", "disabled":
		return NoCap, true
	}
	if seconds := js.ParseFloat(value); js.IsDecimal(value) && seconds > 0 && js.IsFinite(seconds) {
		return Cap(seconds), true
	}
	return DefaultCap, false
}

// Apply sets x-should-retry: false on a failed response that an SDK would
// retry after a hint above the cap. It reports whether it did.
func (c Cap) Apply(resp *http.Response, now time.Time) bool {
	if c == NoCap || resp.StatusCode < http.StatusBadRequest || !retried(resp.StatusCode, resp.Header) {
		return false
	}
	tooLong := readHint(resp.Header, now).Ms/1000 > float64(c)
	if tooLong {
		resp.Header.Set(shouldRetryHeader, "false")
	}
	return tooLong
}

// Transport is an [http.RoundTripper] that applies a [Cap] to every response,
// so that an SDK gives up at once and the caller can fail over to another model.
type Transport struct {
	// Base defaults to [http.DefaultTransport].
	Base http.RoundTripper
	// Cap, if zero, is read from [CapVariable] for each response.
	Cap Cap
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.Base == nil {
		t.Base = http.DefaultTransport
	}
	resp, err := t.Base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if t.Cap == 0 {
		t.Cap, _ = ParseCap(os.Getenv(CapVariable))
	}
	t.Cap.Apply(resp, time.Now())
	return resp, nil
}

// CloseIdleConnections passes on [http.Client.CloseIdleConnections].
func (t Transport) CloseIdleConnections() { (&http.Client{Transport: t.Base}).CloseIdleConnections() }
