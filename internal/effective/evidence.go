package effective

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/bearing"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Claim states the target, and how sure we are of this channel on it.
func (s *Setup) Claim() release.Claim { return s.ClaimOf(s.Area()) }

// ClaimOf is [Setup.Claim] for other areas. It is only inferred while the setup is off the path that was recorded.
func (s *Setup) ClaimOf(area release.Area) release.Claim {
	reason := s.Doubt()
	if reason == "" {
		return s.target.Claim(area)
	}
	claim := s.target.Remarked(reason).Claim(area)
	if claim.Evidence == release.Recorded {
		claim.Evidence = release.Inferred
	}
	return claim
}

// Doubt returns the weightiest way in which the setup differs from what was recorded, or "".
func (s *Setup) Doubt() string {
	switch {
	case s.Channel().IsChat():
		objects := []*syntax.Node{s.config.Root.Get("channels", string(s.Channel()))}
		if own := s.accounts.Entry(s.account.Real()); own != nil {
			objects = append(objects, own.Value)
		}
		return bearing.Unmodelled(bearing.Place(s.Channel()), objects...)
	case s.chain == nil && s.inputs.Channel != s.Channel():
		return fmt.Sprintf("a single call to %s is taken for one to %s", s.Name(), s.Channel())
	case s.chain == nil:
		return ""
	}
	for _, doubtOf := range []func(link) string{unsetDoubt, runtimeDoubt, s.modelDoubt, s.wordingDoubt} {
		for _, l := range s.links {
			if reason := doubtOf(l); reason != "" {
				return reason
			}
		}
	}
	return ""
}

func unsetDoubt(l link) string {
	if l.Unset() == "" {
		return ""
	}
	return safetext.Setting(l.Unset()) + " is not set here, so the model is not known"
}

func runtimeDoubt(l link) string {
	switch runtime, name := l.runtime, safetext.Model(l.Name()); {
	case runtime.Name == "":
		return ""
	case runtime.IfInstalled:
		return `assumes agentRuntime.id "openclaw", not Codex`
	default:
		return fmt.Sprintf(`%s runs in %s, whose own retries are not simulated; agentRuntime.id "openclaw" picks the built-in runtime`,
			name, runtime.Name)
	}
}

func (s *Setup) modelDoubt(l link) string {
	switch name := safetext.Model(l.Name()); {
	case l.provider.IsLegacy:
		return name + " is on a route that `openclaw doctor --fix` rewrites"
	case l.PinsProfile:
		return name + " is pinned to one auth profile, but all of its provider's are tried here"
	}
	return s.models.Unmodelled(s.agent, l.Model)
}

func (s *Setup) wordingDoubt(l link) string {
	name, api := safetext.Model(l.provider.ID), l.provider.API.Protocol().API
	switch wordings := provider.WordingsOf(s.target, l.provider.ID, api); {
	case api != l.provider.API:
		return fmt.Sprintf("%s's API was not recorded, and is taken for %s", name, api)
	case !wordings.IsOwn && !l.provider.IsCustom:
		return fmt.Sprintf("%s's errors were not recorded, and are taken for the usual ones of %s", name, api)
	case s.target.Claim(s.Area()).Evidence != release.Recorded: // the claim says already that another release speaks for it
	case !wordings.Exact || !provider.CatalogOf(s.target).Exact:
		return "its providers are taken from a neighbouring release"
	}
	return ""
}

// otherChoices says what, beyond the agent's chain, can pick a turn's model or key.
func (s *Setup) otherChoices() (notes []string) {
	add := func(setting *syntax.Node, text string) {
		if setting != nil {
			notes = append(notes, fmt.Sprintf(text, OriginAt(setting.Span)))
		}
	}
	root := s.config.Root
	add(root.Get("channels", "modelByChannel"), "In the chats that modelByChannel names (%s), another model answers.")
	add(cmp.Or(s.agent.Entry.Get("heartbeat", "model"), root.Get("agents", "defaults", "heartbeat", "model")),
		"A heartbeat starts from a model of its own (%s).")
	if slices.ContainsFunc(s.links, func(l link) bool { return len(l.provider.Profiles) > 1 }) {
		notes = append(notes, "An order of auth profiles that `openclaw models auth order` has stored overrides the config's.")
	}
	return notes
}
