package outer

import (
	"cmp"
	"context"
	"errors"

	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/layers"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Turn is what the model turns of one conversation have to work with on a release, with every default filled in.
type Turn struct {
	*release.Recovery
	// Chain is the primary and then the fallbacks, without repeats.
	Chain []*Model
	// Fallbacks is the list as it is written, which may name the primary too.
	Fallbacks []*Model
	FromChat  bool
	// Several says that the conversation has more than one turn.
	Several bool

	// MaxRetries is nil unless it is set.
	MaxRetries                            *int
	MaxRetryDelayMs                       int64
	RateLimitRotations, OverloadRotations int
	OverloadBackoffMs                     int64

	keys, providers               int
	sinceCall, window, sinceTrial clock.Watch
}

// Model is one link of the chain.
type Model struct {
	Name     safetext.Name
	Provider *Provider
	Protocol provider.Protocol
	Wordings *provider.Wordings
	SDK      layers.SDK
	// StallMs ends a call that gets no answer. Unless it was configured, that is always a silence.
	StallMs         int64
	StallConfigured bool
	// Hangs says that StallMs is the deadline of the whole turn, as nothing sooner ends a silence.
	Hangs bool

	loop    wire.Loop
	targets []wire.Target // one for each of the provider's keys, and one for no key
}

// Provider is what the models of one provider share.
type Provider struct {
	// Profiles are its stored keys and logins, in order. With none, it has one key that is not stored.
	Profiles []Profile
	// IsOrdered says that they keep that order. Otherwise, of those of one mode, the one longest unused comes first.
	IsOrdered bool
	// InlineKey says that the key that is not stored is in the config, and not in the environment.
	InlineKey bool
	// NeverCools says that its keys are not put on cooldown.
	NeverCools bool
	// CallLimit is the most calls for one model.
	CallLimit int

	index      int
	keys       []*key
	keyless    *key        // tried last, if the provider takes requests without a key
	sinceProbe clock.Watch // only if a chain can be gone through more than twice
}

// Profile is a stored auth profile.
type Profile struct {
	ID safetext.Name
	// Mode is "api_key", "token" or "oauth".
	Mode string
}

// errTurnEnds is a failure after which no other profile or model is tried.
var errTurnEnds = errors.New("the turn ends")

// Whole returns the conversation, ready to play.
func (t Turn) Whole(watches *clock.Watches) wire.Whole {
	t.sinceCall, t.window = watches.New(), watches.New()
	if t.SticksMs > 0 && t.FromChat && t.Several {
		t.sinceTrial = watches.New()
	}
	checks := map[wire.Reader]wire.Check{}
	for i, m := range t.Chain {
		if m.Provider.keys == nil {
			t.addKeys(m.Provider, watches)
		}
		reader := wire.Reader{Client: m.Protocol.Client, Hints: m.Wordings.Hints, HasOwnLoop: m.SDK.OwnRetries > 0}
		checks[reader] = withHint(m.SDK.Check, reader.Hints)
		m.loop = m.SDK.Loop()
		m.loop.Ungoverned, m.loop.Classify = true, onlyBeforeStream(m.loop.Classify)
		for _, k := range m.Provider.keys {
			m.targets = append(m.targets, wire.Target{Model: m.Name, Profile: k.ID, Reader: reader, IsFallback: i > 0})
		}
		if p := m.Provider; m.Protocol.NeedsNoKey && len(p.Profiles) > 0 && !t.KeepsCoolingProfiles {
			p.keyless, t.keys = &key{place: len(p.keys), index: t.keys}, t.keys+1
		}
		m.targets = append(m.targets, wire.Target{Model: m.Name, Reader: reader, IsFallback: i > 0})
	}
	converse := func(stage wire.Stage) wire.Conversation { return newTurnRun(&t, stage) }
	return wire.Whole{Converse: converse, Policy: t.policy(), Checks: checks}
}

// hasFallbacks stays true on the last model, and if the list only repeats the primary.
func (t *Turn) hasFallbacks() bool { return len(t.Fallbacks) > 0 }

// turnRun plays the turns of a conversation, one at a time. Each of its parts lasts as long as its name says.
type turnRun struct {
	Conversation
	loop wire.Loop
	turnState
	chainState
	modelState
}

type turnState struct {
	// chain is the models that this turn may ask.
	chain []*Model
	// pinned is the key that comes first for its provider, if any.
	pinned *key
	// isTrial says that a chat which has stuck to a fallback is trying the primary again.
	isTrial bool

	ranAgain       bool
	overloadReruns int
}

// chainState is that of one pass through the chain.
type chainState struct {
	// ending is the class with which the latest model failed, or was skipped.
	ending          release.Class
	notAllOverloads bool
	// probed lists the providers that have had their one probe.
	probed []*Provider
}

// modelState starts afresh for each model, and survives a change of profile.
type modelState struct {
	model *Model
	last  failure
	// lastSpoken is the latest failure that was no silence.
	lastSpoken failure
	// repeatedFor is the latest known class of failure that led to another call.
	repeatedFor release.Class

	calls, silences       int
	retries, blindRetries int
	rateLimits, overloads int
	wasRateLimited        bool
	windowOpen            bool
	askedAfterSilence     bool
	// calledTool says that the latest call ran a tool, and wrote that it was one that changes something.
	wrote, calledTool bool

	// What the loop is to do about the last failure.
	next    repeat
	refusal refusal
}

// Play implements [wire.Conversation].
func (t *turnRun) Play(ctx context.Context) error {
	t.turnState = t.begin()
	err := t.tryChain(ctx)
	for err != nil && ctx.Err() == nil && t.runAgain(err) {
		err = t.tryChain(ctx)
	}
	if err != nil {
		t.stage.Then(wire.Recovery, "the turn fails")
	}
	if err == nil || errors.Is(err, errTurnEnds) {
		t.settleOn(t.model, t.turnState)
	}
	return err
}

func (t *turnRun) tryChain(ctx context.Context) (err error) {
	t.chainState = chainState{}
	for i := range t.cooldowns {
		t.cooldowns[i].inherited = true
	}
	for _, m := range t.chain {
		err = t.tryModel(ctx, m)
		if err == nil || errors.Is(err, errTurnEnds) || ctx.Err() != nil {
			break
		}
		t.notAllOverloads = t.notAllOverloads || t.ending != release.Overloaded
	}
	return err
}

var errSkipped = errors.New("every profile is cooling down")

// tryModel goes through a model's profiles.
func (t *turnRun) tryModel(ctx context.Context, m *Model) error {
	t.modelState = modelState{model: m}
	t.recheckAllowances(m)
	order := t.keyOrder(m, t.preferredFor(m))
	at := t.nextUsable(order, 0)
	probing := at == len(order)
	if probing {
		if at = t.probe(order); at < 0 {
			t.noteSkipped()
			return errSkipped
		}
		if !t.KeepsCoolingProfiles {
			order = order[:at+1]
		}
	}
	if k := m.Provider.keyless; k != nil {
		order = append(order[:len(order):len(order)], k)
	}
	t.noteTrial()
	if m != t.chain[0] && t.stage.Logs() {
		t.stage.Then(wire.NextModel, "falls back to "+m.Name.String())
	}
	for {
		t.stage.Direct(m.target(order[at]))
		err := t.stage.Retry(ctx, &t.loop, t.call)
		if err == nil {
			t.succeed(order[at])
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		t.ending = t.last.Class
		if t.endsTurn() {
			if t.wrote {
				t.mark(order[at])
			}
			return errTurnEnds
		}
		next, goesOn := t.rotate(order, at)
		if !goesOn {
			t.spendProbe(probing)
			return err
		}
		at = next
	}
}

func (t *turnRun) isAtLimit() bool { return t.refusal == callLimit || t.refusal == tooManySilences }

func (t *turnRun) endsTurn() bool {
	switch {
	case t.wrote && t.WriteEndsTurn:
		t.stage.Then(wire.Recovery, "nothing else is tried after a tool that writes")
		return true
	case t.isAtLimit():
		return !t.hasFallbacks() || t.repeatedFor == release.Timeout || t.repeatedFor == ""
	case t.refusal == blindRetriesSpent:
		return t.BlindFailureEndsTurn || !t.hasFallbacks()
	}
	return t.refusal == cannotRepeat || t.refusal == turnDeadline
}

// rotate picks the profile to go on with, once the one at that place in order is given up.
func (t *turnRun) rotate(order []*key, at int) (next int, goesOn bool) {
	class := t.last.Class
	switch {
	case t.isAtLimit(), class == release.Format, class == release.Unclassified:
		return 0, false
	case class == release.Overloaded:
		t.overloads++
		if t.overloads > t.OverloadRotations && t.hasFallbacks() {
			t.mark(order[at])
			return 0, false
		}
	case class == release.RateLimit:
		if t.rateLimits >= t.RateLimitRotations && t.hasFallbacks() {
			return 0, false
		}
		t.rateLimits++
	}
	t.mark(order[at])
	next = t.nextUsable(order, at+1)
	hasNext := next < len(order)
	if t.Backoff == nil {
		t.retries = 0
	}
	if class == release.Overloaded && t.OverloadBackoffMs > 0 && (hasNext || t.hasFallbacks()) {
		t.stage.Pause(wire.Recovery, clock.Answer, t.OverloadBackoffMs, "recovery: auth.cooldowns.overloadedBackoffMs")
	}
	switch {
	case hasNext:
		if t.stage.Logs() {
			t.stage.Then(wire.NextProfile, "on to "+cmp.Or(order[next].ID.String(), "a request with no key"))
		}
		return next, true
	case t.RetriesSilence && t.last.silent && !t.hasFallbacks() && !t.askedAfterSilence && !t.calledTool:
		t.askedAfterSilence = true
		t.stage.Handoff(wire.Recovery, "asked once more after a silence")
		return at, true
	}
	return 0, false
}
