package sim

import (
	"net/http"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// runCaveats names what lies outside a whole turn, where it bears on this one.
func (s *Simulator) runCaveats(*Timeline) []string {
	var notes []string
	if !s.target.IsRecorded(release.ModelRuns) {
		notes = append(notes, "Not recorded: whole turns often change between releases, and this one is taken to be like its nearest recorded neighbour.")
	}
	if s.scripted(s.isUnrecordedInTurn) {
		notes = append(notes, "Not recorded: OpenClaw sorts a failure by its wording, and the script has an answer whose class is only assumed.")
	}
	if s.scripted(func(step fault.Step) bool { return step.Status == http.StatusRequestEntityTooLarge }) {
		notes = append(notes, "Not simulated: OpenClaw can take a 413 for a prompt that is too long, and then tries no fallback.")
	}
	return notes
}

func (s *Simulator) isUnrecordedInTurn(step fault.Step) bool {
	if step.HTML {
		return step.Status != http.StatusBadGateway && step.Status != http.StatusServiceUnavailable
	}
	return step.Status >= http.StatusMultipleChoices && !s.target.Recovery().Lists(step.Status)
}
