package lint

import (
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
)

var ruleZeroMaxDelay = Rule{
	Name:     "zero-max-delay",
	Severity: Warning,
	What:     "`maxDelayMs: 0`.",
	Why: "It means neither \"no wait\" nor \"no cap\": it is raised to `minDelayMs`. Only with `minDelayMs: " +
		"0` too does it remove the cap.",
	Example: "{ channels: { discord: { retry: { maxDelayMs: 0 } } } }",
	Repair:  "Write the cap that you want. The unsafe fix removes the key, which restores the default.",
	check: func(p *pass) {
		for _, b := range p.tuned {
			if b.written.MaxDelayMs != 0 {
				continue
			}
			message := "maxDelayMs 0 is raised to minDelayMs, so every backoff is " + human.Exact(int64(b.inForce.MaxDelayMs))
			if b.inForce.MaxDelayMs == 0 {
				message = "with both delays 0 there is no cap at all: maxDelayMs 0 does not stop a server's hint being waited for"
			}
			f := b.at(config.MaxDelayMs, message, "write the longest wait that you accept, or leave the key out")
			f.Fix = removal(b.Value.Member(config.MaxDelayMs), true)
			p.report(f)
		}
	},
}
