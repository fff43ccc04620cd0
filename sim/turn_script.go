package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// meeting returns the models whose requests a step's on= lets it answer.
func (s *Simulator) meeting(step fault.Step) []*outer.Model {
	return slices.DeleteFunc(slices.Clone(s.chain), func(m *outer.Model) bool {
		return !(&wire.Target{Model: m.Name}).Meets(&fault.Step{On: step.On})
	})
}

// problemInTurn says which of a step's names the turn does not have, or returns "".
func (s *Simulator) problemInTurn(step fault.Step) string {
	if step.On == "" && step.Profile == "" && step.Body == "" {
		return ""
	}
	var profiles []string
	var wordings []*provider.Wordings
	hasProfile := step.Profile == ""
	for _, m := range s.meeting(step) {
		wordings = append(wordings, m.Wordings)
		for _, profile := range m.Provider.Profiles {
			profiles = append(profiles, wire.ProfileName(profile.ID.String()))
			hasProfile = hasProfile || wire.ProfileName(profile.ID.Real()) == step.Profile
		}
	}
	switch {
	case len(wordings) == 0:
		var providers, models []string
		for _, m := range s.chain {
			providers, models = append(providers, providerOf(m.Name.String())), append(models, m.Name.String())
		}
		advice := suggest.Advice(step.On, distinct(append(providers, models...)))
		return fmt.Sprintf("the turn uses no provider or model %s: %s", safetext.Quoted(step.On), advice)
	case !hasProfile && len(profiles) == 0:
		return "profile= picks among auth profiles, and the turn has none there: declare them under auth.profiles, or use --auth-profiles"
	case !hasProfile:
		return fmt.Sprintf("the turn has no auth profile %s: it has %s", safetext.Quoted(step.Profile), strings.Join(distinct(profiles), ", "))
	}
	return unknownBody(step, wordings...)
}

// unknownBody lists the providers' wordings if none of them has the step's, and otherwise returns "".
func unknownBody(step fault.Step, wordings ...*provider.Wordings) string {
	var choices []string
	for _, w := range wordings {
		if step.Body == "" || step.HTML || w.Has(&step.Answer) {
			return ""
		}
		choices = append(choices, w.Bodies()...)
	}
	slices.Sort(choices)
	return fmt.Sprintf("no provider that gets this step words a %d as %s: body takes html, or use %s",
		step.Status, safetext.Quoted(step.Body), strings.Join(slices.Compact(choices), ", "))
}

func distinct(names []string) (kept []string) {
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// namesItsWait reports whether a step's retry_after reaches OpenClaw in the text of a model's error.
func namesItsWait(m *outer.Model, step fault.Step) bool {
	reading, _ := m.Wordings.Read(&step.Answer)
	return reading.NamesWait || m.Protocol.AsksAllowance && step.Body == fault.UsageBody
}

// runCaveats names what lies outside a whole turn, where it bears on this one.
func (s *Simulator) runCaveats() []string {
	var notes []string
	if s.scripted(s.isUnrecordedInTurn) {
		notes = append(notes, "Not recorded: OpenClaw sorts a failure by its wording, and the script has an answer whose class is only assumed.")
	}
	if s.scripted(func(step fault.Step) bool { return step.Status == http.StatusRequestEntityTooLarge }) {
		notes = append(notes, "Not simulated: OpenClaw can take a 413 for a prompt that is too long, and then tries no fallback.")
	}
	return notes
}

func (s *Simulator) isUnrecordedInTurn(step fault.Step) bool {
	return step.Kind != fault.OK && slices.ContainsFunc(s.meeting(step), func(m *outer.Model) bool {
		_, isRecorded := m.Wordings.Read(&step.Answer)
		return !isRecorded
	})
}
