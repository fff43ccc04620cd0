package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
)

var ruleDelayInSeconds = Rule{
	Name:     "delay-in-seconds",
	Severity: Warning,
	What:     "Delays so short that seconds were probably meant: a `maxDelayMs` under 100, with a `minDelayMs` no higher.",
	Why:      "All the attempts are over before a fault has had time to pass.",
	Example:  "{ channels: { discord: { retry: { minDelayMs: 2, maxDelayMs: 30 } } } }",
	Repair:   "Multiply both by 1000.",
	check: func(p *pass) {
		const implausibleMs = 100
		for _, b := range p.tuned {
			if low, high := b.written.MinDelayMs, b.written.MaxDelayMs; low > 0 && low <= high && high < implausibleMs {
				p.report(b.at(config.MaxDelayMs, fmt.Sprintf("no backoff is longer than %s: were seconds meant?", human.Exact(int64(high))),
					fmt.Sprintf("delays are in milliseconds: write %s and %s", human.Number(low*1000), human.Number(high*1000))))
			}
		}
	},
}
