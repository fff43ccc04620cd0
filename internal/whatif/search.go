package whatif

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// Goal is what settings must achieve, besides delivering, whatever the random waits. Zero means no limit.
type Goal struct {
	WithinMs    int64 `json:"within_ms,omitempty"`
	MaxRequests int   `json:"max_requests,omitempty"`
	// FallbackWithinMs is how soon a turn must ask a fallback, unless it has its answer by then.
	FallbackWithinMs int64 `json:"fallback_within_ms,omitempty"`
}

// PromptFallback is the goal for a turn that is answered, but by a fallback that comes late.
var PromptFallback = Goal{FallbackWithinMs: 10_000}

// Limits words the goal's limits, with a leading space if there are any.
func (g Goal) Limits() string {
	var limits strings.Builder
	if g.WithinMs > 0 {
		limits.WriteString(" within " + human.Exact(g.WithinMs))
	}
	if g.MaxRequests > 0 {
		limits.WriteString(" in at most " + human.Count(g.MaxRequests, "request"))
	}
	if g.FallbackWithinMs > 0 {
		limits.WriteString(" with a fallback asked within " + human.Exact(g.FallbackWithinMs))
	}
	return limits.String()
}

func (g Goal) allows(elapsedMs int64, requests int, fellBack bool, fallbackMs int64) bool {
	within := func(limitMs, ms int64) bool { return limitMs == 0 || ms <= limitMs }
	return within(g.WithinMs, elapsedMs) && (g.MaxRequests == 0 || requests <= g.MaxRequests) &&
		(within(g.FallbackWithinMs, elapsedMs) || fellBack && within(g.FallbackWithinMs, fallbackMs))
}

func (g Goal) metByRun(r sim.Result) bool {
	return r.Outcome == sim.Delivered && g.allows(r.ElapsedMs, r.RequestCount, r.FellBack, r.FallbackMs)
}

func (g Goal) metBy(b sim.Bounds) bool {
	return !b.Sampled && alwaysDelivers(b) && g.allows(b.LatestMs, b.MaxRequests, b.AlwaysFallsBack, b.LatestFallbackMs)
}

// FullBudget keeps a search under a second.
const FullBudget = 1_500_000

// Search is one search for what would help: a goal, the scripts that must each meet it, and the work that is left.
type Search struct {
	Goal
	Scripts []string
	// Budget counts simulated requests.
	Budget int
	// unproved says that some settings met the goal on every seed that was tried, with too many ways to go for a proof.
	unproved bool
}

// Search returns the writable settings nearest to those in force that are proved to meet a goal, or says why there are none.
// The remedy has no changes if the goal is met already.
func (k *Case) Search(q Search) (found *Remedy, whyNot string) {
	if runtime := k.Runtime(); runtime.IsCertain() {
		return nil, "the model runs in " + runtime.Name + ", which retries by itself"
	}
	levers := slices.DeleteFunc(q.leversOf(k), func(l lever) bool { return !l.IsWritable() })
	// Most searches end sooner without the levers that do nothing alone. Some of those do act once another has moved.
	acting := slices.DeleteFunc(slices.Clone(levers), func(l lever) bool { return !q.isMovedBy(k, l) })
	tuned, whyNot := q.among(k, acting)
	if tuned == nil && len(acting) < len(levers) {
		tuned, whyNot = q.among(k, levers)
	}
	if tuned != nil {
		return &Remedy{Case: tuned, from: k}, ""
	}
	var names []string
	for _, l := range levers {
		names = append(names, l.Name())
	}
	switch {
	case q.unproved:
		whyNot = "some settings met the goal on every seed that was tried, but there are too many ways for the run to go to prove it"
	case whyNot != "":
	case k.Channel().IsChat():
		whyNot = k.Target().Name() + " has no retry setting for " + k.Channel().Title() + ": its timings are built in"
	case k.Chain() == nil:
		whyNot = "model calls have no retry block, and the SDK's retries cannot be set"
	case q.FallbackWithinMs > 0 && len(k.Fallbacks()) == 0:
		whyNot = "the turn has no fallback model"
	case len(levers) == 0:
		whyNot = k.Target().Name() + " has no setting for a turn's retries"
	default:
		whyNot = fmt.Sprintf("no value of %s was found that always delivers%s", human.Either(names), q.Limits())
	}
	return nil, whyNot
}

// SearchByHand is [Case.Search] among the changes that only the user can make, such as another fallback.
// If none does it alone, it tries each with another number of retries. It returns nil if it finds none.
func (k *Case) SearchByHand(q Search) *Remedy {
	if k.Runtime().IsCertain() {
		return nil
	}
	levers := q.leversOf(k)
	for _, retries := range []bool{false, true} {
		along := slices.DeleteFunc(slices.Clone(levers), func(l lever) bool { return !retries || l.Setting != settings.MaxRetries })
		for _, l := range levers {
			for _, value := range l.tries {
				if l.IsWritable() || retries && len(along) == 0 {
					break
				}
				if variant, err := k.With(settings.Of(l.Setting, value)); err == nil {
					if tuned, _ := q.among(variant, along); tuned != nil {
						return &Remedy{Case: tuned, from: k}
					}
				}
			}
		}
	}
	return nil
}

