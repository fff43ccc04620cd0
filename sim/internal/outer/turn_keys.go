package outer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	longestCooldownMs = 24 * 3_600_000
	// A ChatGPT login that has allowance left cools for this long after a rate limit.
	burstCooldownMs = 15_000
	// One that has none is asked about again after this long.
	allowanceIntervalMs = 300_000
)

// keyring is the keys that the models of one provider share.
type keyring struct {
	keys       []*key
	keyless    *key        // tried last, if the provider takes requests without a key
	sinceProbe clock.Watch // only if a chain can be gone through more than twice
}

// key is a stored auth profile, or a provider's one key that is not stored.
type key struct {
	Profile
	place int         // among its provider's keys
	index int         // among all the keys of the conversation
	watch clock.Watch // since its cooldown began
}

// cooldown is what OpenClaw remembers of a key (computeNextProfileUsageStats).
type cooldown struct {
	ms    int64         // 0 if it was never marked
	only  *Candidate    // nil if it holds for every model
	class release.Class // of the latest mark
	// rateLimits counts those marks since the last success.
	rateLimits int
	// blocked says that it lasts until a login's allowance is reset.
	blocked bool
	// inherited says that it began before this pass through the chain.
	inherited bool
	// lastSuccess counts the successes of the conversation up to this key's latest.
	lastSuccess int
}

func (p *plan) newKeyring(m Model, watches *clock.Watches) *keyring {
	ring := &keyring{}
	newKey := func(profile Profile, cools bool) *key {
		k := &key{Profile: profile, place: len(ring.keys), index: p.keys}
		p.keys++
		if cools {
			k.watch = watches.New()
		}
		return k
	}
	if len(m.Profiles) == 0 {
		ring.keys = append(ring.keys, newKey(Profile{}, m.InlineKey))
		return ring
	}
	for _, profile := range m.Profiles {
		ring.keys = append(ring.keys, newKey(profile, true))
	}
	if m.API.Protocol().NeedsNoKey && !p.KeepsCoolingProfiles {
		ring.keyless = newKey(Profile{}, false)
	}
	if len(p.AtMs) > 1 || !p.FromCLI && len(p.OverloadRerunsMs) > 0 {
		ring.sinceProbe = watches.New()
	}
	return ring
}

// isCooling reports whether a key is passed over for a model or, if that is nil, for any.
func (c *conversation) isCooling(k *key, m *Candidate) bool {
	mark := &c.cooldowns[k.index]
	return mark.ms > 0 && (m == nil || mark.only == nil || mark.only == m) && clock.Before(c.clock, k.watch, mark.ms)
}

