// Package layers wraps the engine in package retry in the layers that real OpenClaw
// releases have around a model call. It asks a release only for its traits.
package layers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/httpretry"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	sdkDeadlineMs       = 600_000
	openAIHintCeilingMs = 60_000
)

// SDK is a model call through a Stainless SDK.
type SDK struct {
	Guard guard // nil if there is none
	// NoRetries, if set, is why the call makes one request.
	NoRetries string
	// HintCeiling makes it back off when a hint is above 60 s or below zero.
	HintCeiling bool
	// OwnRetries, if above 0, is the budget of a plain loop that takes the place of the SDK's.
	OwnRetries int
}

// ModelCall returns the code that a model call goes through on a release. client is that of its protocol.
func ModelCall(target release.Target, client channel.ID, op wire.Operation, limit stainless.Cap) SDK {
	openAI, turn := client == channel.OpenAI, op == wire.Turn
	sdk := SDK{HintCeiling: openAI && target.Has(release.OpenAIHintCeiling)}
	switch {
	case target.IsDocumented():
		return SDK{Guard: documentedGuard(limit)}
	case turn && !openAI && target.Has(release.OwnTurnTransport):
		sdk.NoRetries = "not retried, as this call uses no SDK"
	case turn && target.Has(release.TurnsSkipSDKRetries), !turn && target.Has(release.OneShotsSkipSDKRetries):
		sdk.NoRetries = "not retried, as the SDK's retries are off"
	case limit == stainless.NoCap:
	case turn && target.Has(release.OwnTurnTransport), !turn && target.Has(release.GuardedOneShots):
		sdk.Guard = releaseGuard(target.Has(release.StrictGuardNumbers), limit)
	}
	return sdk
}

// guarded is the error for a response that the SDK would have retried but for the guard.
type guarded struct {
	error
	why string
}

func (g guarded) Unwrap() error { return g.error }

// Loop returns the SDK's attempt loop.
func (s SDK) Loop() wire.Loop {
	if s.OwnRetries > 0 {
		return chatGPTLoop(s.OwnRetries)
	}
	loop := wire.Loop{Retrier: stainless.NewRetrier(), Layer: wire.SDK, Refusal: "not retried", Explain: explainSDK}
	loop.Delay = stainless.LegacyDelay
	loop.Classify = func(err error) retry.Verdict {
		v := stainless.Classify(err)
		if g, ok := errors.AsType[guarded](err); ok {
			v.Reason += ", " + g.why
		}
		v.Retry = v.Retry && s.NoRetries == ""
		return v
	}
	if s.NoRetries != "" {
		loop.Attempts, loop.Refusal = 1, s.NoRetries
	}
	return loop
}

// chatGPTLoop is that of streamOpenAICodexResponses. It waits for the hint, or else 1 s, doubled each time.
func chatGPTLoop(retries int) wire.Loop {
	delay := func(attempt int, hint retry.Hint, _ float64) float64 {
		if hint.Given {
			return max(0, hint.Ms)
		}
		return math.Ldexp(1000, attempt-1)
	}
	classify := func(err error) retry.Verdict {
		v := stainless.Classify(err)
		if e, ok := errors.AsType[*httpretry.StatusError](err); ok {
			v.Retry = slices.Contains([]int{429, 500, 502, 503, 504, 529}, e.StatusCode)
		}
		return v
	}
	explain := func(attempt int, hint retry.Hint, draw float64) []string {
		return []string{"ChatGPT's client: " + wire.Ms(delay(attempt, hint, draw)) + ", with no jitter"}
	}
	retrier := retry.Retrier{Attempts: 1 + retries, Classify: classify, Delay: delay}
	return wire.Loop{Retrier: retrier, Layer: wire.SDK, Refusal: "not retried", Explain: explain}
}

// Client returns the call, ready to run.
func (s SDK) Client() wire.Client {
	loop := s.Loop()
	start := wire.EachStep(func(ctx context.Context, w wire.World, _ wire.Step) error {
		err := loop.Sending(w, sdkDeadlineMs)(ctx)
		stopped, _ := errors.AsType[*retry.Error](err)
		if _, ok := errors.AsType[guarded](err); ok && stopped.Attempts < loop.Attempts {
			w.Handoff(wire.SDK, "given up for failover")
			return errors.Join(err, wire.ErrFailover)
		}
		return err
	})
	first, last := stainless.Delay(1, retry.Hint{}, 0), stainless.Delay(math.MaxInt, retry.Hint{}, 0)
	jitter := 1 - stainless.Delay(1, retry.Hint{}, 1)/first
	return wire.Client{Check: s.Check, Start: start,
		Policy: retry.Policy{Attempts: loop.Attempts, MinDelayMs: first, MaxDelayMs: last, Jitter: jitter}}
}

// Check is a [wire.Check].
func (s SDK) Check(resp *http.Response, now time.Time) error {
	wouldRetry := stainless.Classify(&httpretry.StatusError{StatusCode: resp.StatusCode, Header: resp.Header}).Retry
	var why string
	if s.Guard != nil {
		why = s.Guard(resp, now)
	}
	err := stainless.CheckResponse(resp, now)
	if e, ok := errors.AsType[*httpretry.StatusError](err); ok && s.HintCeiling {
		if ms := js.ParseFloat(e.Header.Get("Retry-After-Ms")); ms == 0 {
			e.Hint = retry.HintMs(0)
		}
		if usable := e.Hint.Ms >= 0 && e.Hint.Ms <= openAIHintCeilingMs; !usable {
			e.Hint = retry.Hint{}
		}
	}
	if why != "" && wouldRetry {
		return guarded{err, why}
	}
	return err
}

func explainSDK(attempt int, hint retry.Hint, draw float64) []string {
	wait := stainless.LegacyDelay(attempt, hint, draw)
	switch {
	case !hint.Given:
		return []string{
			"SDK backoff: " + wire.Ms(stainless.Delay(attempt, hint, 0)),
			fmt.Sprintf("jitter: 0 to -25%% at draw %.3f gives %s", math.Floor(draw*1000)/1000, wire.Ms(wait)),
		}
	case wait != hint.Ms:
		return []string{"hint: not one that a timer can hold, so no wait"}
	}
	return []string{"hint: " + wire.Ms(wait) + ", with no jitter"}
}
