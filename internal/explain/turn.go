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
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// replayTurn looks for the inputs under which the simulator makes the very requests that the log shows of an incident's turn.
// It tries the config as it is, and only then what the log says of the chain and its settings.
func (g gateway) replayTurn(seen *logs.Incident) (first *whatif.Case, problem string) {
	turn, provider := seen.Turn, seen.Turn.Calls[0].Channel
	if slices.ContainsFunc(turn.Calls, isUnplayable) {
		return nil, cannotPlay
	}
	if seen.Ending == logs.KeyDisabled && len(turn.Calls) == 1 {
		return g.replayLockedKey(*seen, *turn)
	}
	var steps []fault.Step
	for _, call := range turn.Calls {
		own := callSteps(call)
		if own == nil {
			return nil, noAnswer
		}
		if call.Cause == logs.UsageLimit {
			own[len(own)-1] = own[len(own)-1].WithBody(fault.UsageBody)
		}
		steps = append(steps, own...)
	}
	if _, err := g.models().Provider(models.Model{Provider: string(provider)}); err != nil && provider != logs.Unnamed {
		return nil, "a replay needs the config that defines the provider " + string(provider) + ": name it with --config"
	}
	for _, in := range g.candidates(turn, steps) {
		k, err := whatif.Resolve(g.config, in)
		if err != nil {
			problem = cmp.Or(problem, noReplay+err.Error())
		} else if found := findJitter(turn, k); found != nil {
			return found, ""
		}
		first = cmp.Or(first, k)
	}
	switch {
	case slices.ContainsFunc(turn.Calls, func(call *logs.Incident) bool { return call.Cause == logs.UsageLimit }):
		return nil, cannotPlay // the simulator has no such wording for this provider
	case first == nil:
		return nil, problem
	}
	return first, g.differs()
}

// replayLockedKey replays a turn that made no request as the second of two, after the one whose failure locked the key.
func (g gateway) replayLockedKey(call logs.Incident, turn logs.Turn) (*whatif.Case, string) {
	call.Faults, call.Ending, call.Class, call.Turn = []logs.Fault{call.LockedBy}, logs.Unexplained, call.LockedBy.Class, &turn
	turn.Calls = []*logs.Incident{&call}
	if call.LockedBy.IsZero() {
		return nil, noAnswer
	}
	k, problem := g.replayTurn(&call)
	if problem != "" {
		return k, problem
	}
	both, _ := k.With(settings.Of(settings.TurnsAt, "0,10s"))
	if turns := play(both).Turns; len(turns) != 2 || turns[1].RequestCount > 0 {
		return nil, "a replay needs the config that has the locked key: name it with --config"
	}
	return both, ""
}

// candidates returns the inputs that may replay a turn, from those that change the config least.
func (g gateway) candidates(turn *logs.Turn, steps []fault.Step) (all []effective.Inputs) {
	in, first := g.inputs(channel.Run, steps), turn.Calls[0]
	for _, in.Agent = range g.likelyAgents(turn) {
		all = append(all, in)
	}
	if len(all) > 0 {
		in = all[0]
	} else {
		if _, err := g.config.Agent(turn.Agent); err == nil && len(g.config.Agents()) > 1 {
			in.Agent = turn.Agent
		}
		if first.Channel != logs.Unnamed {
			in.Channel = first.Channel
		}
	}
	withProfiles := in
	if first.Rotations > 0 {
		withProfiles = in.With(settings.AuthProfiles, strconv.Itoa(min(first.Rotations+1, settings.MostProfiles)))
	}
	withFallbacks := withProfiles.With(settings.Fallbacks, loggedFallbacks(turn)...)
	all = append(all, in, withProfiles, withBudget(turn, withProfiles), withFallbacks, withBudget(turn, withFallbacks))
	// Some releases retry a rate limit only if its text names a period.
	for i, step := range steps {
		if isBareRateLimit(logs.Fault{Step: step}) {
			steps[i] = step.WithBody(fault.PlainBody)
		}
	}
	if script := fault.Script(steps...); script != in.Script {
		in.Script, withFallbacks.Script = script, script
		all = append(all, in, withFallbacks)
	}
	return slices.CompactFunc(all, func(a, b effective.Inputs) bool { return reflect.DeepEqual(a, b) })
}

func (g gateway) models() models.Resolver { return models.For(g.config, g.target) }

// likelyAgents returns those whose chain starts with the model that failed first. The default one is "".
func (g gateway) likelyAgents(turn *logs.Turn) (ids []string) {
	const most = 4
	first := turn.Calls[0]
	for _, agent := range g.config.Agents() {
		chain := g.models().Chain(agent)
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

func loggedFallbacks(turn *logs.Turn) (models []string) {
	for _, call := range turn.Calls[1:] {
		models = append(models, call.Target())
	}
	last := turn.Calls[len(turn.Calls)-1]
	switch next := cmp.Or(turn.AnsweredBy, last.FailoverTo); {
	case next != "":
		return append(models, next)
	case last.Outcome == logs.Failed && turn.Outcome == logs.Delivered:
		// The log does not name the one that answered, so any model of another provider stands in.
		return append(models, cmp.Or(map[channel.ID]string{channel.OpenAI: "anthropic"}[last.Channel], "openai")+"/any")
	case len(models) == 0:
		return []string{settings.NoFallback}
	}
	return models
}

func withBudget(turn *logs.Turn, in effective.Inputs) effective.Inputs {
	for _, call := range turn.Calls {
		if call.MaxRetries > 0 {
			in = in.With(settings.MaxRetries, strconv.Itoa(call.MaxRetries))
		}
	}
	return in
}

// findJitter returns the case with draws under which it goes as logged, or nil. How many retries fit into their window depends on them.
func findJitter(turn *logs.Turn, k *whatif.Case) *whatif.Case {
	in := k.Inputs()
	tries := []effective.Inputs{in}
	for _, in.Draw = range []*float64{new(0.5), new(0.7), new(0.3), new(0.9), new(0.1), new(0.99), new(0.0)} {
		tries = append(tries, in)
	}
	const seeds = 30 // two models may need different luck
	for in.Draw = nil; len(turn.Calls) > 1 && in.Seed <= seeds; in.Seed++ {
		tries = append(tries, in)
	}
	for _, in := range tries {
		if timeline, err := k.Simulator.Run(in.Draws()); err == nil && goesAsLogged(turn, timeline.Requests) {
			k, _ = whatif.Resolve(k.Config(), in)
			return k
		}
	}
	return nil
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
