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
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// failure is a failed call as recovery sees it.
type failure struct {
	*wire.Reply
	provider.Reading
	silent bool
}

var classWords = map[release.Class]string{
	release.RateLimit: "rate limited", release.Overloaded: "overloaded", release.ServerError: "server error", release.Timeout: "timeout",
	release.Auth: "key refused", release.AuthPermanent: "key disabled", release.Billing: "billing", release.ModelNotFound: "unknown model",
	release.Format: "bad request", release.Unclassified: "error",
}

// reason says what the failure is taken for where its wording decides that, and is "" where its status speaks for itself.
func (f failure) reason() string {
	switch {
	case f.Reply == nil:
	case f.After.InStream():
		return classWords[f.Class] + " in the stream"
	case f.Body != "" && !f.HTML:
		return classWords[f.Class]
	}
	return ""
}

var (
	errCallLimit = errors.New("the limit of calls is reached")
	errStalled   = errors.New("the call ran out of time")
	errInStream  = errors.New("the stream broke")

	stall = &wire.Reply{Answer: fault.Answer{Kind: fault.Timeout}, Err: errStalled}
)

// call asks the model once. If it answers with a tool call, the tool runs and the model is asked again.
func (t *turnRun) call(ctx context.Context) error {
	before := t.last
	if before.Class != release.Unclassified {
		t.repeatedFor = before.Class
	}
	if t.calls >= t.model.Provider.CallLimit {
		return errCallLimit
	}
	t.calls++
	t.wrote, t.calledTool = false, false
	err := t.ask(ctx)
	if err == nil && t.last.Kind == fault.ToolCall {
		t.wrote, t.calledTool, t.silences = t.last.After == fault.AfterTool, true, 0
		t.windowOpen = t.windowOpen && !t.Backoff.SuccessRestartsWindow
		if t.stage.Handoff(wire.Flow, "the model calls a tool that only reads"); t.wrote {
			t.stage.Handoff(wire.Flow, "the model calls a tool that writes")
		}
		err = t.ask(ctx)
	}
	if err != nil {
		t.judge(before)
	}
	return err
}

// ask makes a single request, or runs the SDK's loop.
func (t *turnRun) ask(ctx context.Context) error {
	t.stage.Clock().Reset(t.sinceCall)
	if t.model.loop.Attempts == 1 {
		return t.request(ctx)
	}
	loop := t.model.loop
	loop.Pass = t.passWithinCall
	return t.stage.Retry(ctx, &loop, t.request)
}

// judge decides what the call that has just failed is taken for.
func (t *turnRun) judge(before failure) {
	m := t.model
	if t.last.Reply != before.Reply { // a steady fault is the same reply, and looking it up is an eighth of a run
		t.last.Reading, _ = m.Wordings.Read(&t.last.Answer)
	}
	// A configured limit fails the request first, but an SDK that retries is still at it when the watchdog follows.
	t.last.silent = t.last.Reply == stall && (!m.StallConfigured || m.loop.Attempts > 1)
	switch {
	case !t.last.silent:
		t.lastSpoken = t.last
	case before.silent && t.MistakesSecondSilence && t.lastSpoken.Reply != nil:
		t.last.Reply, t.last.Reading = t.lastSpoken.Reply, t.lastSpoken.Reading
	}
}

func (t *turnRun) request(context.Context) error {
	reply, cut := t.stage.SendWithin(t.sinceCall, t.model.StallMs)
	if cut {
		reply = stall
	}
	if t.last.Reply = reply; reply.After.InStream() {
		return errInStream
	}
	return reply.Err
}

// onlyBeforeStream keeps an SDK from retrying once it has handed the stream over.
func onlyBeforeStream(classify func(error) retry.Verdict) func(error) retry.Verdict {
	return func(err error) retry.Verdict {
		if errors.Is(err, errInStream) {
			return retry.Verdict{}
		}
		return classify(err)
	}
}

// passWithinCall lets the SDK sleep until the call's time is up.
func (t *turnRun) passWithinCall(wait clock.Span) error {
	stallMs := t.model.StallMs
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

func withHint(check wire.Check, reading provider.Hints) wire.Check {
	return func(resp *http.Response, now time.Time) error {
		seconds := headerHint(resp.Header, now, reading)
		return hinted{check(resp, now), seconds}
	}
}

// headerHint returns the wait in seconds, or NaN if there is none.
func headerHint(header http.Header, now time.Time, reading provider.Hints) float64 {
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
	case len(waits) == 0 || reading == provider.NoHints:
		return math.NaN()
	case reading == provider.FirstHint:
		return math.Ceil(waits[0])
	case reading == provider.LargestWhole:
		return math.Ceil(slices.Max(waits))
	}
	return slices.Max(waits)
}

// hintMs returns the wait that recovery reads in the last failure, or 0.
func (t *turnRun) hintMs() (ms float64, given bool) {
	var seconds float64
	h, isResponse := t.last.Err.(hinted) //nolint:errorlint // withHint is the outermost
	if isResponse && !math.IsNaN(h.seconds) && !t.last.After.InStream() {
		seconds, given = h.seconds, true
	}
	if t.last.Seconds != nil && t.last.NamesWait {
		seconds, given = max(seconds, *t.last.Seconds), true
	}
	return math.Ceil(1000 * seconds), given
}

// isLongRateLimit reports whether the last failure is a rate limit that the release will not wait out.
func (t *turnRun) isLongRateLimit() bool {
	if t.last.Class != release.RateLimit {
		return false
	}
	if ms, given := t.hintMs(); given && t.ShortHintMs > 0 {
		return ms > t.ShortHintMs
	}
	return t.last.Spent
}
