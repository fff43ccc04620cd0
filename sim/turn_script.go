package sim

import (
	"fmt"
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
func (s *Simulator) meeting(step fault.Step) []*outer.Candidate {
	return slices.DeleteFunc(slices.Clone(s.chain), func(m *outer.Candidate) bool { return !m.Target.IsNamed(step.On) })
}

// problemInTurn says which of a step's names the turn does not have, or returns "".
func (s *Simulator) problemInTurn(step fault.Step) string {
	var names []string
	var wordings []*provider.Wordings
	hasProfile := step.Profile == ""
	for _, m := range s.meeting(step) {
		wordings = append(wordings, m.Wordings)
		for _, profile := range m.Profiles {
			names = append(names, wire.ProfileName(profile.ID.String()))
			hasProfile = hasProfile || wire.ProfileName(profile.ID.Real()) == step.Profile
		}
	}
	switch {
	case len(wordings) == 0:
		for _, model := range s.models() {
			provider, _, _ := strings.Cut(model, "/")
			names = append(names, provider, model)
		}
		return fmt.Sprintf("the turn uses no provider or model %s: %s", safetext.Quoted(step.On), suggest.Advice(step.On, sorted(names)))
	case !hasProfile && len(names) == 0:
		return "profile= picks among auth profiles, and the turn has none there: declare them under auth.profiles, or use --auth-profiles"
	case !hasProfile:
		return fmt.Sprintf("the turn has no auth profile %s: it has %s", safetext.Quoted(step.Profile), strings.Join(sorted(names), ", "))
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
	return fmt.Sprintf("no provider that gets this step words a %d as %s: body takes html, or use %s",
		step.Status, safetext.Quoted(step.Body), strings.Join(sorted(choices), ", "))
}

// sorted returns the names in order, once each.
func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
