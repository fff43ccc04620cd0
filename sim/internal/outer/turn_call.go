package outer

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// failure is a failed call as recovery sees it.
type failure struct {
	*wire.Reply
	class  release.Class
	silent bool
}

var (
	errCallLimit = errors.New("the limit of calls is reached")
	errStalled   = errors.New("the call ran out of time")

	stall = &wire.Reply{Answer: fault.Answer{Kind: fault.Timeout}, Err: errStalled}
)

// call is one model call: a single request, or the SDK's loop.
func (t *turnRun) call(ctx context.Context) error {
	p := t.model.Provider
	before := t.last
	if before.class != release.Unclassified {
		t.repeatedFor = before.class
	}
	if t.calls >= p.CallLimit {
		return errCallLimit
	}
	t.calls++
	t.stage.Clock().Reset(t.sinceCall)
	var err error
	if p.loop.Attempts == 1 {
		err = t.request(ctx)
	} else {
		loop := p.loop
		loop.Pass = t.passWithinCall
		err = t.stage.Retry(ctx, &loop, t.request)
	}
	if err != nil {
		t.judge(before)
	}
	return err
}

// judge decides what the call that has just failed is taken for.
func (t *turnRun) judge(before failure) {
	p := t.model.Provider
	if t.last.Reply != before.Reply { // a steady fault is the same reply, and looking it up is an eighth of a run
		t.last.class = t.Class(p.API, t.last.Status, t.last.Body)
	}
	// A configured limit fails the request first, but an SDK that retries is still at it when the watchdog follows.
	t.last.silent = t.last.Reply == stall && (!p.StallConfigured || p.loop.Attempts > 1)
	switch {
	case !t.last.silent:
		t.lastSpoken = t.last
	case before.silent && t.MistakesSecondSilence && t.lastSpoken.Reply != nil:
		t.last.Reply, t.last.class = t.lastSpoken.Reply, t.lastSpoken.class
	}
}

func (t *turnRun) request(context.Context) error {
	reply, cut := t.stage.SendWithin(t.sinceCall, t.model.Provider.StallMs)
	if cut {
		reply = stall
	}
	t.last.Reply = reply
	return reply.Err
}

// passWithinCall lets the SDK sleep until the call's time is up.
func (t *turnRun) passWithinCall(wait clock.Span) error {
	stallMs := t.model.Provider.StallMs
	if t.stage.Clock().PassWithin(wait, t.sinceCall, stallMs-1) {
		return nil
	}
	t.stage.Pause(wire.SDK, t.sinceCall, stallMs, "the call runs out of time during the SDK's wait")
	t.last.Reply = stall
	return errStalled
}

// hinted is a failed response with the wait that recovery reads in its headers.
type hinted struct {
	error
	seconds float64 // NaN if there is none
}

func (h hinted) Unwrap() error { return h.error }

func withHint(check wire.Check, reading release.Hints) wire.Check {
	return func(resp *http.Response, now time.Time) error {
		seconds := headerHint(resp.Header, now, reading)
		return hinted{check(resp, now), seconds}
	}
}

// headerHint is in seconds, and NaN if there is none.
func headerHint(header http.Header, now time.Time, reading release.Hints) float64 {
	var waits []float64
	if ms := header.Get("Retry-After-Ms"); js.IsDecimal(ms) {
		waits = append(waits, js.ParseFloat(ms)/1000)
	}
	value := header.Get("Retry-After")
	if js.IsDigits(value) {
		waits = append(waits, js.ParseFloat(value))
	} else if date, err := http.ParseTime(value); err == nil {
		waits = append(waits, max(0, date.Sub(now).Seconds()))
	}
	switch {
	case len(waits) == 0 || reading == release.NoHints:
		return math.NaN()
	case reading == release.FirstHeader:
		return math.Ceil(waits[0])
	case reading == release.LargestHeader:
		return math.Ceil(slices.Max(waits))
	}
	return slices.Max(waits)
}

// hintMs is the wait that recovery reads in the last failure, or 0.
func (t *turnRun) hintMs() (ms float64, given bool) {
	var seconds float64
	h, isResponse := t.last.Err.(hinted) //nolint:errorlint // withHint is the outermost
	if isResponse && !math.IsNaN(h.seconds) {
		seconds, given = h.seconds, true
	}
	// OpenAI's usual 429 also names the wait in its message.
	api := t.model.Provider.API
	if t.last.Seconds != nil && t.last.isUsualRateLimit() && api == release.OpenAIAPI && t.Hints(api) == release.LargestHint {
		seconds, given = max(seconds, *t.last.Seconds), true
	}
	return math.Ceil(1000 * seconds), given
}

// isLongRateLimit reports whether the last failure is a rate limit that the release will not wait out.
func (t *turnRun) isLongRateLimit() bool {
	ms, given := t.hintMs()
	switch {
	case t.last.class != release.RateLimit:
		return false
	case t.ShortHintMs == 0:
		return t.last.Body == fault.QuotaBody
	case given:
		return ms > t.ShortHintMs
	case t.last.Body == fault.QuotaBody:
		return true
	}
	return !t.last.isUsualRateLimit() && !slices.Contains(t.PlainLimitIsShort, t.model.Provider.API)
}

// isUsualRateLimit reports whether the answer is a 429 that names a per-minute limit.
func (f failure) isUsualRateLimit() bool {
	return f.Status == http.StatusTooManyRequests && f.Body == ""
}
