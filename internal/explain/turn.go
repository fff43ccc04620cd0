package explain

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"

	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// replayTurn looks for the inputs under which the simulator makes the very requests that the log shows.
// It tries the config as it is, and only then what the log says of the chain and its settings.
func replayTurn(turn *logs.Turn, s gateway) *answer {
	in := s.inputs()
	in.Operation = channel.Run
	var steps []fault.Step
	for _, call := range turn.Calls {
		own := callSteps(call)
		if own == nil {
			return &answer{problem: noAnswer}
		}
		if call.Ending == logs.KeyDisabled && len(turn.Calls) == 1 {
			return replayLockedKey(turn, s)
		}
		if call.Cause == logs.UsageLimit {
			own[len(own)-1] = own[len(own)-1].WithBody("usage")
		}
		steps = append(steps, own...)
	}
	in.Script = fault.Script(steps...)
	provider := string(turn.Calls[0].Channel)
	if _, err := s.models().Provider(models.Model{Provider: provider}); err != nil && turn.Calls[0].Channel != logs.Unnamed {
		return &answer{problem: "a replay needs the config that defines the provider " + provider + ": name it with --config"}
	}

	var first *whatif.Case
	var firstErr error
	for _, candidate := range slices.CompactFunc(candidates(turn, s, in, steps), sameInputs) {
		k, err := whatif.Resolve(s.config, candidate)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if found := findJitter(turn, k); found != nil {
			return &answer{replay: found, reproduces: true}
		}
		first = cmp.Or(first, k)
	}
	switch {
	case slices.ContainsFunc(turn.Calls, func(call *logs.Incident) bool { return call.Cause == logs.UsageLimit }):
		return &answer{problem: cannotPlay} // the simulator has no such wording for this provider
	case first == nil:
		return withoutReplay(turn.Calls[0], firstErr)
	}
	return &answer{replay: first, problem: differs(first)}
}

// replayLockedKey replays a turn that made no request as the second of two, after the one whose failure locked the key.
func replayLockedKey(turn *logs.Turn, s gateway) *answer {
	call, earlier := *turn.Calls[0], *turn
	call.Faults, call.Ending = []logs.Fault{call.LockedBy}, logs.Unexplained
	earlier.Calls = []*logs.Incident{&call}
	a := replayTurn(&earlier, s)
	if !a.reproduces {
		return a
	}
	if both := resolved(s.config, a.replay.Inputs().With(settings.TurnsAt, "0,10s")); both != nil {
		if timeline, err := both.Simulator.Run(both.Draws()); err == nil && len(timeline.Turns) == 2 && timeline.Turns[1].RequestCount == 0 {
			return &answer{replay: both, reproduces: true}
		}
	}
	return &answer{problem: "a replay needs the config that has the locked key: name it with --config"}
}

func candidates(turn *logs.Turn, s gateway, in effective.Inputs, steps []fault.Step) []effective.Inputs {
	var all []effective.Inputs
	c, first := s.config, turn.Calls[0]
	for _, agent := range likelyAgents(turn, s) {
		in.Agent = agent
		all = append(all, in)
	}
	in.Agent = ""
	if _, err := c.Agent(turn.Agent); err == nil && len(c.Agents()) > 1 {
		in.Agent = turn.Agent
	}
	switch {
	case len(all) > 0:
		in = all[0]
	case first.Channel != logs.Unnamed:
		in.Channel = first.Channel
	}
	withProfiles := in
	if first.Rotations > 0 {
		withProfiles = in.With(settings.AuthProfiles, strconv.Itoa(min(first.Rotations+1, settings.MostProfiles)))
	}
	withFallbacks := withProfiles.With(settings.Fallbacks, loggedFallbacks(turn)...)
	all = append(all, in, withProfiles, withBudget(turn, withProfiles), withFallbacks, withBudget(turn, withFallbacks))
	if slices.ContainsFunc(first.Faults, isBareRateLimit) {
		// Some releases retry a rate limit only if its text names a period.
		for i, step := range steps {
			if isBareRateLimit(logs.Fault{Step: step}) {
				steps[i] = step.WithBody(fault.PlainBody)
			}
		}
		in.Script = fault.Script(steps...)
		withFallbacks.Script = in.Script
		all = append(all, in, withFallbacks)
	}
	return all
}

func sameInputs(a, b effective.Inputs) bool { return reflect.DeepEqual(a, b) }

func (s gateway) models() models.Resolver { return models.For(s.config, s.target) }

