package explain

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Change is something that a user could do.
type Change string

// The changes.
const (
	Setting  Change = "setting"
	Fallback Change = "fallback"
	Upgrade  Change = "upgrade"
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

// Advice is what would have come of some changes.
type Advice struct {
	Changes []Change `json:"changes"`
	Helps   Help     `json:"helps"`
	Text    string   `json:"text"`
	// Command is the simulation that shows it.
	Command string `json:"command,omitempty"`
}

// lastingMs makes a fault outlive every retry.
const lastingMs = 2 * 60 * 60 * 1000

// adviser returns nil where nothing needs changing, or where the replay cannot be trusted to say what would.
func adviser(seen *logs.Incident, a *answer) func() []Advice {
	switch turn := seen.Turn; {
	case !a.reproduces || seen.Pinned: // with /model in force, the config's chain was not the turn's
	case turn != nil && turn.Outcome == logs.Failed:
		return func() []Advice { return adviseTurn(turn, a.replay) }
	case turn != nil && turn.Outcome == logs.Delivered && turn.Calls[0].Outcome == logs.Failed:
		return func() []Advice { return adviseSoonerFallback(turn, a.replay) }
	case turn == nil && (seen.Outcome == logs.Failed || seen.Outcome == logs.Parked):
		return func() []Advice { return adviseReply(seen, a.replay) }
	}
	return nil
}

// qualified says what the advice rests on, where that is a guess.
func qualified(advice []Advice, seen *logs.Incident) []Advice {
	if seen.Turn != nil {
		seen = seen.Turn.Calls[len(seen.Turn.Calls)-1]
	}
	if n := len(advice); n > 0 && advice[n-1].Helps == No && lastFault(seen).Guessed {
		advice[n-1].Text += ", if the fault was " + lastFault(seen).Name()
	}
	return advice
}

// trial is a changed case and how it goes, with no jitter.
type trial struct {
	*whatif.Case
	sim.Result
}

func try(k *whatif.Case, change func(*effective.Inputs)) (trial, bool) {
	in := k.Inputs()
	in.Draw = new(0.5)
	change(&in)
	changed, err := whatif.Resolve(k.Config(), in)
	if err != nil {
		return trial{}, false
	}
	result, err := changed.Simulator.Result(changed.Draws())
	return trial{changed, result}, err == nil
}

// weigh compares a change with how things stand, under a fault that lasts.
func weigh(change Change, subject string, before, after trial) []Advice {
	const worthMs = 1000
	advice := Advice{Changes: []Change{change}, Command: after.Command()}
	switch {
	case after.Outcome == sim.Delivered && after.FellBack:
		advice.Helps, advice.Text = Yes, subject+" would have had "+after.AnsweredBy+" answer "+afterAbout(after.FallbackMs)+", if that was up"
	case after.Outcome != sim.Delivered && after.LastRequestMs >= before.LastRequestMs*3/2+worthMs, after.Outcome == sim.Delivered && before.Outcome != sim.Delivered:
		advice.Helps = Maybe
		advice.Text = subject + " would have kept trying for about " + human.Rough(after.LastRequestMs) + insteadOf(before) + "; that helps if the fault was over by then"
	default:
		return nil
	}
	return []Advice{advice}
}

func afterAbout(ms int64) string {
	if ms == 0 {
		return "at once"
	}
	return "after about " + human.Rough(ms)
}

func insteadOf(before trial) string {
	if before.LastRequestMs == 0 {
		return ""
	}
	return ", not " + human.Rough(before.LastRequestMs)
}

func weighUpgrade(before trial) []Advice {
	after, ok := try(before.Case, func(in *effective.Inputs) { in.Release = release.Latest })
	if !ok || before.Target().After || after.Target().Version == before.Target().Version {
		return nil
	}
	return weigh(Upgrade, "an upgrade to "+after.Target().Version, before, after)
}

// withTheRest ends the advice with the changes that would not have helped.
func withTheRest(advice []Advice, considered ...Change) []Advice {
	rest := Advice{Helps: No}
	var words []string
	for _, change := range considered {
		if !slices.ContainsFunc(advice, func(a Advice) bool { return a.Changes[0] == change }) {
			rest.Changes, words = append(rest.Changes, change), append(words, string(change))
		}
	}
	if len(words) == 0 {
		return advice
	}
	if len(advice) > 0 && words[0] == string(Setting) {
		words[0] = "other " + words[0]
	}
	rest.Text = "no " + human.Either(words) + " would have changed this"
	return append(advice, rest)
}

// lastingScript has the last fault go on, for the one provider that failed or else for all.
func lastingScript(turn *logs.Turn, k *whatif.Case) string {
	step := fault.HTTP(401)
	for _, call := range turn.Calls {
		if len(call.Faults) > 0 {
			step = lastFault(call).Step
		}
	}
	replayed, _ := fault.Parse(k.Inputs().Script)
	if step.Status == 429 && slices.ContainsFunc(replayed, func(s fault.Step) bool { return s.Body == fault.PlainBody }) {
		step = step.WithBody(fault.PlainBody)
	}
	if len(failedProviders(turn)) == 1 {
		step.On = k.Chain().Models[0].Provider
	}
	return step.Lasting(lastingMs).String()
}

func failedProviders(turn *logs.Turn) []channel.ID {
	var providers []channel.ID
	for _, call := range turn.Calls {
		if !slices.Contains(providers, call.Channel) {
			providers = append(providers, call.Channel)
		}
	}
	return providers
}

func adviseTurn(turn *logs.Turn, replay *whatif.Case) []Advice {
	before, ok := try(replay, func(in *effective.Inputs) { in.Script = lastingScript(turn, replay) })
	if !ok || before.Outcome != sim.Failed {
		return nil
	}
	advice := slices.Concat(weighFallback(turn, replay, before), weighMoreRetries(before), weighLongerWait(turn, before), weighUpgrade(before))
	return withTheRest(advice, Setting, Fallback, Upgrade)
}

// weighFallback adds a model of a provider that did not fail to the end of the chain.
func weighFallback(turn *logs.Turn, replay *whatif.Case, before trial) []Advice {
	var chain, used []string
	for _, m := range replay.Chain().Models {
		chain, used = append(chain, m.Name), append(used, m.Provider)
	}
	spare := slices.DeleteFunc([]string{"openai", "anthropic", "openrouter", "google"}, func(p string) bool { return slices.Contains(used, p) })
	if len(spare) == 0 {
		return nil
	}
	after, ok := try(before.Case, func(in *effective.Inputs) {
		*in = in.With(settings.Fallbacks, append(replay.Fallbacks(), spare[0]+"/"+anyModel)...)
		if len(failedProviders(turn)) > 1 { // a script has only one outage at a time
			logged := replay.Inputs()
			in.Script, in.Draw = logged.Script, logged.Draw
		}
	})
	if !ok || after.Outcome != sim.Delivered {
		return nil
	}
	provider := "another provider"
	if len(chain) > 1 {
		provider = "a provider that the chain lacks"
	}
	text := "a fallback model on " + provider + " would have answered " + afterAbout(after.LastRequestMs) + ", if it was up"
	return []Advice{{Changes: []Change{Fallback}, Helps: Yes, Text: text, Command: after.Command()}}
}

func withSetting(s *settings.Setting, value string) func(*effective.Inputs) {
	return func(in *effective.Inputs) { *in = in.With(s, value) }
}

// weighMoreRetries tries the usual budget, in case the user has cut it, and then a generous one.
func weighMoreRetries(before trial) []Advice {
	for _, retries := range [...]int{8, 20} {
		after, ok := try(before.Case, withSetting(settings.MaxRetries, strconv.Itoa(retries)))
		if !ok {
			return nil
		}
		setting := settings.MaxRetries.Key + " " + strconv.Itoa(retries) + " in the agent's settings.json"
		if advice := weigh(Setting, setting, before, after); advice != nil {
			return advice
		}
	}
	return nil
}

// weighLongerWait lifts the limit on a server's hint, if that is what ended a model's retries.
func weighLongerWait(turn *logs.Turn, before trial) []Advice {
	if !slices.ContainsFunc(turn.Calls, func(call *logs.Incident) bool { return call.Ending == logs.HintTooLong }) {
		return nil
	}
	after, ok := try(before.Case, withSetting(settings.MaxRetryDelay, "0"))
	if !ok {
		return nil
	}
	return weigh(Setting, settings.MaxRetryDelay.Key+" 0 (no limit) in the agent's settings.json", before, after)
}

// adviseSoonerFallback speaks only of a wait that a person in a chat would notice.
func adviseSoonerFallback(turn *logs.Turn, replay *whatif.Case) []Advice {
	const noticedMs, promptMs = 20_000, 10_000
	first := &logs.Turn{Calls: turn.Calls[:1]}
	before, ok := try(replay, func(in *effective.Inputs) { in.Script = lastingScript(first, replay) })
	if !ok || !before.FellBack || before.FallbackMs < noticedMs {
		return nil
	}
	tuning, after := propose(before.Case, whatif.Goal{FallbackWithinMs: promptMs})
	if tuning == nil {
		return nil
	}
	text := changed(tuning) + " would have asked the fallback " + afterAbout(after.FallbackMs) + ", not " + human.Rough(before.FallbackMs)
	return []Advice{{Changes: []Change{Setting}, Helps: Yes, Text: text, Command: after.Command()}}
}

// propose returns nil unless the tuner has a change to propose.
func propose(k *whatif.Case, goal whatif.Goal) (*tune.Tuning, trial) {
	tuning, err := tune.For(k, goal, k.Inputs().Script)
	if err != nil || tuning.Proposal == nil || len(tuning.Changes) == 0 {
		return nil, trial{}
	}
	after, ok := try(k, func(in *effective.Inputs) { *in = tuning.Proposal.Inputs() })
	if !ok {
		return nil, trial{}
	}
	return tuning, after
}

func changed(tuning *tune.Tuning) string {
	var words []string
	for _, change := range tuning.Changes {
		words = append(words, change.Setting.Key+" "+string(change.To))
	}
	return human.List(words)
}

func adviseReply(seen *logs.Incident, replay *whatif.Case) []Advice {
	step := lastFault(seen).Step
	before, ok := try(replay, func(in *effective.Inputs) { in.Script = step.Lasting(lastingMs).String() })
	if !ok {
		return nil
	}
	if seen.Outcome == logs.Parked {
		return adviseParked(replay)
	}
	advice := weighBlock(step, before)
	if seen.Kind == logs.Preview {
		if after, ok := try(before.Case, withSetting(settings.Streaming, settings.StreamingOff)); ok {
			advice = append(advice, weigh(Setting, `channels.telegram.streaming.mode "off"`, before, after)...)
		}
	}
	return withTheRest(append(advice, weighUpgrade(before)...), Setting, Upgrade)
}

// adviseParked says when the queue will try again, as the reply is not lost yet.
func adviseParked(replay *whatif.Case) []Advice {
	after, ok := try(replay, func(*effective.Inputs) {})
	text := "restart the gateway: this release sends it again only as it starts"
	switch {
	case !ok || after.Outcome == sim.Failed:
		return nil
	case after.Outcome == sim.Delivered:
		text = "nothing needs changing: the queue sends it again about " + human.Rough(after.LastRequestMs) + " after the first try, if the gateway is running"
	}
	return []Advice{{Changes: []Change{}, Helps: Maybe, Text: text}}
}

// weighBlock asks the tuner for a retry block that lets one send outlast an outage well beyond the one that was met.
func weighBlock(step fault.Step, before trial) []Advice {
	const leastSeconds = 30
	if !before.IsTunable() || before.Loss == sim.LostInPreview {
		return nil
	}
	seconds := cmp.Or(2*before.LastRequestMs/1000/leastSeconds, 1) * leastSeconds
	send, ok := try(before.Case, func(in *effective.Inputs) {
		in.Operation, in.Script, in.Draw = channel.Message, step.Lasting(seconds*1000).String(), nil
	})
	if !ok {
		return nil
	}
	tuning, tuned := propose(send.Case, whatif.Goal{})
	if tuning == nil {
		return nil
	}
	text := changed(tuning) + " on the channel would have outlasted " + human.Rough(seconds*1000) + " of this; that helps if the fault was over by then"
	if tuning.After.Bounds.CanDuplicate {
		text += ", but a retry can post twice"
	}
	return []Advice{{Changes: []Change{Setting}, Helps: Maybe, Text: text, Command: tuned.Command()}}
}