// sorted lists the keys of p's provider: the preferred one, those that are not cooling down for m, and the rest by when that ends.
func (c *conversation) sorted(p, m *Candidate, preferred *key) []*key {
	if len(p.keys) == 1 {
		return p.keys
	}
	rank := func(k *key) int {
		switch {
		case k == preferred:
			return 0
		case c.isCooling(k, m):
			return 2
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(p.keys), func(a, b *key) int {
		switch order := rank(a) - rank(b); {
		case order != 0:
			return order
		case rank(a) == 1 && !p.IsOrdered && a.Mode != b.Mode:
			return a.place - b.place
		case rank(a) == 1 && !p.IsOrdered:
			return c.cooldowns[a.index].lastSuccess - c.cooldowns[b.index].lastSuccess
		case rank(a) == 2 && c.endsSooner(a, b):
			return -1
		case rank(a) == 2 && c.endsSooner(b, a):
			return 1
		}
		return 0
	})
}

func (c *conversation) endsSooner(a, b *key) bool {
	return c.clock.LeadsByLess(b.watch, a.watch, c.cooldowns[b.index].ms-c.cooldowns[a.index].ms)
}

// keyOrder lists the keys to try for the current model. Unless the release keeps those that cool down, they are there only if all do.
func (c *conversation) keyOrder() []*key {
	m, preferred := c.model, c.preferredKey()
	if c.KeepsCoolingProfiles {
		return c.sorted(m, nil, preferred)
	}
	order := c.sorted(m, m, preferred)
	for end := len(order); end > 0; end-- {
		if !c.isCooling(order[end-1], m) {
			return order[:end]
		}
	}
	return order
}

// nextUsable returns the first place in order, from there on, whose key may be used; or else its end.
func (c *conversation) nextUsable(order []*key, from int) int {
	for from < len(order) && c.isCooling(order[from], c.model) {
		from++
	}
	return from
}

// isLock reports whether a class disables a key, which no later failure shortens.
func isLock(class release.Class) bool {
	return class == release.Billing || class == release.AuthPermanent
}

// mark starts the cooldown that the last failure calls for, if any.
func (c *conversation) mark(k *key) {
	m, class, mark := c.model, c.last.Class, &c.cooldowns[k.index]
	rule := c.Cooldown(class)
	marksInline := m.InlineKey && c.MarksInlineKey && !m.Protocol.NeedsNoKey && (class == release.Auth || isLock(class))
	if rule.Ms == 0 || m.NeverCools || k == m.keyless || len(m.Profiles) == 0 && !marksInline {
		return
	}
	if class == release.RateLimit {
		if rule.Doubles {
			rule.Ms = min(rule.Ms<<min(mark.rateLimits, mostDoublings), longestCooldownMs)
		}
		mark.rateLimits++
	}
	asks := class == release.RateLimit && m.Protocol.AsksAllowance && k.Mode == "oauth"
	isCooling := c.isCooling(k, nil)
	switch {
	case asks && c.block(k):
	case asks && (!isCooling || !mark.blocked || c.RechecksAllowance):
		c.cool(k, cooldown{ms: burstCooldownMs, only: m, class: class})
	case isCooling && (isLock(mark.class) || mark.blocked && !isLock(class)):
	case isCooling && !isLock(class): // it keeps its end, and may widen
		mark.class = class
		if rule.AllModels || mark.only != m {
			mark.only = nil
		}
	case rule.AllModels:
		c.cool(k, cooldown{ms: rule.Ms, class: class})
	default:
		c.cool(k, cooldown{ms: rule.Ms, only: m, class: class})
	}
}

// markSuccess clears a key's cooldown and counts, whichever model they were for.
func (c *conversation) markSuccess(k *key) {
	c.successes++
	c.cooldowns[k.index] = cooldown{lastSuccess: c.successes}
}

// cool starts a cooldown for a failure of the current model.
func (c *conversation) cool(k *key, mark cooldown) {
	before := &c.cooldowns[k.index]
	mark.rateLimits, mark.lastSuccess = before.rateLimits, before.lastSuccess
	*before = mark
	c.start(k.watch)
	if !c.stage.Logs() {
		return
	}
	scope := "for every model"
	if mark.only != nil {
		scope = "for this model"
	} else if mark.blocked {
		scope = "until its allowance is reset"
	}
	text := fmt.Sprintf("%s cools down for %s, %s", cmp.Or(k.ID.String(), "the key in the config"), human.Rough(mark.ms), scope)
	c.stage.Note(wire.Note{Kind: wire.Cooldown, Model: c.model.Target.Model.String(), Profile: k.ID.String(), LastsMs: mark.ms, Text: text})
}

// block asks ChatGPT about a login's allowance. If that is spent, it blocks the login until the reset, and returns true.
func (c *conversation) block(k *key) bool {
	resetMs := c.stage.AllowanceResetMs(&c.model.targets[k.place])
	if resetMs > 0 {
		c.cool(k, cooldown{ms: resetMs, class: release.RateLimit, blocked: true})
	}
	return resetMs > 0
}

// recheckAllowances lifts the blocks on the current model's logins that have allowance again (maybeReprobeWhamBlockedProfiles).
func (c *conversation) recheckAllowances() {
	for _, k := range c.model.keys {
		mark := &c.cooldowns[k.index]
		if !mark.blocked || !c.RechecksAllowance || !c.isCooling(k, nil) || c.isWithin(k.watch, allowanceIntervalMs) {
			continue
		}
		if !c.block(k) {
			mark.ms, mark.blocked = 0, false
		}
		mark.inherited = true
	}
}
