package outer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// conversation plays turns, one at a time. Each of its states lasts as long as its name says.
type conversation struct {
	*plan
	stage wire.Stage
	clock clock.Clock
	// loop is recovery, on the engine's loop. The counters outlive one call of that, so the classifier keeps the budget.
	loop wire.Loop

	// These are the gateway's: a cooldown for each key, and which stopwatches have been started.
	cooldowns []cooldown
	started   []bool
	sessionState
	turnState
	chainState
	modelState
}

type turnState struct {
	// chain is the models that this turn may ask.
	chain []*Candidate
	// pinned is the key that comes first for its provider, if any.
	pinned *key
	// isTrial says that a chat which has stuck to a fallback is trying the primary again.
	isTrial bool

	ranAgain, ranTool bool
	overloadReruns    int
}

// chainState is that of one pass through the chain.
type chainState struct {
	// ending is the class with which the latest model failed, or was skipped.
	ending          release.Class
	notAllOverloads bool
	// probed lists the providers that have had their one probe.
	probed []*keyring
}

// modelState starts afresh for each model, and survives a change of profile.
type modelState struct {
	model *Candidate
	reply *wire.Reply // to the latest request
	// last is the latest failure, and lastSpoken the latest that was no silence.
	last, lastSpoken failure
	// repeatedFor is the latest known class of failure that led to another call.
	repeatedFor release.Class

	calls, silences       int
	retries, blindRetries int
	rateLimits, overloads int
	wasRateLimited        bool
	windowOpen            bool

	askedAfterSilence, askedAfterEmpty, askedWithoutThinking bool
	// calledTool says that the latest call ran a tool, and wrote that it was one that changes something.
	// everWrote says that any call has.
	calledTool, wrote, everWrote bool

	// What the loop is to do about the last failure.
	next    repeat
	refusal refusal
}

func newConversation(p *plan, stage wire.Stage, watches int) *conversation {
	c := &conversation{plan: p, stage: stage, clock: stage.Clock(), cooldowns: make([]cooldown, p.keys), started: make([]bool, watches)}
	c.loop = wire.Loop{
		Retrier: retry.Retrier{Attempts: math.MaxInt, Classify: c.classify, Delay: c.delay},
		Layer:   wire.Recovery, Pass: c.pass, Explain: c.explain, Describe: c.describe,
	}
	return c
}

// Rewind implements [wire.Conversation].
func (c *conversation) Rewind() {
	clear(c.cooldowns)
	clear(c.started)
	c.sessionState = sessionState{}
}

func (c *conversation) start(w clock.Watch) {
	c.started[w] = true
	c.clock.Reset(w)
}

// isWithin reports whether a stopwatch was started less than ms ago.
func (c *conversation) isWithin(w clock.Watch, ms int64) bool {
	return c.started[w] && clock.Before(c.clock, w, ms)
}

var (
	errTurnEnds = errors.New("no other profile or model is tried")
	errSkipped  = errors.New("every profile is cooling down")
)

// Play implements [wire.Conversation].
func (c *conversation) Play(ctx context.Context) error {
	c.begin()
	err := c.tryChain(ctx)
	for err != nil && ctx.Err() == nil && !c.FromCLI && !errors.Is(err, errTurnEnds) && c.runAgain() {
		err = c.tryChain(ctx)
	}
	if err != nil {
		c.stage.Then(wire.Recovery, "the turn fails")
	}
	if err == nil || errors.Is(err, errTurnEnds) {
		c.settle()
	}
	return err
}

func (c *conversation) tryChain(ctx context.Context) (err error) {
	c.chainState = chainState{}
	for i := range c.cooldowns {
		c.cooldowns[i].inherited = true
	}
	for _, m := range c.chain {
		err = c.tryModel(ctx, m)
		if err == nil || errors.Is(err, errTurnEnds) || ctx.Err() != nil {
			break
		}
		c.notAllOverloads = c.notAllOverloads || c.ending != release.Overloaded
	}
	return err
}

// tryModel goes through a model's profiles.
func (c *conversation) tryModel(ctx context.Context, m *Candidate) error {
	c.modelState = modelState{model: m}
	c.recheckAllowances()
	order := c.keyOrder()
	at := c.nextUsable(order, 0)
	probing := at == len(order)
	if probing {
		if at = c.probe(order); at < 0 {
			name := m.Target.Model.String()
			c.stage.Note(wire.Note{Kind: wire.Skipped, Model: name, Text: name + " is skipped: every key for it is cooling down"})
			return errSkipped
		}
		if !c.KeepsCoolingProfiles {
			order = order[:at+1]
		}
	}
	if m.keyless != nil {
		order = append(order[:len(order):len(order)], m.keyless)
	}
	c.noteTrial()
	if m != c.chain[0] && c.stage.Logs() {
		c.stage.Then(wire.NextModel, "falls back to "+m.Target.Model.String())
	}
	for {
		k := order[at]
		c.stage.Direct(&m.targets[k.place])
		err := c.stage.Retry(ctx, &c.loop, c.call)
		c.ending = c.last.Class
		switch {
		case err == nil:
			c.markSuccess(k)
			return nil
		case ctx.Err() != nil:
			return err
		case c.wrote && c.WriteEndsTurn:
			return c.endAfterWrite(ctx, k)
		case c.refusal.next == showAsItIs:
			c.markSuccess(k)
			return errTurnEnds
		case c.refusal.next == endTurn:
			return errTurnEnds
		}
		if at = c.rotate(order, at); at < 0 {
			c.spendProbe(probing)
			return err
		}
	}
}

