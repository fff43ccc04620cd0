package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
)

var ruleHintCutShort = Rule{
	Name:      "hint-cut-short",
	Severity:  Warning,
	What:      "A `maxDelayMs` below the default, on a real release where it shortens the server's `retry_after` for a message.",
	Why:       "The retry then comes while the rate limit still holds, and spends an attempt for nothing.",
	Example:   "{ channels: { telegram: { retry: { maxDelayMs: 5000 } } } }",
	ExampleOn: "2026.5.2",
	Repair:    "Raise `maxDelayMs`. The unsafe fix removes the key, which restores the default.",
	check: func(p *pass) {
		if p.target.IsDocumented() {
			return // most releases do better than the documentation, so the warning would be false
		}
		for _, b := range p.tuned {
			usual := b.Channel.DefaultPolicy().MaxDelayMs
			// Other rules speak for a maximum of 0 or below the minimum.
			if b.written.MaxDelayMs >= usual || b.written.MaxDelayMs == 0 || b.written.MaxDelayMs < b.written.MinDelayMs {
				continue
			}
			r := p.simulate(b.Channel, b.inForce, "429:retry_after="+human.Number(usual/1000))
			if r.EarlyRetry {
				f := b.at(config.MaxDelayMs, fmt.Sprintf("on %s a retry_after above %s is cut short, so the retry comes too early",
					p.target.Name(), human.Exact(r.ElapsedMs)), "raise maxDelayMs to the default, "+human.Number(usual)+", or above")
				f.Fix = removal(b.Value.Member(config.MaxDelayMs), true)
				p.report(f)
			}
		}
	},
}
