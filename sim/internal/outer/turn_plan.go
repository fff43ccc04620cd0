package outer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/layers"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Turn is what a whole model turn has to work with.
type Turn struct {
	// Models has the primary, and then the fallbacks as they are written, which may repeat a model.
	Models []Model
	// FromCLI says that the turn is `openclaw agent`, and not the answer to a chat message.
	FromCLI bool
	// AtMs, if set, says when each of several turns is asked for. They share a session, cooldowns and the script.
	AtMs []int64
	// Runtime names the program that calls the primary, if that is not OpenClaw. It is not simulated.
	Runtime string
	// Settings has the numbers that are set and that the release reads, by their last key, such as "maxRetries".
	Settings map[string]int
}

// Model is one of a turn's models.
type Model struct {
	// Name is written provider/model.
	Name string
	provider.Access
	// Profiles are its provider's stored keys and logins, in order. With none, that has one key which is not stored.
	Profiles []Profile
	// TimeoutSeconds is 0 unless its provider sets it.
	TimeoutSeconds int64
}

// Profile is a stored auth profile.
type Profile struct {
	ID safetext.Name
	// Mode is "api_key", "token" or "oauth".
	Mode string
}

// plan is what a release makes of a [Turn]. Runs share it.
type plan struct {
	Turn
	*release.Recovery
	// Chain is the primary and then the fallbacks, without repeats.
	Chain     []*Candidate
	fallbacks []*Candidate // as they are written

	// maxRetries is below 0 unless it is set.
	maxRetries, maxRetryDelayMs                              int
	rateLimitRotations, overloadRotations, overloadBackoffMs int

	keys                          int // how many all the providers have
	sinceCall, window, sinceTrial clock.Watch
}

// Candidate is a model of the chain, ready to be asked.
type Candidate struct {
	Model
	// Target is where a request goes that has no stored key.
	Target   wire.Target
	Protocol provider.Protocol
	Wordings *provider.Wordings

	*keyring
	targets []wire.Target // one for each key of the ring
	loop    wire.Loop
	// stallMs ends a call that gets no answer. If hangs is set, it is the deadline of the whole turn.
	stallMs   int64
	hangs     bool
	callLimit int
}

// Plan returns the turn's chain on a release and all of it ready to play. It takes the stopwatches that it needs.
func (t Turn) Plan(target release.Target, limit stainless.Cap, watches *clock.Watches) ([]*Candidate, wire.Whole) {
	p := &plan{
		Turn: t, Recovery: target.Recovery(), sinceCall: watches.New(), window: watches.New(),
		maxRetries: t.setting("maxRetries", -1), overloadBackoffMs: t.setting("overloadedBackoffMs", 0),
		rateLimitRotations: t.setting("rateLimitedProfileRotations", 1), overloadRotations: t.setting("overloadedProfileRotations", 1),
	}
	if p.ReadsMaxRetryDelay() {
		p.maxRetryDelayMs = t.setting("maxRetryDelayMs", int(p.Backoff.MaxRetryDelayMs))
	}
	if p.SticksMs > 0 && !t.FromCLI && len(t.AtMs) > 1 {
		p.sinceTrial = watches.New()
	}
	whole, rings := wire.Whole{Policy: p.policy()}, map[string]*keyring{}
	for _, m := range t.Models {
		at := slices.IndexFunc(p.Chain, func(c *Candidate) bool { return c.Name == m.Name })
		if at < 0 {
			id, _, _ := strings.Cut(m.Name, "/")
			if rings[id] == nil {
				rings[id] = p.newKeyring(m, watches)
			}
			at = len(p.Chain)
			whole.Checks = append(whole.Checks, p.add(m, rings[id], target, provider.WordingsOf(target, id, m.API), limit))
		}
		p.fallbacks = append(p.fallbacks, p.Chain[at])
	}
	p.fallbacks = p.fallbacks[1:]
	whole.Converse = func(stage wire.Stage) wire.Conversation { return newConversation(p, stage, watches.Count()) }
	return p.Chain, whole
}

// add puts a model at the end of the chain, and returns how its client reads an answer.
func (p *plan) add(m Model, ring *keyring, target release.Target, wordings *provider.Wordings, limit stainless.Cap) wire.Check {
	c := &Candidate{Model: m, keyring: ring, Protocol: m.API.Protocol(), Wordings: wordings}
	c.Target = wire.Target{Model: safetext.ModelName(m.Name), Place: len(p.Chain)}
	for _, k := range ring.keys {
		c.targets = append(c.targets, wire.Target{Model: c.Target.Model, Profile: k.ID, Place: c.Target.Place})
	}
	c.targets = append(c.targets, c.Target)

	sdk := layers.ModelCall(target, c.Protocol.Client, wire.Turn, limit)
	if c.Protocol.API == provider.ChatGPT && p.ChatGPTRetries > 0 {
		sdk = layers.SDK{OwnRetries: p.setting("maxRetries", p.ChatGPTRetries), NoRetries: "not retried"}
	}
	c.loop = sdk.Loop()
	c.loop.Ungoverned, c.loop.Classify = true, onlyBeforeStream(c.loop.Classify)

	// These follow resolveLlmIdleTimeoutMs and resolveMaxRunRetryIterations.
	silentSeconds := 120
	if c.hangs = m.TimeoutSeconds == 0 && m.Host == provider.Local && c.Protocol.NoFirstEventLimit; c.hangs {
		silentSeconds = cmp.Or(p.Settings["timeoutSeconds"], 48*3600)
	} else if m.Host != provider.Hosted {
		silentSeconds = 300
	}
	c.stallMs = wire.WholeMs(1000 * float64(cmp.Or(m.TimeoutSeconds, int64(silentSeconds))))
	calls := p.setting("base", 24) + p.setting("perProfile", 8)*len(ring.keys)
	c.callLimit = max(1, p.setting("min", 32), min(calls, p.setting("max", 160)))
	p.Chain = append(p.Chain, c)
	return sdk.Check
}

func (t Turn) setting(key string, usual int) int {
	if value, isSet := t.Settings[key]; isSet {
		return value
	}
	return usual
}

// hasFallbacks stays true on the last model, and if the list only repeats the primary.
func (p *plan) hasFallbacks() bool { return len(p.fallbacks) > 0 }
