package whatif

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

// mostAttempts bounds the search. A policy that needs more is no remedy.
const mostAttempts = 500

// amongBlocks returns the case under the nearest retry block that meets the goal, or says why none does.
func (q *Search) amongBlocks(k *Case) (found *Case, whyNot string) {
	var longestMs int64
	for _, s := range q.on(k.Simulator) {
		outageMs, whyNot := k.obstacle(s, q.Goal)
		if whyNot != "" {
			return nil, whyNot
		}
		longestMs = max(longestMs, outageMs)
	}
	if best, ok := k.nearestPolicy(q, longestMs); ok {
		if found, err := k.With(k.blockValues(best)); err == nil {
			return found, ""
		}
	}
	return nil, fmt.Sprintf("no policy was found, of up to %d attempts, that always delivers%s", mostAttempts, q.Limits())
}

// blockValues returns the values in which p differs from the case's block.
func (k *Case) blockValues(p retry.Policy) (values settings.Values) {
	for _, s := range settings.Block {
		if value := human.Number(config.Setting(p, s.Name())); value != k.Value(s) {
			values = values.With(s, value)
		}
	}
	return values
}

// obstacle returns how long a script's outages last, or why no block can get through it. It plays it under a very patient policy.
func (k *Case) obstacle(s *sim.Simulator, goal Goal) (outageMs int64, whyNot string) {
	patient := retry.Policy{Attempts: mostAttempts, MinDelayMs: 1000, MaxDelayMs: retry.DelayLimitMs}
	t, err := s.WithPolicy(patient).Run(sim.Pin(0))
	if err != nil {
		return 0, "the script needs too many requests"
	}
	if last := t.Requests[len(t.Requests)-1]; t.Outcome != sim.Delivered && t.AttemptsUsed < mostAttempts {
		failed := t.Requests[lastFailure(t.Requests)]
		futile := "no setting helps"
		if k.Heeds(settings.TelegramTimeout) && failed.StallMs > 0 {
			futile = "no retry block helps"
		}
		return 0, fmt.Sprintf("under %s, %s is never retried on a %s, so %s (%s)",
			k.Target().Name(), safetext.Escape(failed.Answer), requestNoun(last.Operation), futile, failed.Reason)
	}
	for _, o := range t.Outages {
		if first := slices.IndexFunc(t.Requests, func(r sim.Request) bool { return r.Answer == o.Answer }); first < 0 || !t.Requests[first].OK {
			outageMs += o.EndMs - o.StartMs
		}
	}
	if goal.WithinMs > 0 && outageMs > goal.WithinMs {
		return 0, fmt.Sprintf("the outage alone lasts %s, which is longer than the %s allowed", human.Exact(outageMs), human.Exact(goal.WithinMs))
	}
	return outageMs, ""
}

// nearestPolicy returns the policy nearest to the case's that meets the goal. For each step of a ladder of delays,
// the lowest draw shows how many attempts it needs; the candidates are then proved by their bounds, nearest first.
func (k *Case) nearestPolicy(q *Search, outageMs int64) (found retry.Policy, ok bool) {
	current, scripts := k.Simulator.Policy(), q.on(k.Simulator)
	under := func(p retry.Policy) []*sim.Simulator {
		tuned := make([]*sim.Simulator, len(scripts))
		for i, s := range scripts {
			tuned[i] = s.WithPolicy(p)
		}
		return tuned
	}
	ladder := nearestFirst(delayLadder(current, float64(outageMs), q.Goal), func(p retry.Policy) float64 { return distance(current, p) })
	best := math.Inf(1)
	for _, p := range ladder {
		if distance(current, p) >= best || q.isSpent() {
			break
		}
		p.Attempts = min(mostAttempts, cmp.Or(q.MaxRequests, mostAttempts))
		needed, mayDo := q.attemptsNeeded(under(p))
		p.Attempts = max(current.Attempts, needed)
		if !mayDo {
			continue
		}
		// Between the extreme draws lie runs that need one attempt more.
		for range 2 {
			if distance(current, p) < best && q.isMet(under(p)) {
				best, found, ok = distance(current, p), p, true
			}
			p.Attempts++
		}
	}
	return found, ok
}

// attemptsNeeded returns the attempts that the lowest draw takes. It is not ok if that run misses the goal.
func (q *Search) attemptsNeeded(scripts []*sim.Simulator) (attempts int, ok bool) {
	for _, s := range scripts {
		r := quickest(s)
		q.Budget -= r.RequestCount
		if !q.metByRun(r) {
			return 0, false
		}
		attempts = max(attempts, r.AttemptsUsed)
	}
	return attempts, true
}

func requestNoun(operation string) string {
	if operation == channel.Media {
		return "media upload"
	}
	return operation
}

func lastFailure(requests []sim.Request) int {
	last := len(requests) - 1
	for last > 0 && requests[last].OK {
		last--
	}
	return last
}

// delayLadder returns round settings around current, and those that divide the outage evenly.
func delayLadder(current retry.Policy, outageMs float64, goal Goal) []retry.Policy {
	delays := append(settings.RoundDelays(max(100_000, outageMs)), current.MinDelayMs, current.MaxDelayMs)
	for _, waits := range []int{1, 2, 3, 4, current.Attempts - 1, goal.MaxRequests - 1} {
		if waits > 0 && outageMs > 0 {
			delays = append(delays, math.Ceil(outageMs/float64(waits)))
		}
	}
	delays = slices.DeleteFunc(delays, func(ms float64) bool { return ms == 0 || ms > retry.DelayLimitMs })
	slices.Sort(delays)
	delays = slices.Compact(delays)

	var ladder []retry.Policy
	for _, jitter := range slices.Compact([]float64{current.Jitter, min(current.Jitter, 0.1), 0}) {
		for i, low := range delays {
			for _, high := range delays[i:] {
				ladder = append(ladder, retry.Policy{Attempts: current.Attempts, MinDelayMs: low, MaxDelayMs: high, Jitter: jitter})
			}
		}
	}
	return ladder
}

// distance counts each setting that changes, and then by what factor. Lowering
// the cap or the jitter costs extra, as either takes away a protection.
func distance(from, to retry.Policy) (d float64) {
	for _, key := range config.Keys {
		a, b := config.Setting(from, key), config.Setting(to, key)
		switch {
		case a == b:
		case key == config.Jitter:
			d += 2 + math.Abs(a-b)
		default:
			d += stepCost(a, b)
			if key == config.MaxDelayMs && b < a {
				d += 0.5
			}
		}
	}
	return d
}
