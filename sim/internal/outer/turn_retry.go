package outer

import (
	"cmp"
	"errors"
	"fmt"
	"math"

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
)

// repeat is a decision to call the same model and profile again.
type repeat struct {
	number, budget int
	// A release with a backoff has baseMs, which is jittered. floorMs is a hint, or a step of a ladder.
	baseMs, floorMs float64
}

// refusal is why a model and profile are not called again.
type refusal int

const (
	notTransient refusal = iota
	longRateLimit
	retriesSpent
	hintTooLong
	windowOver
	tooManySilences
	blindRetriesSpent
	callLimit
	cannotRepeat
	turnDeadline
)

// newTurnRun puts recovery on the engine's loop. The counters outlive one call
// of the loop, so the classifier keeps the budget.
func newTurnRun(turn *Turn, stage wire.Stage) *turnRun {
	t := &turnRun{Conversation: Conversation{Turn: turn, stage: stage, cooldowns: make([]cooldown, turn.keys)}}
	t.loop = wire.Loop{Retrier: retry.Retrier{Attempts: math.MaxInt, Classify: t.classify, Delay: t.delay}, Layer: wire.Recovery, Pass: t.pass}
	if stage.Logs() {
		t.loop.Explain, t.loop.Describe = t.explain, t.describe
	}
	return t
}

func (t *Turn) policy() retry.Policy {
	if b := t.Backoff; b != nil {
		return retry.Policy{Attempts: 1 + t.budget(release.Overloaded, false), MinDelayMs: b.FirstMs, MaxDelayMs: b.LongestMs,
			Jitter: backoffJitter}
	}
	ladder := t.RateLimitLadderMs
	return retry.Policy{Attempts: 1 + len(ladder), MinDelayMs: float64(ladder[0]), MaxDelayMs: float64(ladder[len(ladder)-1])}
}

func (t *Turn) budget(class release.Class, wasRateLimited bool) int {
	switch b := t.Backoff; {
	case t.MaxRetries != nil && wasRateLimited && b.RateLimitRetries > 0:
		return min(*t.MaxRetries, b.RateLimitRetries)
	case t.MaxRetries != nil:
		return *t.MaxRetries
	case class == release.RateLimit:
		return cmp.Or(b.RateLimitRetries, b.Retries)
	default:
		return b.Retries
	}
}

func (t *turnRun) classify(err error) retry.Verdict {
	verdict := t.decide(err)
	if t.stage.Logs() {
		verdict.Reason = t.last.reason()
	}
	return verdict
}

func (t *turnRun) decide(err error) retry.Verdict {
	if t.last.silent {
		t.silences++
	}
	switch {
	case err == errCallLimit: //nolint:errorlint // call returns it bare
		return t.refuse(callLimit)
	case t.last.silent && t.model.Hangs:
		return t.refuse(turnDeadline)
	case t.wrote && t.WriteEndsTurn && (!t.RetriesAfterWrite || t.last.silent && !t.RetriesSilenceAfterWrite):
		return t.refuse(notTransient)
	case t.silences == silencesThatEndTurn:
		return t.refuse(tooManySilences)
	case t.last.Class == release.Unclassified:
		return t.classifyBlind()
	case t.last.Class == release.ServerError && t.RepeatsServerErrors && t.blindRetries < t.BlindRetries &&
		!t.wrote && t.last.After != fault.AfterText:
		return t.classifyBlind()
	case t.isLongRateLimit():
		return t.refuse(longRateLimit)
	case t.Backoff != nil:
		return t.classifyForBackoff()
	}
	return t.classifyForLadder()
}

func (t *turnRun) refuse(why refusal) retry.Verdict {
	t.refusal = why
	return retry.Verdict{}
}

func (t *turnRun) classifyBlind() retry.Verdict {
	if t.last.Begun || t.wrote {
		return t.refuse(cannotRepeat)
	}
	if t.blindRetries >= t.BlindRetries {
		return t.refuse(blindRetriesSpent)
	}
	t.blindRetries++
	t.next = repeat{number: t.blindRetries, budget: t.BlindRetries}
	return retry.Verdict{Retry: true}
}

func (t *turnRun) classifyForLadder() retry.Verdict {
	switch ladder := t.RateLimitLadderMs; {
	case t.last.Class != release.RateLimit || t.rateLimits >= t.RateLimitRotations:
		return t.refuse(notTransient)
	case t.retries >= len(ladder):
		return t.refuse(retriesSpent)
	default:
		t.retries++
		hintMs, _ := t.hintMs()
		t.next = repeat{number: t.retries, budget: len(ladder), floorMs: max(hintMs, float64(ladder[t.retries-1]))}
	}
	return retry.Verdict{Retry: true}
}

