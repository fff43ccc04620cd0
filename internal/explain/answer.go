package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/whatif"
)

// A log repeats a few incidents many times, so each is worked out once. The limits keep one that does not from being slow.
const (
	mostAnswers = 1000
	mostAdvised = 100
)

// Why an incident has no replay.
const (
	noAnswer   = "the log does not show the server's answer, so there is no replay"
	cannotPlay = "the simulator cannot play this cause here, so there is no replay"
)

// isPlayable reports whether an incident's steps, given to the simulator, mean what they meant to the gateway.
// A 429 for a spent allowance, for one, is not the simulator's 429.
func isPlayable(seen *logs.Incident) bool {
	switch seen.Cause {
	case logs.RateLimit, logs.Overloaded, logs.ServerError, logs.Network, logs.Timeout, logs.Refused, logs.TokenRevoked, logs.StreamCut:
		return true
	case logs.UsageLimit:
		return lastFault(seen).Status == 429
	case logs.KeyRefused, logs.Billing, logs.BadRequest, logs.UnknownModel:
		last := lastFault(seen)
		return logs.ModelCause(last.Status) == seen.Cause && last.Status != 0 || last.Body != ""
	default:
		return seen.Ending == logs.KeyDisabled
	}
}

// answer is the simulator's word on a reply or a turn.
type answer struct {
	// script is a reply's; each call of a turn has its own.
	script string
	// replay is let go once the answer is complete, as a simulator is large. setup stays.
	replay     *whatif.Case
	setup      *effective.Setup
	command    string
	reproduces bool
	// problem says why there is no replay, or how it differs from the log.
	problem  string
	notes    []string
	evidence release.Evidence
	next     []Advice
}

func (x *Explainer) answer(seen *logs.Incident, s gateway) *answer {
	key := answerKey(seen, s)
	if a, known := x.answers[key]; known {
		return a
	}
	var a *answer
	switch {
	case len(x.answers) == mostAnswers:
		x.limited = true
		return &answer{script: fault.Script(callSteps(seen)...)}
	case seen.Turn != nil && slices.ContainsFunc(seen.Turn.Calls, func(call *logs.Incident) bool { return !isPlayable(call) }):
		a = &answer{problem: cannotPlay}
	case seen.Turn != nil:
		a = replayTurn(seen.Turn, s)
	default:
		a = replayReply(seen, s)
	}
	a.describe()
	switch {
	case !needsAdvice(seen, a):
	case x.advised == mostAdvised:
		x.limited = true
	default:
		x.advised++
		a.next = advise(seen, a.replay)
	}
	a.replay = nil
	x.answers[key] = a
	return a
}

func (a *answer) describe() {
	if a.problem != "" {
		a.notes = append(a.notes, a.problem)
	}
	if a.replay == nil {
		return
	}
	a.setup, a.command, a.evidence = a.replay.Setup, a.replay.Command(), a.replay.Claim().Evidence
	isAmended := len(a.replay.Inputs().Settings.Chosen()) > 0
	if isAmended && a.replay.Config().Name() != "" {
		a.notes = append(a.notes, "the config does not fit these lines, so the replay's flags put in what they show")
	}
	if claim := a.replay.Claim(); claim.Evidence == release.Inferred {
		a.notes = append(a.notes, "the replay is inferred: "+cmp.Or(claim.Remark, "this part of "+claim.Version+" was not recorded"))
	}
}

// answerKey has all that an answer depends on.
func answerKey(seen *logs.Incident, s gateway) string {
	words, calls := []string{s.release.Version}, []*logs.Incident{seen}
	if turn := seen.Turn; turn != nil {
		words, calls = append(words, turn.Agent, string(turn.Outcome), turn.AnsweredBy), turn.Calls
	}
	for _, c := range calls {
		words = append(words, string(c.Kind), string(c.Channel), c.Model, c.Account, c.FailoverTo, string(c.Outcome), string(c.Cause),
			c.LockedBy.String(), strconv.FormatBool(c.Pinned), strconv.FormatBool(c.Partial),
			strconv.Itoa(int(c.Ending)), strconv.Itoa(c.MaxRetries), strconv.Itoa(c.Rotations), strconv.FormatBool(c.Restarted))
		for _, f := range c.Faults {
			words = append(words, f.String(), strconv.FormatBool(f.Guessed))
		}
	}
	return strings.Join(words, " ")
}

func (s gateway) inputs() effective.Inputs {
	return effective.Inputs{Release: s.release.Version, Seed: effective.DefaultSeed}
}

func withoutReplay(seen *logs.Incident, why error) *answer {
	return &answer{script: fault.Script(callSteps(seen)...), problem: "there is no replay: " + why.Error()}
}

func differs(k *whatif.Case) string {
	if k.Config().Name() == "" {
		return "the replay does not go as the log did; name the gateway's config and release with --config and --openclaw"
	}
	return "the replay does not go as the log did; are this config and release the ones that the gateway had?"
}
