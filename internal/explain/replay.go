package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// A log repeats a few incidents many times, so each is worked out once. The limits keep one that does not from being slow.
const mostReplays, mostAdvised = 1000, 100

// Why an incident has no replay.
const (
	noAnswer   = "the log does not show the server's answer, so there is no replay"
	cannotPlay = "the simulator cannot play this cause here, so there is no replay"
	noReplay   = "there is no replay: "
)

// isUnplayable reports whether an incident's steps would mean something else to the simulator than they did to the gateway.
// A 400 for a chat that is too long, for one, is not the simulator's 400.
func isUnplayable(seen *logs.Incident) bool {
	switch last := seen.LastFault(); seen.Cause {
	case logs.RateLimit, logs.Overloaded, logs.ServerError, logs.Network, logs.Timeout, logs.Refused, logs.TokenRevoked,
		logs.StreamCut, logs.UsageLimit:
		return false
	case logs.KeyRefused, logs.Billing, logs.BadRequest, logs.UnknownModel:
		return last.Body == "" && (last.Status == 0 || logs.ModelStatus(last.Status).Cause != seen.Cause)
	default:
		return seen.Ending != logs.KeyDisabled
	}
}

// replayed returns an incident that has only what the simulator says of its whole reply or turn.
func (x *Explainer) replayed(seen *logs.Incident, g gateway) Incident {
	key := replayKey(seen, g)
	i, known := x.replays[key]
	if known {
		return i
	}
	i.OpenClaw = g.release
	if len(seen.Faults) > 0 {
		i.Script = fault.Script(callSteps(seen)...)
	}
	if len(x.replays) == mostReplays {
		x.limited = true
		return i
	}
	// The problem says why there is no replay, or how it differs from the log.
	replay := g.replayReply
	if seen.Turn != nil {
		replay = g.replayTurn
	}
	k, problem := replay(seen)
	i.note(problem != "", problem)
	if k != nil {
		claim := k.Claim()
		i.Script, i.Replay, i.Command, i.Reproduces, i.OpenClaw.Evidence = k.Inputs().Script, k.Setup, k.Command(), problem == "", claim.Evidence
		i.note(len(k.Inputs().Settings.Chosen()) > 0 && k.Config().Name() != "",
			"the config does not fit these lines, so the replay's flags put in what they show")
		i.note(claim.Evidence == release.Inferred,
			"the replay is inferred: "+cmp.Or(claim.Remark, "this part of "+claim.Version+" was not recorded"))
	}
	switch {
	case !i.Reproduces || !needsAdvice(seen):
	case x.advised == mostAdvised:
		x.limited = true
	default:
		x.advised, i.Next = x.advised+1, advise(seen, k)
	}
	x.replays[key] = i
	return i
}

// replayKey has all that a replay and its advice depend on.
func replayKey(seen *logs.Incident, g gateway) string {
	key, calls := fmt.Appendln(nil, g.release), []*logs.Incident{seen}
	if turn := seen.Turn; turn != nil {
		key, calls = fmt.Appendln(key, turn.Agent, turn.Outcome, turn.AnsweredBy), turn.Calls
	}
	for _, c := range calls {
		key = fmt.Appendln(key, c.Kind, c.Target(), c.Account, c.FailoverTo, c.Outcome, c.Cause, c.LockedBy.Step, c.Pinned, c.Partial,
			c.Ending, c.MaxRetries, c.Rotations, c.Restarted)
		for _, f := range c.Faults {
			key = fmt.Appendln(key, f.Step, f.Guessed)
		}
	}
	return string(key)
}

// callSteps lists one model's requests, or a reply's sends. It is nil if the log hides one of the answers.
func callSteps(call *logs.Incident) []fault.Step {
	if slices.ContainsFunc(call.Faults, logs.Fault.IsZero) {
		return nil
	}
	steps := []fault.Step{}
	for _, f := range call.Faults {
		steps = append(steps, f.Step)
	}
	if call.Outcome == logs.Delivered {
		steps = append(steps, fault.Named(fault.OK))
	}
	return steps
}

func (g gateway) inputs(operation string, steps []fault.Step) effective.Inputs {
	return effective.Inputs{Release: g.release.Version, Seed: effective.DefaultSeed, Operation: operation, Script: fault.Script(steps...)}
}

// play runs a case with its own draws. The timeline is empty if there is no case, or it cannot be run.
func play(k *whatif.Case) *sim.Timeline {
	if k != nil {
		if timeline, err := k.Simulator.Run(k.Draws()); err == nil {
			return timeline
		}
	}
	return &sim.Timeline{}
}

// differs returns the problem of a replay that does not do what the log shows.
func (g gateway) differs() string {
	if g.config.Name() == "" {
		return "the replay does not go as the log did; name the gateway's config and release with --config and --openclaw"
	}
	return "the replay does not go as the log did; are this config and release the ones that the gateway had?"
}
