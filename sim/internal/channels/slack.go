package channels

import (
	"context"
	"errors"
	"math"
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	slackLimit    = 8000
	slackAttempts = 3
	slackLookupMs = 250
	// slackDeadlineMs leaves a silent request to the HTTP client's own limit.
	slackDeadlineMs = math.MaxInt32
)

// slackAdapter is Slack's sender. Its layers, outermost first: flow, a loop for failed name
// lookups (withSlackDnsRequestRetry), and one for rate limits (resolveSlackWriteClientOptions).
type slackAdapter struct{ base }

func (*slackAdapter) Misreads(a fault.Answer, typed string) string {
	if seconds := a.HintSeconds(); seconds != math.Trunc(seconds) {
		return "Slack's hint is whole seconds, so " + typed + " has none: write it as in retry-after=30"
	}
	return ""
}

var (
	slackLookups = ownLoop(wire.AttemptLoop, slackAttempts, "backoff: 250 ms more at each attempt",
		func(f *wire.Reply) bool { return f.Kind == fault.NotFound || f.Kind == fault.TryAgain },
		func(attempt int, _ retry.Hint, _ float64) float64 { return float64(slackLookupMs * attempt) })
	slackRateLimits = ownLoop(wire.Scheduler, slackAttempts, "hint: waited out in full",
		func(f *wire.Reply) bool {
			return f.Status == http.StatusTooManyRequests && f.Verdict.Hint.Given && math.Mod(f.Verdict.Hint.Ms, 1000) == 0
		},
		func(_ int, hint retry.Hint, _ float64) float64 { return hint.Ms })
)

func (*slackAdapter) Sender(*clock.Watches) wire.Client {
	start := wire.EachStep(func(ctx context.Context, w wire.World, _ wire.Step) error {
		return w.Retry(ctx, slackLookups, slackRateLimits.Sending(w, slackDeadlineMs))
	})
	policy := retry.Policy{Attempts: slackAttempts, MinDelayMs: slackLookupMs, MaxDelayMs: 2 * slackLookupMs}
	return wire.Client{Check: discord.CheckResponse, Start: start, Policy: policy}
}

func (s *slackAdapter) Reply(watches *clock.Watches) (*outer.Reply, error) {
	if s.Shape.Media {
		return nil, errors.New("a file on Slack goes through an upload of several requests, which is not simulated: leave the media out")
	}
	return s.reply(s.Sender(watches), slackLimit, map[wire.Operation]string{wire.Message: "chat.postMessage"}), nil
}
