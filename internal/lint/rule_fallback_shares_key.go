package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

var ruleFallbackSharesKey = Rule{
	Name:     "fallback-shares-key",
	Severity: Warning,
	What:     "A fallback that uses the primary's only key. It is a note if the chain also has a model of another provider.",
	Why: "A 401 or a billing error puts the key on cooldown for every model, so the fallback is skipped without a request. " +
		"Before 2026.8.1 an overload or a 404 does the same.",
	Example: "{\n  agents: { defaults: { model: { primary: \"openai/gpt-4.1\", fallbacks: [\"openai/gpt-4.1-mini\"] } } },\n" +
		"  auth: { profiles: { \"openai:default\": { provider: \"openai\", mode: \"api_key\" } } },\n}",
	Repair: "Add a fallback from another provider, or a second auth profile.",
	check: func(p *pass) {
		for _, chain := range p.modelChains() {
			fallbacks := chain.Models[1:]
			shares := func(m models.Model) bool { return m.Provider == chain.Models[0].Provider }
			first := slices.IndexFunc(fallbacks, shares)
			if first < 0 {
				continue
			}
			recovery, target := p.recovery()
			if recovery == nil || !p.hasOneCoolingKey(chain.Models[0], recovery) {
				continue
			}
			f := at(fallbacks[first].At, chain.fallbacksPath,
				"this fallback shares the primary's only key, so it is skipped after one 401 or billing error",
				"add a fallback from another provider, or a second auth profile")
			if recovery.Cooldown(release.Overloaded).AllModels {
				f.Text += ", and on " + target.Name() + " after one overload"
			}
			if slices.ContainsFunc(fallbacks, func(m models.Model) bool { return !shares(m) }) {
				f.Severity, f.Repair = Note, "the fallback from another provider answers then; a second auth profile would keep this one in play"
			}
			p.report(f)
		}
	},
}

func (p *pass) hasOneCoolingKey(m models.Model, recovery *release.Recovery) bool {
	provider, err := models.For(p.Config, p.target).Provider(m)
	if err != nil || provider.NeverCools {
		return false
	}
	return len(provider.Profiles) == 1 || len(provider.Profiles) == 0 && provider.InlineKey && recovery.MarksInlineKey
}
