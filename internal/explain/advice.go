package explain

import (
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// What a user could change.
const (
	Setting  = "setting"
	Fallback = "fallback"
	Upgrade  = "upgrade"
)

// Help is whether a change would have altered an outcome.
type Help string

// The verdicts. A log shows that a fault lasted until OpenClaw gave up, never when it ended,
// so a change that only keeps trying for longer is a maybe.
const (
	Yes   Help = "yes"
	Maybe Help = "maybe"
	No    Help = "no"
)

// Advice is what would have come of some changes. Its command is the simulation that shows it.
type Advice struct {
	item.Item
	Changes []string `json:"changes"`
	Helps   Help     `json:"helps"`
}

func advice(helps Help, text, command string, changes ...string) []Advice {
	return []Advice{{item.Item{Kind: item.Risk, Severity: item.Note, Text: text, Command: command}, append([]string{}, changes...), helps}}
}

// needsAdvice is false where nothing needs changing, or where the replay cannot be trusted to say what would.
func needsAdvice(seen *logs.Incident) bool {
	if turn := seen.Turn; turn != nil {
		// With /model in force, the config's chain was not the turn's.
		return !seen.Pinned && seen.Ending != logs.KeyDisabled && turn.Outcome != logs.Unknown && turn.Calls[0].Outcome == logs.Failed
	}
	return seen.Outcome == logs.Failed || seen.Outcome == logs.Parked
}

// advise says what would have changed an incident that k replays.
func advise(seen *logs.Incident, k *whatif.Case) (all []Advice) {
	logged, considered := play(k), []string{Setting, Upgrade}
	switch turn := seen.Turn; {
	case seen.Outcome == logs.Parked && logged.Outcome == sim.Delivered:
		when := "about " + human.Rough(logged.LastRequestMs) + " after the first try"
		return advice(Maybe, "nothing needs changing: the queue sends it again "+when+", if the gateway is running", "")
	case seen.Outcome == logs.Parked && logged.Outcome == sim.Parked:
		return advice(Maybe, "restart the gateway: this release sends it again only as it starts", "")
	case seen.Outcome == logs.Parked:
		return nil
	case turn != nil && turn.Outcome == logs.Delivered:
		return adviseSoonerFallback(k, logged.FallbackMs)
	case turn != nil:
		seen, all, considered = turn.Calls[len(turn.Calls)-1], adviseFallback(k), []string{Setting, Fallback, Upgrade}
	}
	// The fault is made to last well beyond the time for which it was met.
	const leastMs = 30_000
	outageMs := (2*logged.LastRequestMs/leastMs + 1) * leastMs
	longer, err := k.WithScript(lasting(k, outageMs))
	if err != nil || play(longer).Outcome == sim.Delivered {
		return all
	}
	outlasts := " would have outlasted " + human.Rough(outageMs) + " of this; that helps if the fault was over by then"
	if remedy := search(longer, whatif.Goal{}); remedy != nil {
		text := remedy.String() + outlasts
		if play(remedy.Case).MayDuplicate {
			text += ", but a retry can post twice"
		}
		all = append(all, advice(Maybe, text, remedy.Command(), Setting)...)
	}
	if latest, _ := longer.On(release.Latest); play(latest).Outcome == sim.Delivered && k.Target().IsBefore(latest.Target()) {
		all = append(all, advice(Maybe, "an upgrade to "+latest.Target().Version+outlasts, latest.Command(), Upgrade)...)
	}
	return withTheRest(all, considered, seen.LastFault())
}

// search returns the changes of settings under which k's script meets a goal, or nil if there are none or none are needed.
func search(k *whatif.Case, goal whatif.Goal) *whatif.Remedy {
	const budget = whatif.FullBudget / 20 // a log has many incidents
	remedy, _ := k.Search(whatif.Search{Goal: goal, Scripts: []string{k.Inputs().Script}, Budget: budget})
	if remedy == nil || len(remedy.Changes()) == 0 {
		return nil
	}
	return remedy
}

// lasting returns the script of k with its last fault going on for ms. Steps that succeeded first, as the start of a long reply did, stay.
func lasting(k *whatif.Case, ms int64) string {
	steps, _ := fault.Parse(k.Inputs().Script)
	first := slices.IndexFunc(steps, func(s fault.Step) bool { return s.Kind != fault.OK })
	faults := slices.DeleteFunc(slices.Clone(steps), func(s fault.Step) bool { return s.Kind == fault.OK || s.Kind == fault.Restart })
	if len(faults) == 0 {
		return ""
	}
	return fault.Script(append(steps[:first], faults[len(faults)-1].Lasting(ms))...)
}

// primaryDown returns a script in which the first fault of k's turn goes on at the first provider alone.
func primaryDown(k *whatif.Case) string {
	steps, _ := fault.Parse(k.Inputs().Script)
	if len(steps) == 0 {
		return ""
	}
	steps[0].On = k.Chain().Models[0].Provider
	return steps[0].Lasting(2 * 60 * 60 * 1000).String()
}

func afterAbout(ms int64) string {
	if ms == 0 {
		return "at once"
	}
	return "after about " + human.Rough(ms)
}

func adviseFallback(k *whatif.Case) []Advice {
	remedy, ok := k.WithFallback()
	if !ok {
		return nil
	}
	// With a fallback to go to, a release may give up sooner, and the rest of the logged script would fall on the fallback.
	script := k.Inputs().Script
	if len(k.Fallbacks()) == 0 {
		script = primaryDown(k)
	}
	longer, _ := remedy.WithScript(script)
	result := play(longer)
	if result.Outcome != sim.Delivered || !result.FellBack {
		return nil
	}
	text := remedy.String() + " would have answered " + afterAbout(result.LastRequestMs) + ", if it was up"
	return advice(Yes, text, longer.Command(), Fallback)
}

// adviseSoonerFallback speaks only of a wait that a person in a chat would notice.
func adviseSoonerFallback(k *whatif.Case, fallbackMs int64) []Advice {
	const noticedMs = 20_000
	if fallbackMs < noticedMs {
		return nil
	}
	down, err := k.WithScript(primaryDown(k))
	if err != nil {
		return nil
	}
	remedy := search(down, whatif.PromptFallback)
	if remedy == nil {
		return nil
	}
	sooner := afterAbout(play(remedy.Case).FallbackMs) + ", not " + human.Rough(fallbackMs)
	return advice(Yes, remedy.String()+" would have asked the fallback "+sooner, remedy.Command(), Setting)
}

// withTheRest ends the advice with the changes that would not have helped, and the guess that this rests on.
func withTheRest(all []Advice, considered []string, last logs.Fault) []Advice {
	rest := slices.DeleteFunc(considered, func(change string) bool {
		return slices.ContainsFunc(all, func(a Advice) bool { return a.Changes[0] == change })
	})
	if len(rest) == 0 {
		return all
	}
	text := "no " + human.Either(rest) + " was found that would have changed this"
	if len(last.Alike) > 0 {
		text += ", if the fault was " + last.Name()
	}
	return append(all, advice(No, text, "", rest...)...)
}
