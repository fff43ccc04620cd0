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
	only  *Model        // nil if it holds for every model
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

func (t *Turn) addKeys(p *Provider, watches *clock.Watches) {
	profiles := p.Profiles
	if len(profiles) == 0 {
		profiles = []Profile{{}}
	}
	for place, profile := range profiles {
		k := &key{Profile: profile, place: place, index: t.keys}
		if len(p.Profiles) > 0 || p.InlineKey {
			k.watch = watches.New()
		}
		p.keys = append(p.keys, k)
		t.keys++
	}
	if len(p.Profiles) > 0 && (t.Several || t.FromChat && len(t.OverloadRerunsMs) > 0) {
		p.sinceProbe = watches.New()
	}
	p.index = t.providers
	t.providers++
}

func (m *Model) target(k *key) *wire.Target { return &m.targets[k.place] }

// isCooling reports whether a key is passed over for a model or, if that is nil, for any.
func (c *Conversation) isCooling(k *key, m *Model) bool {
	mark := &c.cooldowns[k.index]
	return mark.ms > 0 && (m == nil || mark.only == nil || mark.only == m) && clock.Before(c.stage.Clock(), k.watch, mark.ms)
}

// sorted lists a provider's keys: the preferred one, those that are not cooling down for m, and the rest by when that ends.
func (c *Conversation) sorted(p *Provider, m *Model, preferred *key) []*key {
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

func (c *Conversation) endsSooner(a, b *key) bool {
	return c.stage.Clock().LeadsByLess(b.watch, a.watch, c.cooldowns[b.index].ms-c.cooldowns[a.index].ms)
}

// keyOrder lists the keys to try for a model. Unless the release keeps those that are cooling down, they are there only if all are.
func (c *Conversation) keyOrder(m *Model, preferred *key) []*key {
	if c.KeepsCoolingProfiles {
		return c.sorted(m.Provider, nil, preferred)
	}
	order := c.sorted(m.Provider, m, preferred)
	for end := len(order); end > 0; end-- {
		if !c.isCooling(order[end-1], m) {
			return order[:end]
		}
	}
	return order
}

// nextUsable returns the first place in order, from there on, whose key may be used; or else its end.
func (t *turnRun) nextUsable(order []*key, from int) int {
	for from < len(order) && t.isCooling(order[from], t.model) {
		from++
	}
	return from
}

// succeed clears a key's cooldown and counts, whichever model they were for.
func (c *Conversation) succeed(k *key) {
	c.successes++
	c.cooldowns[k.index] = cooldown{lastSuccess: c.successes}
}

// isLock reports whether a class disables a key, which no later failure shortens.
func isLock(class release.Class) bool {
	return class == release.Billing || class == release.AuthPermanent
}

// mark starts the cooldown that the last failure calls for, if any.
func (t *turnRun) mark(k *key) {
	class, mark := t.last.Class, &t.cooldowns[k.index]
	rule := t.Cooldown(class)
	if rule.Ms == 0 || !t.takesMark(class) || k == t.model.Provider.keyless {
		return
	}
	if class == release.RateLimit {
		const mostDoublings = 20
		if rule.Doubles {
			rule.Ms = min(rule.Ms<<min(mark.rateLimits, mostDoublings), longestCooldownMs)
		}
		mark.rateLimits++
	}
	asks := class == release.RateLimit && t.model.Protocol.AsksAllowance && k.Mode == "oauth"
	isCooling := t.isCooling(k, nil)
	switch {
	case asks && t.block(k, t.model):
	case asks && (!isCooling || !mark.blocked || t.RechecksAllowance):
		t.cool(k, cooldown{ms: burstCooldownMs, only: t.model, class: class}, t.model)
	case isCooling && (isLock(mark.class) || mark.blocked && !isLock(class)):
	case isCooling && !isLock(class): // it keeps its end, and may widen
		if mark.class = class; rule.AllModels || mark.only != t.model {
			mark.only = nil
		}
	case rule.AllModels:
		t.cool(k, cooldown{ms: rule.Ms, class: class}, t.model)
	default:
		t.cool(k, cooldown{ms: rule.Ms, only: t.model, class: class}, t.model)
	}
}

func (t *turnRun) takesMark(class release.Class) bool {
	p := t.model.Provider
	marksInline := p.InlineKey && t.MarksInlineKey && !t.model.Protocol.NeedsNoKey
	return !p.NeverCools && (len(p.Profiles) > 0 || marksInline && (class == release.Auth || isLock(class)))
}

// cool starts a cooldown for a failure of m.
func (c *Conversation) cool(k *key, mark cooldown, m *Model) {
	before := c.cooldowns[k.index]
	mark.rateLimits, mark.lastSuccess = before.rateLimits, before.lastSuccess
	c.cooldowns[k.index] = mark
	c.stage.Clock().Reset(k.watch)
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
	c.stage.Note(wire.Note{Kind: wire.Cooldown, Model: m.Name.String(), Profile: k.ID.String(), LastsMs: mark.ms, Text: text})
}

// block asks ChatGPT about a login's allowance. If that is spent, it blocks the login until the reset, and returns true.
func (c *Conversation) block(k *key, m *Model) bool {
	resetMs := c.stage.AllowanceResetMs(m.target(k))
	if resetMs > 0 {
		c.cool(k, cooldown{ms: resetMs, class: release.RateLimit, blocked: true}, m)
	}
	return resetMs > 0
}

// recheckAllowances lifts the blocks on a model's logins that have allowance again (maybeReprobeWhamBlockedProfiles).
func (c *Conversation) recheckAllowances(m *Model) {
	for _, k := range m.Provider.keys {
		mark := &c.cooldowns[k.index]
		if !mark.blocked || !c.RechecksAllowance || !c.isCooling(k, nil) || clock.Before(c.stage.Clock(), k.watch, allowanceIntervalMs) {
			continue
		}
		if !c.block(k, m) {
			mark.ms, mark.blocked = 0, false
		}
		mark.inherited = true
	}
}

func (t *turnRun) noteSkipped() {
	if name := t.model.Name.String(); t.stage.Logs() {
		t.stage.Note(wire.Note{Kind: wire.Skipped, Model: name, Text: name + " is skipped: every key for it is cooling down"})
	}
}