// endAfterWrite ends a turn whose failed call ran a tool that writes. If the provider only went
// silent or out of reach, the model is asked once for its last word (prepareTerminalWithSettledTurnFinalization).
func (c *conversation) endAfterWrite(ctx context.Context, k *key) error {
	isSilent := c.last.silent && !c.model.hangs
	isCutOff := c.ClosesAfterNetworkFault && c.last.Status == 0 && c.last.Reply != stall
	if !isSilent && !isCutOff {
		c.stage.Then(wire.Recovery, "nothing else is tried after a tool that writes")
		c.mark(k)
		return errTurnEnds
	}
	c.stage.Then(wire.Recovery, "after a tool that writes, one closing call follows, without tools")
	err := c.ask(ctx)
	if err == nil || isCutOff { // OpenClaw then has a stock sentence for an answer
		c.markSuccess(k)
	}
	if err != nil {
		c.stage.Then(wire.Recovery, "a closing call is not retried")
		return errTurnEnds
	}
	return nil
}

// rotate returns the place in order of the profile to go on with, once the one at that place is given up, or else -1.
func (c *conversation) rotate(order []*key, at int) int {
	class := c.last.Class
	switch {
	case c.refusal.next == nextModel, class == release.Format, class == release.Unclassified:
		return -1
	case class == release.Overloaded:
		if c.overloads++; c.overloads > c.overloadRotations && c.hasFallbacks() {
			c.mark(order[at])
			return -1
		}
	case class == release.RateLimit:
		if c.rateLimits >= c.rateLimitRotations && c.hasFallbacks() {
			return -1
		}
		c.rateLimits++
	}
	c.mark(order[at])
	next := c.nextUsable(order, at+1)
	if c.Backoff == nil {
		c.retries = 0
	}
	if class == release.Overloaded && c.overloadBackoffMs > 0 && (next < len(order) || c.hasFallbacks()) {
		c.stage.Pause(wire.Recovery, clock.Answer, int64(c.overloadBackoffMs), "recovery: auth.cooldowns.overloadedBackoffMs")
	}
	switch {
	case next < len(order):
		c.stage.Then(wire.NextProfile, "on to "+cmp.Or(order[next].ID.String(), "a request with no key"))
		return next
	case c.RetriesSilence && c.last.silent && !c.hasFallbacks() && !c.askedAfterSilence && !c.calledTool:
		c.askedAfterSilence = true
		c.stage.Handoff(wire.Recovery, "asked once more after a silence")
		return at
	}
	return -1
}

// runAgain pauses if a chat is to start the failed turn again, and reports whether it is.
func (c *conversation) runAgain() bool {
	// A pause counts from now, which is after the last answer if the call ran out of time in the SDK's wait.
	c.clock.Reset(c.sinceCall)
	switch pauses := c.OverloadRerunsMs; {
	case c.ranTool && c.Rerun == release.AfterTimeout: // markOverloadRetryUnsafeToReplay
		return false
	case !c.notAllOverloads && c.overloadReruns < len(pauses):
		c.overloadReruns++
		c.stage.Then(wire.Recovery, fmt.Sprintf("the chat runs the turn again, %d of %d", c.overloadReruns, len(pauses)))
		c.stage.Pause(wire.Recovery, c.sinceCall, pauses[c.overloadReruns-1], "recovery: a pause that doubles, since every model was overloaded")
	case !c.ranAgain && c.earnsRerun():
		c.ranAgain = true
		c.stage.Then(wire.Recovery, "the chat runs the turn again")
		c.stage.Pause(wire.Recovery, c.sinceCall, release.RerunMs, "recovery: a fixed pause before the one further run")
	default:
		return false
	}
	return true
}

// earnsRerun reports whether the turn has ended as OpenClaw's isTransientHttp in runAgentTurnWithFallback requires.
func (c *conversation) earnsRerun() bool {
	if c.Rerun == release.AfterTimeout { // with no fallback to hand it to, a silence is shown to the user at once
		return c.ending == release.ServerError || c.ending == release.Timeout && (c.hasFallbacks() || !c.last.silent)
	}
	last := c.last
	return c.Rerun == release.AfterOpenAIError && len(c.chain) == 1 && last.Reply != nil && c.model.Protocol.LeadsWithStatus &&
		!last.HTML && !last.After.InStream() && (last.Status == http.StatusInternalServerError || last.Status == http.StatusBadGateway)
}
