package explain

import (
	"errors"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// A log repeats a few incidents many times, so each is worked out once. The limits keep one that does not from being slow.
const (
	mostAnswers = 1000
	mostAdvised = 100
)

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

func (x *Explainer) answer(seen *logs.Incident, s setting) *answer {
	key := answerKey(seen, s)
	if a, known := x.answers[key]; known {
		return a
	}
	var a *answer
	switch {
	case len(x.answers) == mostAnswers:
		x.limited = true
		return &answer{script: fault.Script(callSteps(seen)...)}
	case seen.Turn != nil:
		a = replayTurn(seen.Turn, s)
	default:
		a = replayReply(seen, s)
	}
	a.describe()
	switch advise := adviser(seen, a); {
	case advise == nil:
	case x.advised == mostAdvised:
		x.limited = true
	default:
		x.advised++
		a.next = qualified(advise(), seen)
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
	if target := a.replay.Target(); !target.IsDocumented() && !target.IsRecorded(a.replay.Area()) {
		a.notes = append(a.notes, "the replay is inferred from other releases, as this part of "+target.Version+" was not recorded")
	}
}

// answerKey has all that an answer depends on.
func answerKey(seen *logs.Incident, s setting) string {
	words, calls := []string{s.release.Version}, []*logs.Incident{seen}
	if turn := seen.Turn; turn != nil {
		words, calls = append(words, turn.Agent, string(turn.Outcome), turn.AnsweredBy), turn.Calls
	}
	for _, c := range calls {
		words = append(words, string(c.Kind), string(c.Channel), c.Model, c.Account, c.FailoverTo, string(c.Outcome),
			strconv.Itoa(int(c.Ending)), strconv.Itoa(c.MaxRetries), strconv.Itoa(c.Rotations), strconv.FormatBool(c.Restarted))
		for _, f := range c.Faults {
			words = append(words, f.String(), strconv.FormatBool(f.Guessed))
		}
	}
	return strings.Join(words, " ")
}

func (s setting) inputs() effective.Inputs {
	return effective.Inputs{Release: s.release.Version, Seed: effective.DefaultSeed}
}

// replayFirstOnly replays only the first call or send, on a release of which no more is known.
func replayFirstOnly(seen *logs.Incident, s setting, whyNot error) *answer {
	steps := callSteps(seen)
	a := &answer{script: fault.Script(steps...), problem: "there is no replay: " + whyNot.Error()}
	if !errors.Is(whyNot, sim.ErrNoStory) {
		return a
	}
	in := s.inputs()
	in.Channel, in.Script = seen.Channel, a.script
	k, err := whatif.Resolve(s.config, in)
	if err != nil {
		return a
	}
	// Such a release retries without a line, so one logged error stands for all its attempts.
	if len(seen.Faults) == 1 && (seen.Turn == nil || seen.Outcome == logs.Failed) && seen.Ending != logs.AsPlainText {
		a.script = fault.Script(guessAttempts(&logs.Incident{Faults: seen.Faults}, k)...)
		in.Script = a.script
	}
	a.replay, a.problem = resolved(s.config, in), "the replay stops early: "+whyNot.Error()
	return a
}

func differs(k *whatif.Case) string {
	if k.Config().Name() == "" {
		return "the replay does not go as the log did; name the gateway's config and release with --config and --openclaw"
	}
	return "the replay does not go as the log did; are this config and release the ones that the gateway had?"
}
