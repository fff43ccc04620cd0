package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// claim is one thing that a test expects.
type claim struct {
	text   string
	broken func(sim.Result) bool
}

func (t Test) claims() (claims []claim) {
	add := func(stated bool, text string, broken func(sim.Result) bool) {
		if stated {
			claims = append(claims, claim{text, broken})
		}
	}
	add(t.outcome != "", "outcome "+string(t.outcome), func(r sim.Result) bool { return r.Outcome != t.outcome })
	add(t.seen != "", "seen "+string(t.seen), func(r sim.Result) bool { return r.Seen != t.seen })
	if t.withinMs != nil {
		add(true, "an end within "+human.Exact(*t.withinMs), func(r sim.Result) bool { return r.ElapsedMs > *t.withinMs })
	}
	add(t.maxRequests > 0, "at most "+human.Count(t.maxRequests, "request"), func(r sim.Result) bool { return r.RequestCount > t.maxRequests })
	isFromOther := func(r sim.Result) bool { return r.AnsweredBy == "" || r.AnsweredBy != t.Case.ShownModel(t.answeredBy) }
	add(t.answeredBy != "", "an answer from "+safetext.Model(t.answeredBy), isFromOther)
	add(t.noDuplicates, "no duplicates", func(r sim.Result) bool { return r.MayDuplicate })
	add(t.noEarlyRetry, "no early retry", func(r sim.Result) bool { return r.EarlyRetry })
	return claims
}

// Verdict is how a test came out.
type Verdict struct {
	whatif.Subject
	Name      string        `json:"name"`
	Account   safetext.Name `json:"account,omitzero"`
	Place     string        `json:"place"`
	Operation string        `json:"operation"`
	// Passed is false too if the bounds are only sampled, as nothing is then proved.
	Passed bool       `json:"passed"`
	Bounds sim.Bounds `json:"bounds"`
	// Broken lists the expectations that do not hold.
	Broken []string `json:"broken,omitempty"`
	// Timeline is a run that breaks one, if such a run was found.
	Timeline *sim.Timeline `json:"timeline,omitempty"`
	// Then is set if only a message or a turn was judged, and the whole reply or run can end otherwise.
	Then *Whole `json:"then,omitempty"`
}

// Whole is how a whole reply or run can end.
type Whole struct {
	Operation string     `json:"operation"`
	Bounds    sim.Bounds `json:"bounds"`
}

// Check holds each expectation to the worst that jitter allows, and to seeds.
func (t Test) Check() (Verdict, error) {
	b, err := t.Case.Simulator.Bounds()
	if err != nil {
		return Verdict{}, fmt.Errorf("%s: %w", t.Place, err)
	}
	v := Verdict{
		Subject: t.Case.Subject(), Name: t.Name, Account: t.Case.Account(), Place: t.Place,
		Operation: t.Case.Scenario().Operation, Bounds: b, Then: t.otherEnding(b),
	}
	v.Warnings = append(v.Warnings, t.untested()...)
	for _, c := range t.claims() {
		if witness := t.Case.Simulator.Find(c.broken); witness != nil || slices.ContainsFunc(worstCases(b), c.broken) {
			v.Broken, v.Timeline = append(v.Broken, c.text), cmp.Or(v.Timeline, witness)
		}
	}
	v.Passed = len(v.Broken) == 0 && !b.Sampled
	return v, nil
}

// worstCases has, for each outcome that is possible, the worst of all else.
func worstCases(b sim.Bounds) (cases []sim.Result) {
	for _, outcome := range outcomes(b) {
		r := sim.Result{Outcome: outcome, ElapsedMs: b.LatestMs, RequestCount: b.MaxRequests, MayDuplicate: b.CanDuplicate,
			EarlyRetry: b.CanRetryEarly}
		switch {
		case outcome == sim.Delivered:
			r.AnsweredBy, r.Seen = b.AnsweredBy, sim.SeenWhole
		case b.CanLosePart && b.CanLoseAll:
			r.Seen = sim.SeenNothing
			cases = append(cases, r)
			fallthrough
		case b.CanLosePart:
			r.Seen = sim.SeenPartial
		default:
			r.Seen = sim.SeenNothing
		}
		cases = append(cases, r)
	}
	return cases
}

func outcomes(b sim.Bounds) (possible []sim.Outcome) {
	add := func(can bool, outcome sim.Outcome) {
		if can {
			possible = append(possible, outcome)
		}
	}
	add(b.CanDeliver, sim.Delivered)
	add(b.CanPark, sim.Parked)
	add(b.CanFail, sim.Failed)
	return possible
}

// otherEnding returns the whole reply or run, if the test stops short of it and it can end otherwise.
func (t Test) otherEnding(judged sim.Bounds) *Whole {
	if !t.Case.IsFirstPart() {
		return nil
	}
	longer, err := t.Case.Whole()
	if err != nil {
		return nil
	}
	whole, err := longer.Simulator.Bounds()
	if err != nil || slices.Equal(outcomes(whole), outcomes(judged)) {
		return nil
	}
	return &Whole{longer.Scenario().Operation, whole}
}

// untested warns of a script that does not put the config to the test.
func (t Test) untested() item.List {
	var text string
	switch unreached := t.Case.Simulator.Unreached(); {
	case strings.Trim(t.Case.Scenario().Script, ", \t\r\n") == "":
		text = "the script is empty, so every request succeeds and nothing is tested"
	case len(unreached) == 0:
		return nil
	case len(unreached) == 1:
		text = "no run gets as far as " + unreached[0] + ", so that is not tested"
	default:
		text = fmt.Sprintf("no run gets as far as %s, so the last %d faults are not tested", unreached[0], len(unreached))
	}
	return item.List{effective.Notice(effective.SuspectScript, text)}
}
