package lint

import "github.com/retrylint/retrylint/internal/openclaw/config"

var ruleNoWait = Rule{
	Name:     "no-wait",
	Severity: Warning,
	What:     "Attempts that follow one another with no wait at all. Not reported where the release's throttle spaces them out.",
	Why:      "A `minDelayMs` of 0 doubles to 0 for ever, so the whole budget is spent before a fault has had time to pass.",
	Example:  "{ channels: { discord: { retry: { minDelayMs: 0 } } } }",
	Repair:   "Set `minDelayMs` above 0. The unsafe fix removes the key, which restores the default.",
	check: func(p *pass) {
		for _, b := range p.tuned {
			if b.inForce.MinDelayMs > 0 {
				continue
			}
			if r := p.simulate(b.Channel, b.inForce, "ECONNREFUSED"); r.RequestCount > 1 && r.ElapsedMs == 0 {
				f := b.at(config.MinDelayMs, "minDelayMs 0 leaves no wait between attempts: doubling it stays 0",
					"set it above 0, or leave the key out")
				f.Fix = removal(b.Value.Member(config.MinDelayMs), true)
				p.report(f)
			}
		}
	},
}