func (t *turnRun) classifyForBackoff() retry.Verdict {
	class, b := t.last.Class, t.Backoff
	transient := class == release.RateLimit || class == release.Overloaded || class == release.ServerError || class == release.Timeout
	if !transient {
		return t.refuse(notTransient)
	}
	hintMs, _ := t.hintMs()
	t.next = repeat{number: t.retries + 1, baseMs: min(b.LongestMs, math.Ldexp(b.FirstMs, t.retries)), floorMs: hintMs}
	if class == release.RateLimit {
		if t.hasFallbacks() && !t.wrote && t.MaxRetryDelayMs > 0 && t.next.floorMs > float64(t.MaxRetryDelayMs) {
			return t.refuse(hintTooLong)
		}
		t.wasRateLimited = true
	}
	t.next.budget = t.budget(class, t.wasRateLimited)
	if t.retries >= t.next.budget {
		return t.refuse(retriesSpent)
	}
	if !t.windowOpen {
		t.openWindow()
	}
	return retry.Verdict{Retry: true}
}

func (t *turnRun) openWindow() {
	t.windowOpen = true
	t.stage.Clock().Reset(t.window)
	if t.stage.Logs() {
		text := "retries must end within " + human.Exact(t.Backoff.WindowMs)
		if t.Backoff.WindowSparesRateLimits {
			text += ", unless they are for a rate limit"
		}
		t.stage.Note(wire.Note{Kind: wire.Window, Model: t.model.Name.String(), LastsMs: t.Backoff.WindowMs, Text: text})
	}
}

func (t *turnRun) jitteredMs(draw float64) float64 {
	if t.Backoff == nil {
		return 0
	}
	return min(t.Backoff.LongestMs, math.Round(t.next.baseMs*(backoffJitter+draw)))
}

func (t *turnRun) delay(_ int, _ retry.Hint, draw float64) float64 {
	return max(t.next.floorMs, t.jitteredMs(draw))
}

var errWindowOver = errors.New("the wait would end after the window")

// pass lets a wait go by, if the window has room for it.
func (t *turnRun) pass(wait clock.Span) error {
	c := t.stage.Clock()
	switch {
	case t.Backoff == nil, t.last.Class == release.Unclassified:
		c.Pass(wait)
		return nil
	case t.last.Class == release.RateLimit && t.Backoff.WindowSparesRateLimits:
		c.Pass(wait)
	case !c.PassWithin(wait, t.window, t.Backoff.WindowMs):
		t.refusal = windowOver
		return errWindowOver
	}
	t.retries++
	return nil
}

func (t *turnRun) describe(e retry.Event) string {
	if e.Decision == retry.Retrying {
		return fmt.Sprintf("retry %d of %d", t.next.number, t.next.budget)
	}
	switch t.refusal {
	case retriesSpent, blindRetriesSpent:
		return "no retries left"
	case longRateLimit:
		return "not taken for a short rate limit, so not retried"
	case hintTooLong:
		return "the hint is above maxRetryDelayMs"
	case windowOver:
		return "the next wait would outlast the " + human.Exact(t.Backoff.WindowMs) + " window"
	case tooManySilences:
		return "the fifth silence"
	case cannotRepeat:
		return "a failure of no known class, too late to be repeated"
	case turnDeadline:
		return "nothing ends a local model's silence before the turn's deadline"
	case callLimit:
		return fmt.Sprintf("the limit of %d calls is reached", t.model.Provider.CallLimit)
	default:
		return "not retried"
	}
}

func (t *turnRun) explain(_ int, _ retry.Hint, draw float64) []string {
	next := t.next
	switch {
	case next.baseMs == 0 && next.floorMs == 0:
		return []string{"recovery: a failure that left no output is repeated at once"}
	case t.Backoff == nil && t.model.Wordings.Hints == provider.NoHints:
		return []string{"recovery: a fixed " + wire.Ms(next.floorMs) + ", whatever the hint"}
	case t.Backoff == nil:
		return []string{"recovery: " + wire.Ms(float64(t.RateLimitLadderMs[next.number-1])) + ", or the hint if that is longer"}
	}
	lines := []string{
		fmt.Sprintf("backoff: %s × 2^%d, at most %s", wire.Ms(t.Backoff.FirstMs), next.number-1, wire.Ms(t.Backoff.LongestMs)),
		fmt.Sprintf("jitter: ±50%% at draw %.3f gives %s", math.Floor(draw*1000)/1000, wire.Ms(t.jitteredMs(draw))),
	}
	if next.floorMs > t.jitteredMs(draw) {
		lines = append(lines, "hint: raises it to "+wire.Ms(next.floorMs))
	}
	return lines
}
