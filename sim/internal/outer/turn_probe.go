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
func (t *turnRun) probe(order []*key) int {
	p := t.model.Provider
	// OpenClaw decides from the cooldowns that it read before this pass through the chain.
	t.ending = release.Unclassified
	if !slices.ContainsFunc(p.keys, func(k *key) bool { return !t.cooldowns[k.index].inherited }) {
		t.ending = t.coolingClass(p)
	}
	isFirst := t.model == t.chain[0]
	switch {
	case len(p.Profiles) == 0, t.ending == release.Auth, t.ending == release.AuthPermanent:
		return -1
	case !isFirst && (!isTransient(t.ending) || slices.Contains(t.probed, p)), isFirst && !t.isProbeDue():
		return -1
	case isFirst && p.sinceProbe != clock.Origin:
		t.wasProbed |= 1 << p.index
		t.stage.Clock().Reset(p.sinceProbe)
	}
	if t.noteTrial(); !t.isProbedFor(t.ending) {
		return -1 // OpenClaw logs a probe, and then makes no request
	}
	return slices.IndexFunc(order, func(k *key) bool { return t.ProbesAnyCooldown || isTransient(t.cooldowns[k.index].class) })
}

// isProbedFor reports whether a key that is cooling down for a class can be probed at all.
func (t *Turn) isProbedFor(class release.Class) bool {
	return isTransient(class) || class == release.Billing && t.ProbesAnyCooldown
}

// probesAtOnce reports whether a turn's first model is probed however long its cooldown has to run.
func (c *Conversation) probesAtOnce(p *Provider, class release.Class, models int) bool {
	return models == 1 || class == release.RateLimit && !slices.ContainsFunc(p.keys, func(k *key) bool { return c.cooldowns[k.index].blocked })
}

func (t *turnRun) isProbeDue() bool {
	p, c := t.model.Provider, t.stage.Clock()
	if t.wasProbed&(1<<p.index) != 0 && clock.Before(c, p.sinceProbe, probeIntervalMs) {
		return false
	}
	return t.probesAtOnce(p, t.ending, len(t.chain)) ||
		slices.ContainsFunc(p.keys, func(k *key) bool { return !clock.Before(c, k.watch, t.cooldowns[k.index].ms-probeMarginMs) })
}

// spendProbe notes that a probe has failed. One that met a fault of the request or the key does not count.
func (t *turnRun) spendProbe(probing bool) {
	if probing && !slices.Contains([]release.Class{release.ModelNotFound, release.Format, release.Auth, release.AuthPermanent}, t.ending) {
		t.probed = append(t.probed, t.model.Provider)
	}
}

// isTransient reports whether a cooldown is for a fault that may be over by now.
func isTransient(class release.Class) bool {
	return class == release.RateLimit || class == release.Overloaded || class == release.Timeout
}

var gravestFirst = []release.Class{
	release.AuthPermanent, release.Auth, release.Billing, release.ModelNotFound, release.Overloaded, release.Timeout, release.RateLimit,
}

// coolingClass returns why a provider's keys are cooling down: the commonest class, or of those the gravest.
func (c *Conversation) coolingClass(p *Provider) (commonest release.Class) {
	most := 0
	for _, class := range gravestFirst {
		count := 0
		for _, k := range p.keys {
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
