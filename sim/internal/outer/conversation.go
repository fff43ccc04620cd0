package outer

import (
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Conversation is the state that outlives a turn: the gateway's cooldowns, and what a chat's session remembers.
type Conversation struct {
	*Turn
	stage wire.Stage

	cooldowns []cooldown // one for each key
	// wasProbed says, for each provider, whether its sinceProbe has been started.
	wasProbed uint64
	successes int

	// sessionKey is the profile that a chat keeps, and sessionModel the model that last answered it.
	sessionKey   *key
	sessionModel *Model
	// stuck is the fallback that a chat stays on, on a release that does so.
	stuck *Model
	// hasTried says that sinceTrial has been started.
	hasTried bool
}

// begin picks the models and the profile of the next turn.
func (c *Conversation) begin() turnState {
	turn := turnState{chain: c.Chain}
	if !c.FromChat {
		return turn
	}
	if c.isStuck() {
		turn.chain = c.stuckChain()
		if c.stage.Logs() {
			text := "the chat stays on " + c.stuck.Name.String() + " for " + human.Rough(c.SticksMs) + " after the primary last failed"
			c.stage.Note(wire.Note{Kind: wire.Skipped, Model: c.Chain[0].Name.String(), Text: text})
		}
	} else if c.stuck != nil {
		turn.isTrial, turn.pinned = true, c.pickKey(c.Chain[0].Provider, nil)
		return turn
	}
	c.sessionKey = c.pickKey(turn.chain[0].Provider, c.sessionKey)
	turn.pinned = c.sessionKey
	return turn
}

// isStuck reports whether the next turn leaves the primary out (resolveAutoFallbackPrimaryProbe).
func (c *Conversation) isStuck() bool {
	return c.stuck != nil && c.hasTried && clock.Before(c.stage.Clock(), c.sinceTrial, c.SticksMs)
}

func (c *Conversation) stuckChain() []*Model {
	chain := []*Model{c.stuck}
	for _, m := range c.Fallbacks {
		if !slices.Contains(chain, m) {
			chain = append(chain, m)
		}
	}
	return chain
}

// noteTrial starts the time for which a chat stays on its fallback, if the current model is the primary on trial.
func (t *turnRun) noteTrial() {
	if t.isTrial && t.model == t.chain[0] {
		t.hasTried = true
		t.stage.Clock().Reset(t.sinceTrial)
	}
}

// pickKey returns the profile that a chat's turn starts with, given the one that it has (resolveSessionAuthProfileOverride).
func (c *Conversation) pickKey(p *Provider, current *key) *key {
	if len(p.Profiles) == 0 {
		return nil
	}
	model := c.sessionModel
	if c.KeepsCoolingProfiles {
		model = nil
	} else if !slices.ContainsFunc(p.keys, func(k *key) bool { return c.cooldowns[k.index].only != nil || !c.isCooling(k, nil) }) {
		return nil
	}
	order := c.sorted(p, model, nil)
	if !slices.Contains(order, current) || c.isCooling(current, model) {
		return order[0]
	}
	if c.ReturnsToProfile && p.IsOrdered {
		return order[slices.IndexFunc(order, func(k *key) bool { return k == current || c.cooldowns[k.index].rateLimits > 0 })]
	}
	return current
}

// preferredFor returns the key that comes first for a model, or nil.
func (t *turnRun) preferredFor(m *Model) *key {
	if t.isTrial && m != t.chain[0] && slices.Contains(m.Provider.keys, t.sessionKey) {
		return t.sessionKey
	}
	return t.pinned
}

// settleOn notes the model with which a turn has ended (persistFallbackCandidateSelection).
func (c *Conversation) settleOn(m *Model, turn turnState) {
	c.sessionModel = m
	switch {
	case c.sinceTrial == clock.Origin:
	case m == c.Chain[0] && c.stuck != nil:
		c.stuck, c.sessionKey = nil, nil
	case m != turn.chain[0]:
		c.stuck = m
		if !slices.Contains(m.Provider.keys, c.sessionKey) {
			c.sessionKey = turn.pinned
		}
	}
}

// PrimaryDueMs implements [wire.Conversation].
func (c *Conversation) PrimaryDueMs() int64 {
	left := func(w clock.Watch, ms int64) int64 {
		elapsed, _ := c.stage.Clock().Lead(w, clock.Origin)
		return max(0, ms-elapsed)
	}
	primary := c.Chain[0]
	p, dueMs := primary.Provider, int64(0)
	if !slices.ContainsFunc(p.keys, func(k *key) bool { return !c.isCooling(k, primary) }) {
		soonest := c.sorted(p, primary, nil)[0]
		dueMs = left(soonest.watch, c.cooldowns[soonest.index].ms)
		if class := c.coolingClass(p); len(p.Profiles) > 0 && c.isProbedFor(class) {
			var probeMs int64
			if !c.probesAtOnce(p, class, len(c.Chain)) {
				probeMs = dueMs - probeMarginMs
			}
			if c.wasProbed&(1<<p.index) != 0 {
				probeMs = max(probeMs, left(p.sinceProbe, probeIntervalMs))
			}
			dueMs = min(dueMs, max(0, probeMs))
		}
	}
	if c.isStuck() {
		dueMs = max(dueMs, left(c.sinceTrial, c.SticksMs))
	}
	return dueMs
}
