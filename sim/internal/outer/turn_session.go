package outer

import (
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// sessionState is what a chat remembers from turn to turn.
type sessionState struct {
	// sessionKey is the profile that it keeps, and sessionModel the model that last answered it.
	sessionKey   *key
	sessionModel *Candidate
	// stuck is the fallback that it stays on, on a release that does so.
	stuck     *Candidate
	successes int
}

// begin picks the models and the profile of the next turn.
func (c *conversation) begin() {
	c.turnState = turnState{chain: c.Chain}
	switch {
	case c.FromCLI:
		return
	case c.isStuck():
		c.chain = []*Candidate{c.stuck}
		for _, m := range c.fallbacks {
			if !slices.Contains(c.chain, m) {
				c.chain = append(c.chain, m)
			}
		}
		text := "the chat stays on " + c.stuck.Target.Model.String() + " for " + human.Rough(c.SticksMs) + " after the primary last failed"
		c.stage.Note(wire.Note{Kind: wire.Skipped, Model: c.Chain[0].Target.Model.String(), Text: text})
	case c.stuck != nil:
		c.isTrial, c.pinned = true, c.pickKey(c.Chain[0], nil)
		return
	}
	c.sessionKey = c.pickKey(c.chain[0], c.sessionKey)
	c.pinned = c.sessionKey
}

// isStuck reports whether the next turn leaves the primary out (resolveAutoFallbackPrimaryProbe).
func (c *conversation) isStuck() bool { return c.stuck != nil && c.isWithin(c.sinceTrial, c.SticksMs) }

// noteTrial starts the time for which a chat stays on its fallback, if the current model is the primary on trial.
func (c *conversation) noteTrial() {
	if c.isTrial && c.model == c.chain[0] {
		c.start(c.sinceTrial)
	}
}

// pickKey returns the profile that a chat's turn starts with, given the one that it has (resolveSessionAuthProfileOverride).
func (c *conversation) pickKey(first *Candidate, current *key) *key {
	if len(first.Profiles) == 0 {
		return nil
	}
	model := c.sessionModel
	if c.KeepsCoolingProfiles {
		model = nil
	} else if !slices.ContainsFunc(first.keys, func(k *key) bool { return c.cooldowns[k.index].only != nil || !c.isCooling(k, nil) }) {
		return nil
	}
	order := c.sorted(first, model, nil)
	if !slices.Contains(order, current) || c.isCooling(current, model) {
		return order[0]
	}
	if c.ReturnsToProfile && first.IsOrdered {
		return order[slices.IndexFunc(order, func(k *key) bool { return k == current || c.cooldowns[k.index].rateLimits > 0 })]
	}
	return current
}

// preferredKey returns the key that comes first for the current model, or nil.
func (c *conversation) preferredKey() *key {
	if c.isTrial && c.model != c.chain[0] && slices.Contains(c.model.keys, c.sessionKey) {
		return c.sessionKey
	}
	return c.pinned
}

// settle notes the model with which a turn has ended (persistFallbackCandidateSelection).
func (c *conversation) settle() {
	c.sessionModel = c.model
	switch m := c.model; {
	case c.sinceTrial == clock.Origin:
	case m == c.Chain[0] && c.stuck != nil:
		c.stuck, c.sessionKey = nil, nil
	case m != c.chain[0]:
		c.stuck = m
		if !slices.Contains(m.keys, c.sessionKey) {
			c.sessionKey = c.pinned
		}
	}
}

// PrimaryDueMs implements [wire.Conversation].
func (c *conversation) PrimaryDueMs() (dueMs int64) {
	left := func(w clock.Watch, ms int64) int64 {
		if !c.isWithin(w, ms) {
			return 0
		}
		elapsed, _ := c.clock.Lead(w, clock.Origin)
		return ms - elapsed
	}
	primary := c.Chain[0]
	if soonest := c.sorted(primary, primary, nil)[0]; c.isCooling(soonest, primary) {
		dueMs = left(soonest.watch, c.cooldowns[soonest.index].ms)
		if class := c.coolingClass(primary); len(primary.Profiles) > 0 && c.isProbedFor(class) {
			probeMs := left(primary.sinceProbe, probeIntervalMs)
			if !c.probesAtOnce(primary, class, len(c.Chain)) {
				probeMs = max(probeMs, dueMs-probeMarginMs)
			}
			dueMs = min(dueMs, probeMs)
		}
	}
	if c.stuck != nil {
		dueMs = max(dueMs, left(c.sinceTrial, c.SticksMs))
	}
	return dueMs
}
