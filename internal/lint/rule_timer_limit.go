package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
)

var ruleTimerLimit = Rule{
	Name:     "timer-limit",
	Severity: Warning,
	What:     "A delay longer than Node's timers can hold, about 25 days.",
	Why:      "Newer releases cut it to their limit. On older ones a wait that long lasts 1 ms.",
	Example:  "{ channels: { telegram: { retry: { maxDelayMs: 3000000000 } } } }",
	Repair:   "Check the unit: delays are in milliseconds.",
	check: func(p *pass) {
		for _, b := range p.tuned {
			for _, key := range []string{config.MinDelayMs, config.MaxDelayMs} {
				written, inForce := config.Setting(b.written, key), config.Setting(b.inForce, key)
				effect := "it is cut to " + human.Number(inForce)
				if written > js.MaxTimerMs && inForce >= written {
					effect = "on " + p.target.Name() + " a wait that long ends at once"
				} else if inForce >= written {
					continue
				}
				p.report(b.at(key, fmt.Sprintf("%s is %s, past the timer limit: %s", key, human.Rough(int64(written)), effect),
					"delays are in milliseconds: 30 seconds is 30000"))
			}
		}
	},
}