// likelyAgents are those whose chain starts with the model that failed first. The default one is "".
func likelyAgents(turn *logs.Turn, s gateway) []string {
	const most = 4
	var ids []string
	first := turn.Calls[0]
	for _, agent := range s.config.Agents() {
		chain := s.models().Chain(agent)
		primary := chain.Models[0]
		switch {
		case len(ids) > most || !chain.IsNamed() || turn.Agent != "" && turn.Agent != agent.ID:
		case first.Channel != logs.Unnamed && primary.Provider != string(first.Channel) || first.Model != "" && primary.ID != first.Model:
		case agent.IsDefault:
			ids = slices.Insert(ids, 0, "")
		default:
			ids = append(ids, agent.ID)
		}
	}
	return ids
}

func loggedFallbacks(turn *logs.Turn) []string {
	var models []string
	for _, call := range turn.Calls[1:] {
		models = append(models, call.Target())
	}
	last := turn.Calls[len(turn.Calls)-1]
	switch next := cmp.Or(turn.AnsweredBy, last.FailoverTo); {
	case next != "":
		return append(models, next)
	case last.Outcome == logs.Failed && turn.Outcome == logs.Delivered:
		return append(models, standIn(last.Channel)+"/"+anyModel)
	case len(models) == 0:
		return []string{settings.NoFallback}
	}
	return models
}

// anyModel stands for a model whose name makes no difference.
const anyModel = "any"

// standIn is a provider other than the given one.
func standIn(provider channel.ID) string {
	if provider == channel.OpenAI {
		return string(channel.Anthropic)
	}
	return string(channel.OpenAI)
}

func withBudget(turn *logs.Turn, in effective.Inputs) effective.Inputs {
	for _, call := range turn.Calls {
		if call.MaxRetries > 0 {
			in = in.With(settings.MaxRetries, strconv.Itoa(call.MaxRetries))
		}
	}
	return in
}

// findJitter matters because the number of retries that fit into their window depends on the draws.
func findJitter(turn *logs.Turn, k *whatif.Case) *whatif.Case {
	fits := func(in effective.Inputs) bool {
		timeline, err := k.Simulator.Run(in.Draws())
		return err == nil && goesAsLogged(turn, timeline.Requests)
	}
	in := k.Inputs()
	if fits(in) {
		return k
	}
	for _, draw := range [...]float64{0.5, 0.7, 0.3, 0.9, 0.1, 0.99, 0} {
		in.Draw = &draw
		if fits(in) {
			return resolved(k.Config(), in)
		}
	}
	// Two models may need different luck.
	const seeds = 30
	for in.Draw = nil; len(turn.Calls) > 1 && in.Seed <= seeds; in.Seed++ {
		if fits(in) {
			return resolved(k.Config(), in)
		}
	}
	return nil
}

// resolved is nil if the inputs cannot be simulated.
func resolved(c *config.Config, in effective.Inputs) *whatif.Case {
	k, _ := whatif.Resolve(c, in)
	return k
}

// goesAsLogged reports whether each model gets as many requests as the log shows, and the turn ends as it did.
func goesAsLogged(turn *logs.Turn, requests []sim.Request) bool {
	for _, call := range turn.Calls {
		if len(call.Faults) == 0 {
			continue
		}
		if len(requests) == 0 || !isOf(requests[0], call.Channel) {
			return false
		}
		made := slices.IndexFunc(requests, func(r sim.Request) bool { return r.Model != requests[0].Model })
		if made < 0 {
			made = len(requests)
		}
		// The log of a call that has no end may stop just before it was given up.
		answered := made == len(call.Faults)+1 && call.Outcome != logs.Failed
		givenUp := made == len(call.Faults) && call.Outcome != logs.Delivered
		if !answered && !givenUp {
			return false
		}
		requests = requests[made:]
	}
	last := turn.Calls[len(turn.Calls)-1]
	switch {
	case turn.Outcome == logs.Failed:
		return len(requests) == 0
	case last.Outcome == logs.Failed && (turn.Outcome == logs.Delivered || last.FailoverTo != ""):
		provider, _, _ := strings.Cut(cmp.Or(turn.AnsweredBy, last.FailoverTo, string(logs.Unnamed)), "/")
		return len(requests) > 0 && isOf(requests[0], channel.ID(provider))
	}
	return true
}

// isOf compares only providers: with no config, the simulated model has no name.
func isOf(r sim.Request, provider channel.ID) bool {
	return provider == logs.Unnamed || strings.HasPrefix(r.Model, strings.ToLower(string(provider))+"/")
}
