package sim

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/channels"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// caveats names what lies outside the simulation, where it bears on this run.
func (s *Simulator) caveats(t *Timeline) []string {
	var operations []wire.Operation
	for _, step := range s.operations {
		operations = append(operations, step.Operation)
	}
	notes := append(lenientScript(t), s.turnCaveats()...)
	if rest := s.afterFailure(operations); rest != "" && t.Outcome == Failed {
		notes = append(notes, "Not simulated: "+rest)
	}
	if s.chat == nil {
		return notes
	}
	run := channels.Run{Operations: operations, Script: s.steps, Delivered: t.Outcome == Delivered, Sends: t.Sends}
	return append(notes, s.chat.Caveats(run)...)
}

// lenientScript speaks up if a success is owed to a server that does not hold to its own hint.
func lenientScript(t *Timeline) []string {
	for i, r := range t.Requests[:max(0, len(t.Requests)-1)] {
		if r.EarlyRetry && t.Requests[i+1].OK {
			return []string{fmt.Sprintf("The script lets request %d succeed before the hint has passed, where a real server may refuse it. "+
				"For a limit that lasts, write 429@%ss.", i+2, human.Number(float64(r.HintMs)/1000))}
		}
	}
	return nil
}

// afterFailure says what follows a failed send or call, unless a whole reply or turn can show that.
func (s *Simulator) afterFailure(operations []wire.Operation) string {
	switch operation := wire.Operation(s.scenario.Operation); {
	case operation == wire.Turn && s.target.IsDocumented():
		return "a real release goes on to its own recovery, auth profiles and fallback models. Name one to see the whole turn."
	case !slices.ContainsFunc(operations, wire.Operation.IsSend):
	case s.target.IsDocumented():
		return "a real release has a delivery queue, which replays some failed sends. Name one to see what becomes of a reply."
	case s.target.Queue() == nil:
		return "the delivery queue may replay the whole send at the next gateway start, parts already delivered included."
	case operation != wire.Message:
		return "the delivery queue replays some failed sends. The operation reply shows which."
	}
	return ""
}

func (s *Simulator) turnCaveats() (notes []string) {
	var isAssumed, isTooLarge bool
	for _, step := range s.steps {
		for _, m := range s.meeting(step) {
			_, isRecorded := m.Wordings.Read(&step.Answer)
			isAssumed = isAssumed || !isRecorded && step.Kind != fault.OK
			isTooLarge = isTooLarge || step.Status == http.StatusRequestEntityTooLarge
		}
	}
	if isAssumed {
		notes = append(notes, "Not recorded: OpenClaw sorts a failure by its wording, and the script has an answer whose class is only assumed.")
	}
	if isTooLarge {
		notes = append(notes, "Not simulated: OpenClaw can take a 413 for a prompt that is too long, and then tries no fallback.")
	}
	return notes
}
