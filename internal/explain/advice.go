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
	Setting  item.Topic = "setting"
	Fallback item.Topic = "fallback"
	Upgrade  item.Topic = "upgrade"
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
	Changes []item.Topic `json:"changes"`
	Helps   Help         `json:"helps"`
}

func advice(helps Help, text, command string, changes ...item.Topic) []Advice {
	return []Advice{{item.Item{Kind: item.Risk, Severity: item.Note, Text: text, Command: command}, append([]item.Topic{}, changes...), helps}}
}

// searchBudget is a part of the full one, as a log has many incidents.
const searchBudget = whatif.FullBudget / 20

// needsAdvice is false where nothing needs changing, or where the replay cannot be trusted to say what would.
func needsAdvice(seen *logs.Incident, a *answer) bool {
	if turn := seen.Turn; turn != nil {
		// With /model in force, the config's chain was not the turn's.
		return a.reproduces && !seen.Pinned && seen.Ending != logs.KeyDisabled && turn.Outcome != logs.Unknown &&
			turn.Calls[0].Outcome == logs.Failed
	}
	return a.reproduces && (seen.Outcome == logs.Failed || seen.Outcome == logs.Parked)
}

// advise says what would have changed an incident that k replays.
func advise(seen *logs.Incident, k *whatif.Case) []Advice {
	logged := play(k)
	switch turn := seen.Turn; {
	case seen.Outcome == logs.Parked:
		return adviseParked(logged)
	case turn != nil && turn.Outcome == logs.Delivered:
		return adviseSoonerFallback(k, logged)
	case turn != nil:
		seen = turn.Calls[len(turn.Calls)-1]
	}
	var all []Advice
	considered := []item.Topic{Setting, Upgrade}
	if seen.Turn != nil {
		all, considered = adviseFallback(k), []item.Topic{Setting, Fallback, Upgrade}
	}
	// The fault is made to last well beyond the time for which it was met.
	const leastMs = 30_000
	outageMs := (2*logged.LastRequestMs/leastMs + 1) * leastMs
	longer, err := k.WithScript(lasting(k, outageMs, false))
	if err != nil || play(longer).Outcome == sim.Delivered {
		return all
	}
	outlasts := " would have outlasted " + human.Rough(outageMs) + " of this; that helps if the fault was over by then"
	search := whatif.Search{Scripts: []string{longer.Inputs().Script}, Budget: searchBudget}
	if remedy, _ := longer.Search(search); remedy != nil && len(remedy.Changes()) > 0 {
		text := remedy.String() + outlasts
		if play(remedy.Case).MayDuplicate {
			text += ", but a retry can post twice"
		}
		all = append(all, advice(Maybe, text, remedy.Command(), Setting)...)
	}
	in := longer.Inputs()
	in.Release = release.Latest
	if latest := resolved(k.Config(), in); latest != nil && k.Target().IsBefore(latest.Target()) && play(latest).Outcome == sim.Delivered {
		all = append(all, advice(Maybe, "an upgrade to "+latest.Target().Version+outlasts, latest.Command(), Upgrade)...)
	}
	return withTheRest(all, considered, lastFault(seen))
}

// play runs a case with its own draws. The result is zero if it cannot be run.
func play(k *whatif.Case) sim.Result {
	result, _ := k.Simulator.Result(k.Draws())
	return result
}

// lasting returns the script of k with a fault going on for ms: its last, or for the first provider alone its first.
// The steps that succeeded before it, as the start of a long reply did, stay.
func lasting(k *whatif.Case, ms int64, firstOnly bool) string {
	steps, _ := fault.Parse(k.Inputs().Script)
	isFault := func(s fault.Step) bool { return s.Kind != fault.OK && s.Kind != fault.Restart }
	first := slices.IndexFunc(steps, isFault)
	if first < 0 {
		return ""
	}
	step := steps[first]
	for _, later := range steps {
		if isFault(later) && !firstOnly {
			step = later
		}
	}
	if firstOnly {
		step.On = k.Chain().Models[0].Provider
	}
	return fault.Script(append(steps[:first], step.Lasting(ms))...)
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
	scripts := []string{lasting(k, 2*60*60*1000, true), k.Inputs().Script}
	longer, err := remedy.WithScript(scripts[min(len(k.Fallbacks()), 1)])
	if err != nil || play(longer).Outcome != sim.Delivered || !play(longer).FellBack {
		return nil
	}
	text := remedy.String() + " would have answered " + afterAbout(play(longer).LastRequestMs) + ", if it was up"
	return advice(Yes, text, longer.Command(), Fallback)
}

// adviseSoonerFallback speaks only of a wait that a person in a chat would notice.
func adviseSoonerFallback(k *whatif.Case, logged sim.Result) []Advice {
	const noticedMs = 20_000
	down, err := k.WithScript(lasting(k, 2*60*60*1000, true))
	if err != nil || logged.FallbackMs < noticedMs {
		return nil
	}
	remedy, _ := down.Search(whatif.Search{Goal: whatif.PromptFallback, Scripts: []string{down.Inputs().Script}, Budget: searchBudget})
	if remedy == nil || len(remedy.Changes()) == 0 {
		return nil
	}
	sooner := afterAbout(play(remedy.Case).FallbackMs) + ", not " + human.Rough(logged.FallbackMs)
	return advice(Yes, remedy.String()+" would have asked the fallback "+sooner, remedy.Command(), Setting)
}

// adviseParked says when the queue will try again, as the reply is not lost yet.
func adviseParked(logged sim.Result) []Advice {
	switch logged.Outcome {
	case sim.Delivered:
		when := "about " + human.Rough(logged.LastRequestMs) + " after the first try"
		return advice(Maybe, "nothing needs changing: the queue sends it again "+when+", if the gateway is running", "")
	case sim.Parked:
		return advice(Maybe, "restart the gateway: this release sends it again only as it starts", "")
	default:
		return nil
	}
}

// withTheRest ends the advice with the changes that would not have helped, and the guess that this rests on.
func withTheRest(all []Advice, considered []item.Topic, last logs.Fault) []Advice {
	rest := slices.DeleteFunc(considered, func(change item.Topic) bool {
		return slices.ContainsFunc(all, func(a Advice) bool { return a.Changes[0] == change })
	})
	if len(rest) == 0 {
		return all
	}
	var words []string
	for _, change := range rest {
		words = append(words, string(change))
	}
	text := "no " + human.Either(words) + " was found that would have changed this"
	if len(last.Alike) > 0 {
		text += ", if the fault was " + last.Name()
	}
	return append(all, advice(No, text, "", rest...)...)
}
