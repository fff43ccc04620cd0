package outer

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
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
	// hint is the wait that recovery reads in it.
	hint   retry.Hint
	silent bool
}

var classWords = map[release.Class]string{
	release.RateLimit: "rate limited", release.Overloaded: "overloaded", release.ServerError: "server error", release.Timeout: "timeout",
	release.Auth: "key refused", release.AuthPermanent: "key disabled", release.Billing: "billing", release.ModelNotFound: "unknown model",
	release.Format: "bad request", release.Unclassified: "error",
}

// reason says what the failure is taken for where its wording decides that, and is "" where its status speaks for itself.
func (f *failure) reason() string {
	switch {
	case f.Reply == nil:
	case f.Unnoticed:
		return "the stream breaks off"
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
func (c *conversation) call(ctx context.Context) error {
	if c.last.Class != release.Unclassified {
		c.repeatedFor = c.last.Class
	}
	if c.calls >= c.model.callLimit {
		return errCallLimit
	}
	c.calls++
	c.wrote, c.calledTool = false, false
	err := c.ask(ctx)
	if err == nil && c.reply.Kind == fault.ToolCall {
		c.wrote, c.calledTool, c.silences = c.reply.After == fault.AfterTool, true, 0
		c.everWrote, c.ranTool = c.everWrote || c.wrote, true
		c.windowOpen = c.windowOpen && !c.Backoff.SuccessRestartsWindow
		if c.wrote {
			c.stage.Handoff(wire.Flow, "the model calls a tool that writes")
		} else {
			c.stage.Handoff(wire.Flow, "the model calls a tool that only reads")
		}
		err = c.ask(ctx)
	}
	if err != nil {
		c.judge()
	}
	return err
}

// ask makes a single request, or runs the SDK's loop.
func (c *conversation) ask(ctx context.Context) error {
	c.clock.Reset(c.sinceCall)
	if c.model.loop.Attempts == 1 {
		return c.request(ctx)
	}
	loop := c.model.loop
	loop.Pass = c.passWithinCall
	return c.stage.Retry(ctx, &loop, c.request)
}

// judge decides what the call that has just failed is taken for.
func (c *conversation) judge() {
	m, wasSilent := c.model, c.last.silent
	if c.reply != c.last.Reply { // a steady fault is the same reply, and looking it up is an eighth of a run
		c.last = failure{Reply: c.reply}
		c.last.Reading, _ = m.Wordings.Read(&c.reply.Answer)
		c.last.hint = c.last.readHint(m.Wordings.Hints)
	}
	// A configured limit fails the request first, but an SDK that retries is still at it when the watchdog follows.
	silent := c.reply == stall && (m.TimeoutSeconds == 0 || m.loop.Attempts > 1)
	switch {
	case !c.MistakesSecondSilence:
	case !silent:
		c.lastSpoken = c.last
	case wasSilent && c.lastSpoken.Reply != nil:
		c.last = c.lastSpoken
	}
	c.last.silent = silent
}

func (c *conversation) request(context.Context) error {
	c.reply = c.stage.SendWithin(c.sinceCall, c.model.stallMs)
	if c.reply.Kind == fault.Timeout {
		c.reply = stall
	} else if c.reply.After.InStream() {
		return errInStream
	}
	return c.reply.Err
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
func (c *conversation) passWithinCall(wait clock.Span) error {
	if c.clock.PassWithin(wait, c.sinceCall, c.model.stallMs-1) {
		return nil
	}
	c.stage.Pause(wire.SDK, c.sinceCall, c.model.stallMs, "the call runs out of time during the SDK's wait")
	c.reply = stall
	return errStalled
}

// readHint returns the wait that recovery reads in a failure's headers or text.
func (f *failure) readHint(reading provider.Hints) retry.Hint {
	var seconds []float64
	switch waits := f.HeaderWaits; {
	case len(waits) == 0 || reading == provider.NoHints:
	case reading == provider.FirstHint:
		seconds = append(seconds, math.Ceil(waits[0]))
	case reading == provider.LargestWhole:
		seconds = append(seconds, math.Ceil(slices.Max(waits)))
	default:
		seconds = append(seconds, waits...)
	}
	if f.Seconds != nil && f.NamesWait {
		seconds = append(seconds, max(0, *f.Seconds))
	}
	if len(seconds) == 0 {
		return retry.Hint{}
	}
	return retry.HintMs(math.Ceil(1000 * slices.Max(seconds)))
}

// isLongRateLimit reports whether the last failure is a rate limit that the release will not wait out.
func (c *conversation) isLongRateLimit() bool {
	if c.last.hint.Given && c.ShortHintMs > 0 {
		return c.last.Class == release.RateLimit && c.last.hint.Ms > c.ShortHintMs
	}
	return c.last.Class == release.RateLimit && c.last.Spent
}
