package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/config"
)

var ruleSingleAttempt = Rule{
	Name:     "single-attempt",
	Severity: Warning,
	What:     "`attempts: 1`.",
	Why: "The first try counts, so this asks for no retry, and the delays have nothing to act on. It does not rule out duplicates either: " +
		"real releases repeat some requests outside the attempt loop.",
	Example: "{ channels: { discord: { retry: { attempts: 1, minDelayMs: 1000 } } } }",
	Repair:  "Write `attempts: 2` for one retry. If none is meant, switch the rule off on that line.",
	check: func(p *pass) {
		for _, b := range p.tuned {
			if b.inForce.Attempts != 1 {
				continue
			}
			message := "attempts counts the first try, so 1 asks for no retry"
			if b.Entry(config.MinDelayMs) != nil || b.Entry(config.MaxDelayMs) != nil {
				message += ", and the block's delays have nothing to act on"
			}
			help := "write attempts: 2 for one retry"
			for _, fault := range []string{"429", "socket-closed"} {
				if r := p.simulate(b.Channel, b.inForce, fault+"x100"); r.RequestCount > 1 {
					help += fmt.Sprintf("; even with 1, %s sends a message up to %d times after %s", p.target.Name(), r.RequestCount, fault)
				}
			}
			p.report(b.at(config.Attempts, message, help))
		}
	},
}
