package lint

import (
	"fmt"
	"math"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
)

var ruleSlowSend = Rule{
	Name:     "slow-send",
	Severity: Warning,
	What:     "Settings under which one send can back off for two minutes or more in all, before jitter and hints.",
	Why:      "Whatever is waiting on that send waits too, and on some channels each repeat risks a duplicate.",
	Example:  "{ channels: { discord: { retry: { attempts: 30, minDelayMs: 1000, maxDelayMs: 10000 } } } }",
	Repair:   "Allow fewer attempts or shorter delays. `retrylint tune` finds the mildest policy for an outage.",
	check: func(p *pass) {
		for _, b := range p.tuned {
			if isPlainlyQuick(b.inForce) {
				continue
			}
			totalMs, duplicates := p.totalBackoff(b)
			if totalMs < slowMs {
				continue
			}
			total := human.Rough(int64(min(totalMs, math.MaxInt64/2)))
			if totalMs < 1e6 {
				total = human.Number(math.Round(totalMs/1000)) + " s"
			}
			message := fmt.Sprintf("%d attempts can hold one send for about %s of backoff, before jitter", b.inForce.Attempts, total)
			if totalMs >= 365*24*3600*1000 {
				message = fmt.Sprintf("%d attempts can hold one send for more than a year", b.inForce.Attempts)
			}
			if duplicates {
				message += ", and can post a message more than once"
			}
			p.report(b.at(config.Attempts, message, "allow fewer attempts or shorter delays: "+
				"`retrylint tune --survive 503@20s` finds enough for an outage"))
		}
	},
}

const slowMs = 120_000

// isPlainlyQuick spares most configs a simulation. No release's layers add a
// minute to so few waits.
func isPlainlyQuick(policy retry.Policy) bool {
	const fewAttempts = 12
	totalMs := 0.0
	for attempt := 1; attempt < min(policy.Attempts, fewAttempts); attempt++ {
		totalMs += policy.Delay(attempt, retry.Hint{}, noJitter)
	}
	return policy.Attempts <= fewAttempts && totalMs < slowMs/2
}

// totalBackoff plays a fault that never ends. The doubling reaches any cap
// within 60 attempts, so later ones are counted and not played.
func (p *pass) totalBackoff(b tunedBlock) (ms float64, duplicates bool) {
	const played = 60
	policy := b.inForce
	policy.Attempts = min(policy.Attempts, played)
	for _, script := range []string{"503x1000", "ECONNREFUSEDx1000", "429x1000"} {
		r := p.simulate(b.Channel, policy, script)
		if r.AttemptsUsed < policy.Attempts {
			continue // the target does not retry this fault
		}
		ms = float64(r.ElapsedMs)
		if b.inForce.Attempts > played {
			policy.Attempts--
			lastWait := r.ElapsedMs - p.simulate(b.Channel, policy, script).ElapsedMs
			ms += float64(b.inForce.Attempts-played) * float64(lastWait)
		}
		return ms, r.MayDuplicate
	}
	return 0, false
}