// leversOf leaves out the deadlines, unless an answer to one of the scripts takes time.
func (q *Search) leversOf(k *Case) []lever {
	stalls := slices.ContainsFunc(q.on(k.Simulator), func(s *sim.Simulator) bool {
		t, err := s.Run(sim.Pin(0))
		return err == nil && slices.ContainsFunc(t.Requests, func(r sim.Request) bool { return r.StallMs > 0 })
	})
	return slices.DeleteFunc(k.levers(), func(l lever) bool { return !stalls && isDeadline(l.Setting) })
}

// isMovedBy reports whether a lever, at either end, changes how one of the scripts goes.
func (q *Search) isMovedBy(k *Case, l lever) bool {
	return slices.ContainsFunc(l.ends(), func(value string) bool {
		variant, err := k.With(settings.Of(l.Setting, value))
		return err == nil && !slices.EqualFunc(q.on(k.Simulator), q.on(variant.Simulator), func(a, b *sim.Simulator) bool {
			return SameEnd(quickest(a), quickest(b))
		})
	})
}

// among tries every combination of the levers' values, nearest first, and with each the best retry block.
// whyNot is set if there is a block to search.
func (q *Search) among(k *Case, levers []lever) (found *Case, whyNot string) {
	if q.isMet(q.on(k.Simulator)) {
		return k, ""
	}
	for i, c := range k.combinations(levers) {
		if q.isSpent() {
			break
		}
		const costOfVariant = 50 // about as long as that many requests take
		q.Budget -= costOfVariant
		variant, err := k.With(c.values(levers))
		switch {
		case err != nil:
		case i > 0 && q.isMet(q.on(variant.Simulator)):
			return variant, ""
		case k.IsTunable():
			found, reason := q.amongBlocks(variant)
			if found != nil {
				return found, ""
			}
			if i < 2 || whyNot == "" { // a preview's reason gives way to that of the send behind it
				whyNot = reason
			}
		}
	}
	return nil, whyNot
}

// combination holds a value for each lever, or "" to leave it, and how far that is from the settings in force.
type combination struct {
	tries    []string
	distance float64
}

func (c combination) values(levers []lever) (values settings.Values) {
	for i, value := range c.tries {
		values = values.With(levers[i].Setting, value)
	}
	return values
}

// combinations starts with the one that changes nothing.
func (k *Case) combinations(levers []lever) []combination {
	all := []combination{{tries: make([]string, len(levers))}}
	for i, l := range levers {
		current := magnitude(k.Current(l.Setting))
		for _, c := range all {
			for place, value := range l.tries {
				cost := float64(1 + place)
				if !math.IsInf(current+magnitude(value), 1) {
					cost = stepCost(current, magnitude(value))
				}
				if l.Setting == settings.MaxRetryDelay { // it bears only on rate limits, so it goes before the retries of every fault
					cost /= 4
				}
				wider := combination{slices.Clone(c.tries), c.distance + cost}
				wider.tries[i] = value
				all = append(all, wider)
			}
		}
	}
	return nearestFirst(all, func(c combination) float64 { return c.distance })
}

// stepCost counts that a setting changes, and then by what factor.
func stepCost(from, to float64) float64 {
	// Rounded, as the last bit of a logarithm can differ between processors.
	return 0.5 + math.Round(math.Abs(math.Log((from+1)/(to+1)))*1e6)/1e6
}

// nearestFirst sorts candidates, and works out each one's distance only once.
func nearestFirst[T any](candidates []T, distance func(T) float64) []T {
	type ranked struct {
		candidate T
		distance  float64
	}
	order := make([]ranked, len(candidates))
	for i, c := range candidates {
		order[i] = ranked{c, distance(c)}
	}
	slices.SortStableFunc(order, func(a, b ranked) int { return cmp.Compare(a.distance, b.distance) })
	for i, r := range order {
		candidates[i] = r.candidate
	}
	return candidates
}

func (q *Search) isSpent() bool { return q.Budget < 0 }

// on gives a simulator each of the scripts. It returns nil if one of them cannot be played there.
func (q *Search) on(s *sim.Simulator) (scripted []*sim.Simulator) {
	for _, script := range q.Scripts {
		one, err := s.WithScript(script)
		if err != nil {
			return nil
		}
		scripted = append(scripted, one)
	}
	return scripted
}

// isMet proves the goal on each script, once the extreme draws, which cost less, have met it.
func (q *Search) isMet(scripted []*sim.Simulator) bool {
	for _, s := range scripted {
		for _, draw := range []float64{1, 0} {
			r := play(s, draw)
			q.Budget -= r.RequestCount
			if !q.metByRun(r) {
				return false
			}
		}
	}
	for _, s := range scripted {
		b := bounds(s)
		q.Budget -= 4 * b.MaxRequests * (1 + b.MaxRequests - b.MinRequests)
		if b.Sampled {
			q.Budget -= 5 * sim.MaxRequests
			asIfProved := b
			asIfProved.Sampled = false
			q.unproved = q.unproved || q.metBy(asIfProved)
		}
		if !q.metBy(b) {
			return false
		}
	}
	return len(scripted) > 0
}

// IsCutByDeadline reports whether the case fails after a stall that a higher timeoutSeconds would lengthen.
// No script can prove that this helps, as a scripted timeout never answers, while a real one may only be slow.
func (k *Case) IsCutByDeadline() bool {
	deadline := settings.TelegramTimeout
	patient, err := k.With(settings.Of(deadline, slices.MaxFunc(deadline.Tries, byMagnitude)))
	before := quickest(k.Simulator)
	return err == nil && k.Heeds(deadline) && before.Outcome != sim.Delivered && lastStallMs(quickest(patient.Simulator)) > lastStallMs(before)
}
