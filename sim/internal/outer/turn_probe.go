package outer

import (
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
)

// A probe asks a model although all of its keys are cooling down (resolveCooldownDecision).
const (
	// probeIntervalMs is the least time between two probes of a turn's first model.
	probeIntervalMs = 30_000
	// probeMarginMs is how soon before the end of a cooldown that model is probed, if there is a fallback.
	probeMarginMs = 120_000
)

// probe returns the place in order of the key to try although all are cooling down, or else -1.
func (c *conversation) probe(order []*key) int {
	m, isFirst := c.model, c.model == c.chain[0]
	// OpenClaw decides from the cooldowns that it read before this pass through the chain.
	c.ending = release.Unclassified
	if !slices.ContainsFunc(m.keys, func(k *key) bool { return !c.cooldowns[k.index].inherited }) {
		c.ending = c.coolingClass(m)
	}
	switch {
	case len(m.Profiles) == 0, c.ending == release.Auth, c.ending == release.AuthPermanent:
		return -1
	case !isFirst && (!isTransient(c.ending) || slices.Contains(c.probed, m.keyring)), isFirst && !c.isProbeDue():
		return -1
	case isFirst && m.sinceProbe != clock.Origin:
		c.start(m.sinceProbe)
	}
	c.noteTrial()
	if !c.isProbedFor(c.ending) {
		return -1 // OpenClaw logs a probe, and then makes no request
	}
	return slices.IndexFunc(order, func(k *key) bool { return c.ProbesAnyCooldown || isTransient(c.cooldowns[k.index].class) })
}

// isProbedFor reports whether a key that is cooling down for a class can be probed at all.
func (p *plan) isProbedFor(class release.Class) bool {
	return isTransient(class) || class == release.Billing && p.ProbesAnyCooldown
}

// probesAtOnce reports whether a turn's first model is probed however long its cooldown has to run.
func (c *conversation) probesAtOnce(m *Candidate, class release.Class, models int) bool {
	return models == 1 || class == release.RateLimit && !slices.ContainsFunc(m.keys, func(k *key) bool { return c.cooldowns[k.index].blocked })
}

func (c *conversation) isProbeDue() bool {
	m, endsSoon := c.model, func(k *key) bool { return !c.isWithin(k.watch, c.cooldowns[k.index].ms-probeMarginMs) }
	return !c.isWithin(m.sinceProbe, probeIntervalMs) && (c.probesAtOnce(m, c.ending, len(c.chain)) || slices.ContainsFunc(m.keys, endsSoon))
}

// spendProbe notes that a probe has failed. One that met a fault of the request or the key does not count.
func (c *conversation) spendProbe(probing bool) {
	if probing && !slices.Contains([]release.Class{release.ModelNotFound, release.Format, release.Auth, release.AuthPermanent}, c.ending) {
		c.probed = append(c.probed, c.model.keyring)
	}
}

// isTransient reports whether a cooldown is for a fault that may be over by now.
func isTransient(class release.Class) bool {
	return class == release.RateLimit || class == release.Overloaded || class == release.Timeout
}

var gravestFirst = []release.Class{
	release.AuthPermanent, release.Auth, release.Billing, release.ModelNotFound, release.Overloaded, release.Timeout, release.RateLimit,
}

// coolingClass returns why a model's keys are cooling down: the commonest class, or of those the gravest.
func (c *conversation) coolingClass(m *Candidate) (commonest release.Class) {
	most := 0
	for _, class := range gravestFirst {
		count := 0
		for _, k := range m.keys {
			if c.cooldowns[k.index].class == class {
				count++
			}
		}
		if count > most {
			commonest, most = class, count
		}
	}
	return commonest
}
