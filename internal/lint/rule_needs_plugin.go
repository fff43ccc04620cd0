package lint

import (
	"errors"

	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

var ruleNeedsPlugin = Rule{
	Name:     "needs-plugin",
	Severity: Warning,
	What: "A name that neither the release nor the config supplies: a model's provider, a route that the release has dropped, " +
		"a web search provider, or a heartbeat's target channel.",
	Why:       "Unless an installed plugin has it, each request for that model fails; for the other two, OpenClaw refuses the config.",
	Example:   `{ agents: { defaults: { model: "opnai/gpt-5.4" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Correct the name, name its plugin in `plugins.entries`, or describe a model's provider in `models.providers`.",
	check:     checkProviders,
}

// checkProviders reports the models that no provider answers for. The other names come from the release's table.
func checkProviders(p *pass) {
	target := p.target
	if target.IsDocumented() {
		target, _ = release.Parse(p.table.Release, target.Source) // as for its other keys
	}
	resolver := models.For(p.Config, target)
	for _, chain := range p.modelChains() {
		for i, m := range chain.Models {
			path := chain.fallbacksPath
			if i == 0 {
				path = path[:len(path)-1]
			}
			found, err := resolver.Provider(m)
			unknown, isUnknown := errors.AsType[*models.UnknownProvider](err)
			name := safetext.Quoted(safetext.Model(m.Provider))
			switch {
			case m.At.File == nil:
			case isUnknown && unknown.Meant != "":
				p.report(at(m.At, path, "there is no provider "+name+", so this model cannot answer",
					"did you mean "+safetext.Key(unknown.Meant)+"?"))
			case !provider.CatalogOf(target).Exact: // another release's list shows a slip, but not what this one lacks
			case isUnknown:
				p.report(at(m.At, path, target.Name()+" has no provider "+name+", so this model cannot answer unless a plugin supplies it",
					"describe the provider in models.providers, or name its plugin in plugins.entries"))
			case found.IsLegacy:
				p.report(at(m.At, path, name+" is a route that "+target.Name()+" no longer has",
					"`openclaw doctor --fix` writes the model's new name"))
			}
		}
	}
}
