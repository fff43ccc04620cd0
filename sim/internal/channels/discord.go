package channels

import (
	"context"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// discordDeadlineMs is how long a Discord request may stall.
const discordDeadlineMs = 15_000

const (
	requeuesPerAttempt = 3
	bareRateLimitMs    = 1000
)

// discordAdapter is a release's Discord sender. Its layers, outermost first: flow,
// text fallback for media, attempt loop, rate-limit scheduler.
type discordAdapter struct{ base }

func (*discordAdapter) Misreads(a fault.Answer, typed string) string {
	if a.Headers[fault.RetryAfterHeader] == "" && a.Seconds == nil {
		return "Discord has no retry-after-ms header, so " + typed + " has no hint: write retry_after, in seconds"
	}
	return ""
}

func (d *discordAdapter) Caveats(r Run) []string {
	var n notes
	const socketDown = "Not simulated: while Discord's gateway socket is down, network faults get two more attempts"
	gainsAttempts := !d.Target.IsDocumented() && d.Policy.Attempts > 1 && d.Has(release.GatewayDownAttempts) &&
		r.meets(func(step fault.Step) bool { return step.Status == 0 && step.Kind != fault.Restart })
	n.add(gainsAttempts && r.isReply() && (!r.Delivered || r.Sends > 1), socketDown+" in each send.")
	n.add(gainsAttempts && !r.isReply() && !r.Delivered, socketDown+".")
	n.add(r.isReply() && d.Blocks && d.Shape.Chunks > 1,
		"Not simulated: blocks that go out while the model still writes, or that overtake one which waits in the queue.")
	n.add(!d.Target.IsDocumented() && len(r.Operations) > 1 && slices.Contains(r.Operations, wire.Media) &&
		d.Has(release.MediaTooLargeFallback) &&
		r.meets(func(step fault.Step) bool { return step.Status == http.StatusRequestEntityTooLarge }),
		"Not simulated: after a 413 the text is cut afresh with a notice added, which can take one more request.")
	return n
}

func (d *discordAdapter) Sender(*clock.Watches) wire.Client {
	if d.Target.IsDocumented() {
		return d.documented(discord.CheckResponse, discord.NewRetrier(d.Policy), func(w wire.World, _ wire.Step, l *wire.Loop) retry.Operation {
			return l.Sending(w, discordDeadlineMs)
		})
	}
	fresh := d.newScheduler()
	start := func(w wire.World) retry.Operation { return fresh.in(w).flow }
	return wire.Client{Check: d.check, Start: start, Policy: d.Policy, Nonces: d.Has(release.Nonces)}
}

// check first narrows or widens Retry-After to the numbers that the release can read.
func (d *discordAdapter) check(resp *http.Response, now time.Time) error {
	if value := resp.Header.Get("Retry-After"); value != "" && !js.IsDigits(value) && !isDate(value) {
		if d.Has(release.DigitsOnlyRetryAfter) {
			resp.Header.Del("Retry-After")
		} else if n, err := strconv.ParseInt(value, 0, 64); err == nil {
			resp.Header.Set("Retry-After", strconv.FormatInt(n, 10))
		}
	}
	return discord.CheckResponse(resp, now)
}

func isDate(text string) bool {
	_, err := http.ParseTime(text)
	return err == nil
}

// classify keeps a hint only on a 429, and gives every 429 one.
func (d *discordAdapter) classify(err error) retry.Verdict {
	f := answerIn(err)
	v := f.Verdict // every channel judges a network fault alike, and that is slow to repeat
	if f.Status != 0 {
		v = discord.Classify(err)
	}
	if f.Status != http.StatusTooManyRequests {
		v.Hint, v.Retry = retry.Hint{}, v.Retry && d.Has(release.DiscordRetriesFaults)
	} else if !v.Hint.Given {
		v.Hint = retry.HintMs(bareRateLimitMs)
	}
	return v
}

// scheduler waits out each 429 in full, whatever the policy says.
type scheduler struct {
	*discordAdapter
	world  wire.World
	loop   *wire.Loop
	holdMs int64 // counted from the last answer
}

func (d *discordAdapter) newScheduler() scheduler {
	return scheduler{discordAdapter: d, loop: channelLoop(d.Traits, retry.Backoff{Policy: d.Policy}, d.classify, "not retried")}
}

// in returns a copy for one process.
func (s scheduler) in(w wire.World) *scheduler {
	s.world = w
	return &s
}

func (s *scheduler) flow(ctx context.Context) error { return s.world.Flow(ctx, s.step) }

func (s *scheduler) step(ctx context.Context, step wire.Step) error {
	err := s.world.Retry(ctx, s.loop, s.attempt)
	if step.Operation != wire.Media || !s.Has(release.MediaTooLargeFallback) || answerIn(err).Status != http.StatusRequestEntityTooLarge {
		return err
	}
	step.Operation = wire.Message
	s.world.Address(step)
	s.world.Handoff(wire.Fallback, "the file is dropped, and its caption sent as text")
	return s.world.Retry(ctx, s.loop, s.attempt)
}

func (s *scheduler) attempt(context.Context) error {
	for requeues := 0; ; requeues++ {
		s.world.Hold(wire.Scheduler, clock.Answer, s.holdMs)
		s.holdMs = 0
		reply, _, _ := s.world.Send(discordDeadlineMs)
		err := reply.Result()
		if reply.Status != http.StatusTooManyRequests || !s.Has(release.DiscordScheduler) {
			return err
		}
		hintMs := s.classify(err).Hint.Ms
		if !s.Has(release.HoldKeepsFloatError) {
			hintMs = math.Round(hintMs*1e6) / 1e6
		}
		s.holdMs = wire.WholeMs(math.Ceil(hintMs))
		if requeues == requeuesPerAttempt {
			return err
		}
		s.world.Handoff(wire.Scheduler, "requeued, at no cost in attempts")
	}
}
