package outer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	silencesThatEndTurn = 5
	backoffJitter       = 0.5
	// mostDoublings is past the cap of any wait or cooldown, and keeps a shift from overflowing.
	mostDoublings = 20
)

// repeat is a decision to call the same model and profile again.
type repeat struct {
	number, budget int
	// A release with a backoff has baseMs, which is jittered. floorMs is a hint, or a step of a ladder.
	baseMs, floorMs float64
}

// refusal is a decision not to, and what is to be tried in their place.
type refusal struct {
	next step
	why  string
}

type step int

const (
	nextProfile step = iota
	nextModel
	endTurn
	// showAsItIs ends the turn with the error or the part of an answer that it has, which counts as a success of the profile.
	showAsItIs
)

const (
	notRetried    = "not retried"
	noRetriesLeft = "no retries left"
)

func (p *plan) policy() retry.Policy {
	if b := p.Backoff; b != nil {
		attempts := 1 + p.budget(release.Overloaded, false)
		return retry.Policy{Attempts: attempts, MinDelayMs: b.FirstMs, MaxDelayMs: b.LongestMs, Jitter: backoffJitter}
	}
	ladder := p.RateLimitLadderMs
	return retry.Policy{Attempts: 1 + len(ladder), MinDelayMs: float64(ladder[0]), MaxDelayMs: float64(ladder[len(ladder)-1])}
}

func (p *plan) budget(class release.Class, wasRateLimited bool) int {
	switch b := p.Backoff; {
	case p.maxRetries >= 0 && wasRateLimited && b.RateLimitRetries > 0:
		return min(p.maxRetries, b.RateLimitRetries)
	case p.maxRetries >= 0:
		return p.maxRetries
	case class == release.RateLimit:
		return cmp.Or(b.RateLimitRetries, b.Retries)
	default:
		return b.Retries
	}
}

func (c *conversation) classify(err error) (verdict retry.Verdict) {
	c.refusal = c.decide(err)
	verdict.Retry = c.refusal == (refusal{})
	if c.stage.Logs() {
		verdict.Reason = c.last.reason()
	}
	return verdict
}

// decide returns why the last failure is not retried or, having worked out the retry, zero.
func (c *conversation) decide(err error) refusal {
	last := &c.last
	if last.silent {
		c.silences++
	}
	switch {
	case err == errCallLimit: //nolint:errorlint // call returns it bare
		return refusal{c.afterLimit(), fmt.Sprintf("the limit of %d calls is reached", c.model.callLimit)}
	case last.silent && c.model.hangs:
		return refusal{endTurn, "nothing ends a local model's silence before the turn's deadline"}
	case c.wrote && c.WriteEndsTurn && (!c.RetriesAfterWrite || last.silent && !c.RetriesSilenceAfterWrite):
		return refusal{endTurn, notRetried}
	case c.silences == silencesThatEndTurn:
		return refusal{c.afterLimit(), "the fifth silence"}
	case c.BlamesThinking && last.Status == http.StatusBadRequest && last.Body == fault.PlanBody && !c.askedWithoutThinking:
		c.askedWithoutThinking, c.next = true, repeat{number: 1, budget: 1}
		return refusal{}
	case last.Unnoticed:
		return c.decideUnnoticed()
	case last.Class == release.Unclassified, c.isRepeatedServerError():
		return c.decideBlind()
	case c.isLongRateLimit():
		return refusal{nextProfile, "not taken for a short rate limit, so not retried"}
	case c.Backoff != nil:
		return c.decideByBackoff()
	}
	return c.decideByLadder()
}

// isRepeatedServerError reports whether the last failure is a server's error that the release repeats as if it had no class.
func (c *conversation) isRepeatedServerError() bool {
	leftNothing := !c.wrote && c.last.After != fault.AfterText
	return c.RepeatsServerErrors && c.last.Class == release.ServerError && leftNothing && c.blindRetries < c.BlindRetries
}

// afterLimit returns what follows a limit on a model's calls or silences.
func (c *conversation) afterLimit() step {
	if !c.hasFallbacks() || c.repeatedFor == release.Timeout || c.repeatedFor == "" {
		return endTurn
	}
	return nextModel
}

// decideUnnoticed follows resolveEmptyResponseRetryInstruction and classifyEmbeddedAgentRunResultForModelFallback.
func (c *conversation) decideUnnoticed() refusal {
	switch {
	case c.last.After == fault.AfterText:
		return refusal{showAsItIs, "taken for the whole answer"}
	case c.everWrote:
		return refusal{endTurn, "an empty answer, after a tool that writes"}
	case !c.askedAfterEmpty:
		c.askedAfterEmpty, c.next = true, repeat{number: 1, budget: 1}
		return refusal{}
	case !c.hasFallbacks():
		return refusal{endTurn, "a second empty answer"}
	}
	return refusal{nextModel, "a second empty answer"}
}

