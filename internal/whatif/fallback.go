package whatif

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
)

// AddFallback is OpenClaw's command that gives agents.defaults one more fallback. The model's name goes after it.
const AddFallback = "openclaw models fallbacks add "

// FallbackPlace says where a new fallback for some of a config's agents goes, and whether [AddFallback] may put it there.
// That command reaches no agent with a model of its own, and writes the config as plain JSON, without its comments.
func FallbackPlace(c *config.Config, agents []config.Agent) (place string, byCommand bool) {
	if slices.ContainsFunc(agents, func(agent config.Agent) bool { return agent.Entry.Get("model") != nil }) {
		return "the agent's own model.fallbacks", false
	}
	return "agents.defaults.model.fallbacks", len(c.Files) == 0 || len(c.Files) == 1 && len(c.Files[0].Comments) == 0
}

// SpareModels returns models to suggest as fallbacks: one of the release's own for each usual provider that is not in use.
func SpareModels(target release.Target, inUse ...string) (models []string) {
	for _, alias := range []string{"sonnet", "gpt", "gemini"} {
		model := provider.CatalogOf(target).Aliased(alias)
		if from, _, found := strings.Cut(model, "/"); found && !slices.Contains(inUse, from) {
			models = append(models, model)
		}
	}
	return models
}

// longerChains returns the fallbacks with one more, and then two more, each on a provider that the chain lacks.
func (k *Case) longerChains() (chains []string) {
	const mostAdded = 2
	var inUse []string
	for _, m := range k.Chain().Models {
		inUse = append(inUse, m.Provider)
	}
	fallbacks, spare := k.Fallbacks(), SpareModels(k.Target(), inUse...)
	for _, model := range spare[:min(len(spare), mostAdded)] {
		fallbacks = append(fallbacks, model)
		chains = append(chains, settings.Of(settings.Fallbacks, fallbacks...).Text(settings.Fallbacks))
	}
	return chains
}

// WithFallback returns the case with one more fallback, on a provider that its chain lacks.
func (k *Case) WithFallback() (Remedy, bool) {
	for _, chain := range k.longerChains() {
		if other, err := k.With(settings.Of(settings.Fallbacks, chain)); err == nil {
			return Remedy{Case: other, from: k}, true
		}
	}
	return Remedy{}, false
}
