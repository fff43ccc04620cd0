package lint

import (
	"fmt"
	"math"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
)

// These rules are about a valid retry block whose values do not do what was meant.

func checkSingleAttempt(p *pass, b tunedBlock) {
	if b.inForce.Attempts != 1 {
		return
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

func checkMinAboveMax(p *pass, b tunedBlock) {
	if b.written.MinDelayMs <= b.written.MaxDelayMs || b.written.MaxDelayMs == 0 {
		return
	}
	low, high := b.Entry(config.MinDelayMs), b.Entry(config.MaxDelayMs)
	key, lowName, highName := config.MinDelayMs, config.MinDelayMs, config.MaxDelayMs
	if low == nil {
		key, lowName = config.MaxDelayMs, "the default "+lowName
	} else if high == nil {
		highName = "the default " + highName
	}
	f := b.at(key, fmt.Sprintf("%s (%s) is above %s (%s), so the maximum is raised and every backoff is %s",
		lowName, human.Number(b.written.MinDelayMs), highName, human.Number(b.written.MaxDelayMs), human.Exact(int64(b.inForce.MaxDelayMs))),
		"set both, with minDelayMs the lower")
	if low != nil && high != nil {
		f.Fix = fix("swaps them", true, edit.Replace(low.Span, high.Text()), edit.Replace(high.Span, low.Text()))
	}
	p.report(f)
}

func checkZeroMaxDelay(p *pass, b tunedBlock) {
	if b.written.MaxDelayMs != 0 {
		return
	}
	message := "maxDelayMs 0 is raised to minDelayMs, so every backoff is " + human.Exact(int64(b.inForce.MaxDelayMs))
	if b.inForce.MaxDelayMs == 0 {
		message = "with both delays 0 there is no cap at all: maxDelayMs 0 does not stop a server's hint being waited for"
	}
	f := b.at(config.MaxDelayMs, message, "write the longest wait that you accept, or leave the key out")
	p.report(f.with(removal(b.Value.Member(config.MaxDelayMs), true)))
}

func checkNoWait(p *pass, b tunedBlock) {
	if b.inForce.MinDelayMs > 0 {
		return
	}
	if r := p.simulate(b.Channel, b.inForce, "ECONNREFUSED"); r.RequestCount > 1 && r.ElapsedMs == 0 {
		f := b.at(config.MinDelayMs, "minDelayMs 0 leaves no wait between attempts: doubling it stays 0",
			"set it above 0, or leave the key out")
		p.report(f.with(removal(b.Value.Member(config.MinDelayMs), true)))
	}
}

func checkDelayInSeconds(p *pass, b tunedBlock) {
	const implausibleMs = 100
	if low, high := b.written.MinDelayMs, b.written.MaxDelayMs; low > 0 && low <= high && high < implausibleMs {
		p.report(b.at(config.MaxDelayMs, fmt.Sprintf("no backoff is longer than %s: were seconds meant?", human.Exact(int64(high))),
			fmt.Sprintf("delays are in milliseconds: write %s and %s", human.Number(low*1000), human.Number(high*1000))))
	}
}

func checkTimerLimit(p *pass, b tunedBlock) {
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

func checkHintCutShort(p *pass, b tunedBlock) {
	usual := b.Channel.DefaultPolicy().MaxDelayMs
	// Most releases do better than the documentation, and other rules speak for a maximum of 0 or below the minimum.
	if high := b.written.MaxDelayMs; p.target.IsDocumented() || high >= usual || high == 0 || high < b.written.MinDelayMs {
		return
	}
	r := p.simulate(b.Channel, b.inForce, "429:retry_after="+human.Number(usual/1000))
	if r.EarlyRetry {
		f := b.at(config.MaxDelayMs, fmt.Sprintf("on %s a retry_after above %s is cut short, so the retry comes too early",
			p.target.Name(), human.Exact(r.ElapsedMs)), "raise maxDelayMs to the default, "+human.Number(usual)+", or above")
		p.report(f.with(removal(b.Value.Member(config.MaxDelayMs), true)))
	}
}

func checkSlowSend(p *pass, b tunedBlock) {
	if isPlainlyQuick(b.inForce) {
		return
	}
	totalMs, duplicates := p.totalBackoff(b)
	if totalMs < slowMs {
		return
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