func (c *conversation) decideBlind() refusal {
	switch {
	case c.last.Begun || c.wrote || c.everWrote && !c.WriteEndsTurn:
		return refusal{showAsItIs, "a failure of no known class, too late to be repeated"}
	case c.blindRetries < c.BlindRetries:
		c.blindRetries++
		c.next = repeat{number: c.blindRetries, budget: c.BlindRetries}
		return refusal{}
	case c.BlindFailureEndsTurn || !c.hasFallbacks():
		return refusal{showAsItIs, noRetriesLeft}
	}
	return refusal{nextModel, noRetriesLeft}
}

func (c *conversation) decideByLadder() refusal {
	ladder := c.RateLimitLadderMs
	switch {
	case c.last.Class != release.RateLimit || c.rateLimits >= c.rateLimitRotations:
		return refusal{nextProfile, notRetried}
	case c.retries >= len(ladder):
		return refusal{nextProfile, noRetriesLeft}
	}
	c.retries++
	c.next = repeat{number: c.retries, budget: len(ladder), floorMs: max(c.last.hint.Ms, float64(ladder[c.retries-1]))}
	return refusal{}
}

func (c *conversation) decideByBackoff() refusal {
	class, b, hintMs := c.last.Class, c.Backoff, c.last.hint.Ms
	switch {
	case !isTransient(class) && class != release.ServerError:
		return refusal{nextProfile, notRetried}
	case class != release.RateLimit:
	case c.hasFallbacks() && !c.wrote && c.maxRetryDelayMs > 0 && hintMs > float64(c.maxRetryDelayMs):
		return refusal{nextProfile, "the hint is above maxRetryDelayMs"}
	default:
		c.wasRateLimited = true
	}
	budget, doubledMs := c.budget(class, c.wasRateLimited), b.FirstMs*float64(int64(1)<<min(c.retries, mostDoublings))
	if c.retries >= budget {
		return refusal{nextProfile, noRetriesLeft}
	}
	c.next = repeat{number: c.retries + 1, budget: budget, baseMs: min(b.LongestMs, doubledMs), floorMs: hintMs}
	if !c.windowOpen {
		c.openWindow()
	}
	return refusal{}
}

func (c *conversation) openWindow() {
	c.windowOpen = true
	c.clock.Reset(c.window)
	if c.stage.Logs() {
		text := "retries must end within " + human.Exact(c.Backoff.WindowMs)
		if c.Backoff.WindowSparesRateLimits {
			text += ", unless they are for a rate limit"
		}
		c.stage.Note(wire.Note{Kind: wire.Window, Model: c.model.Target.Model.String(), LastsMs: c.Backoff.WindowMs, Text: text})
	}
}

func (c *conversation) jitteredMs(draw float64) float64 {
	if c.Backoff == nil {
		return 0
	}
	return min(c.Backoff.LongestMs, math.Round(c.next.baseMs*(backoffJitter+draw)))
}

func (c *conversation) delay(_ int, _ retry.Hint, draw float64) float64 {
	return max(c.next.floorMs, c.jitteredMs(draw))
}

var errWindowOver = errors.New("the wait would end after the window")

// pass lets a wait go by, if the window has room for it.
func (c *conversation) pass(wait clock.Span) error {
	switch {
	case c.Backoff == nil, c.last.Class == release.Unclassified:
		c.clock.Pass(wait)
		return nil
	case c.last.Class == release.RateLimit && c.Backoff.WindowSparesRateLimits:
		c.clock.Pass(wait)
	case !c.clock.PassWithin(wait, c.window, c.Backoff.WindowMs):
		return errWindowOver
	}
	c.retries++
	return nil
}

func (c *conversation) describe(e retry.Event) string {
	switch {
	case e.Decision == retry.Retrying:
		return fmt.Sprintf("retry %d of %d", c.next.number, c.next.budget)
	case e.Verdict.Retry:
		return "the next wait would outlast the " + human.Exact(c.Backoff.WindowMs) + " window"
	}
	return c.refusal.why
}

func (c *conversation) explain(_ int, _ retry.Hint, draw float64) []string {
	next := c.next
	switch {
	case next.baseMs == 0 && next.floorMs == 0:
		return []string{"recovery: a failure that left no output is repeated at once"}
	case c.Backoff == nil && c.model.Wordings.Hints == provider.NoHints:
		return []string{"recovery: a fixed " + wire.Ms(next.floorMs) + ", whatever the hint"}
	case c.Backoff == nil:
		return []string{"recovery: " + wire.Ms(float64(c.RateLimitLadderMs[next.number-1])) + ", or the hint if that is longer"}
	}
	lines := []string{
		fmt.Sprintf("backoff: %s × 2^%d, at most %s", wire.Ms(c.Backoff.FirstMs), next.number-1, wire.Ms(c.Backoff.LongestMs)),
		fmt.Sprintf("jitter: ±50%% at draw %.3f gives %s", math.Floor(draw*1000)/1000, wire.Ms(c.jitteredMs(draw))),
	}
	if next.floorMs > c.jitteredMs(draw) {
		lines = append(lines, "hint: raises it to "+wire.Ms(next.floorMs))
	}
	return lines
}
