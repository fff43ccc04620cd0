package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim/internal/outer"
)

// StepNames lists the answers that a script can name, besides HTTP statuses.
func StepNames() []string { return fault.Names() }

// ScriptError is a step that cannot be read.
type ScriptError struct {
	Script     string
	Start, End int // the step's place in Script, in bytes
	Message    string
}

func (e *ScriptError) Error() string {
	return fmt.Sprintf("script, column %d: %s", len([]rune(e.Script[:e.Start]))+1, e.Message)
}

func (s *Simulator) parseScript(text string) ([]fault.Step, error) {
	steps, bad := fault.Parse(text)
	if bad != nil {
		return nil, &ScriptError{Script: text, Start: bad.Start, End: bad.End, Message: bad.Message}
	}
	var restarts int64
	for _, step := range steps {
		if step.Kind == fault.Restart {
			restarts += min(step.Times, MaxRequests)
		}
		if problem := s.problemWith(step, restarts); problem != "" {
			return nil, &ScriptError{Script: text, Start: step.Start, End: step.End, Message: problem}
		}
	}
	return steps, nil
}

// problemWith says why a well-formed step does not fit the scenario.
func (s *Simulator) problemWith(step fault.Step, restartsSoFar int64) string {
	const longestHintSeconds, mostRestarts = 1e9, 1000
	channel, operation := s.scenario.Channel, s.scenario.Operation
	switch {
	case s.chat != nil && s.chat.Refuses(step.Answer) != "":
		return s.chat.Refuses(step.Answer)
	case s.chat == nil && step.Kind == fault.ParseError:
		return "only Telegram answers parse-error; use 400"
	// A model SDK never sleeps that long, whatever it is asked.
	case (channel.IsChat() || operation == wholeTurn) && step.HintSeconds() > longestHintSeconds:
		return "this hint is past the limit of 1,000,000,000 seconds"
	case step.Body != "" && !step.HTML && channel.IsChat():
		return "only a model provider words its errors so; on " + string(channel) + ", body takes only html"
	case step.Kind == fault.Restart && operation != wholeReply:
		return "a restart matters only to a queued reply: use the operation reply, on a chat channel"
	case restartsSoFar > mostRestarts:
		return "this is past the limit of 1,000 restarts"
	case operation == wholeTurn:
		return s.problemInTurn(step)
	case step.On != "":
		return "on= picks among the models of a whole turn: use the operation run"
	case step.After != fault.Early || step.Profile != "":
		return "after= and profile= matter only to a whole turn: use the operation run"
	case step.Body != "" && !step.HTML:
		return unknownBody(step, provider.WordingsOf(release.Newest(), string(channel), provider.APIOf(channel)))
	}
	return ""
}

func (s *Simulator) typed(step fault.Step) string {
	return safetext.Escape(s.script[step.Start:step.End])
}

// ScriptWarnings says where the script does not do what its author evidently meant.
func (s *Simulator) ScriptWarnings() []string {
	var warnings []string
	for i := range s.steps {
		for _, warning := range []string{s.unreadHint(i), s.splitNumber(i)} {
			const most = 5
			if warning != "" && len(warnings) < most && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

func (s *Simulator) unreadHint(i int) string {
	step := s.steps[i]
	namesItsWait := func(m *outer.Candidate) bool { // in the text of its error
		reading, _ := m.Wordings.Read(&step.Answer)
		return reading.NamesWait || m.Protocol.AsksAllowance && step.Body == fault.UsageBody
	}
	switch {
	case s.chat != nil && step.HasHint() && s.chat.Misreads(step.Answer, s.typed(step)) != "":
		return s.chat.Misreads(step.Answer, s.typed(step))
	case step.Seconds != nil && slices.ContainsFunc(s.chain, namesItsWait):
		return ""
	case step.Seconds != nil && s.chat == nil:
		return "a model provider's hint is read from a header, so the body is ignored: write retry-after, with a hyphen"
	case step.After.InStream() && step.HasHint():
		return "a stream that has begun has sent its headers, so " + s.typed(step) + " has no hint"
	case !s.endpoints[0].IgnoresHint(i): // they all agree on what an answer says
		return ""
	case step.HTML && step.Seconds != nil:
		return "an error page that is not JSON cannot carry retry_after, so " + s.typed(step) + " has no hint"
	default:
		return fmt.Sprintf("the hint in %s is never read: write seconds as a plain number, as in retry-after=45", s.typed(step))
	}
}

// splitNumber notices a comma that was meant as part of a number, as in retry_after=1,500.
func (s *Simulator) splitNumber(i int) string {
	if i+1 == len(s.steps) {
		return ""
	}
	step, next, text := s.steps[i], s.steps[i+1], s.script
	value := text[strings.LastIndexByte(text[:step.End], '=')+1 : step.End]
	if !step.HasHint() || !js.IsDigits(value) || text[step.End:next.Start] != "," || !js.IsDigits(text[next.Start:next.End]) {
		return ""
	}
	return fmt.Sprintf("a comma separates steps, so %s,%s is a hint of %[1]s and then the status %[2]s: "+
		"write a space between steps, or a number without a comma", value, next.Label)
}

// Unreached returns, as they were typed, the faults and restarts at the end of the script that no run gets to.
func (s *Simulator) Unreached() []string {
	reached, budget := 0, searchEffort
	note := func(w *world) bool {
		reached = max(reached, w.cursor.Reached)
		return reached < len(s.steps)
	}
	if !s.explore(nil, &budget, note) {
		_ = s.probe(func(_ func() Draws, w *world) bool { return note(w) })
	}
	var unreached []string
	for _, step := range s.steps[reached:] {
		if step.Kind != fault.OK {
			unreached = append(unreached, s.typed(step))
		}
	}
	return unreached
}
