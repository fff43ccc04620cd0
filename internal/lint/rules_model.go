package lint

import (
	"errors"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// These rules are about an agent's models, and the settings of its turns.

var ruleAgentDropsFallbacks = Rule{
	Name:     "agent-drops-fallbacks",
	Severity: Warning,
	What:     "An agent that names its own model and no `fallbacks`, while `agents.defaults.model` has some.",
	Why:      "Such an agent does not inherit the default fallbacks. When its one model is down, the turn fails.",
	Example: "{ agents: {\n  defaults: { model: { primary: \"anthropic/claude-sonnet-4-5\", fallbacks: [\"openai/gpt-4.1\"] } },\n" +
		"  entries: { coder: { model: \"anthropic/claude-opus-4-5\" } },\n} }",
	ExampleOn: "2026.9.6",
	Repair:    "Give the agent `model: { primary, fallbacks }`. Write `fallbacks: []` if it is meant to have none.",
	check: func(p *pass) {
		for _, chain := range p.modelChains() {
			if chain.Forgone == nil {
				continue
			}
			p.report(at(chain.agent.Entry.Member("model").KeySpan, slices.Concat(chain.agent.Path, []string{"model"}),
				"the agent "+safetext.Key(chain.agent.ID)+" has no fallbacks: naming its own model drops those of agents.defaults",
				"write model: { primary, fallbacks }, with an empty list if it is meant to have none"))
		}
	},
}

var ruleRepeatedFallback = Rule{
	Name:     "repeated-fallback",
	Severity: Warning,
	What:     "A fallback that is the primary, or an earlier fallback, under the same name or an alias.",
	Why: "Each model is tried once, so the repeat is dropped. If it was the only fallback, OpenClaw still acts as if it had one: " +
		"it gives up sooner on a rate limit or an overload, and has nowhere to go.",
	Example: `{ agents: { defaults: { model: { primary: "openai/gpt-4.1", fallbacks: ["openai/gpt-4.1"] } } } }`,
	Repair:  "Remove it, or name another model.",
	check: func(p *pass) {
		for _, chain := range p.modelChains() {
			for _, repeat := range chain.Repeats {
				f := at(repeat.At, chain.fallbacksPath, "", "remove it, or name another model")
				switch {
				case len(chain.Models) == 1:
					f.Text = "this fallback is the primary, so there is none, yet OpenClaw gives up as early as if there were"
				case repeat.Name() == chain.Models[0].Name():
					f.Text = "this fallback is the primary, which is not tried again"
				default:
					f.Text = "this fallback is already in the list, and is not tried again"
				}
				p.report(f)
			}
		}
	},
}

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
			primary, err := models.For(p.Config, p.target).Provider(chain.Models[0])
			isInline := len(primary.Profiles) == 0 && primary.InlineKey
			if err != nil || primary.NeverCools || len(primary.Profiles) != 1 && !isInline {
				continue
			}
			recovery, target := p.recovery()
			if recovery == nil || isInline && !recovery.MarksInlineKey {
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

var ruleIgnoredSetting = Rule{
	Name:     "ignored-setting",
	Severity: Warning,
	What: "A key below `retry` in an agent's or a workspace's `settings.json` that has no effect on a turn, " +
		"or a `settings.json` that is not plain JSON.",
	Why: "OpenClaw validates nothing in these files. A turn reads only `retry.provider.maxRetries`, from 2026.9.1, " +
		"and `retry.provider.maxRetryDelayMs`, from 2026.9.6.",
	Example:         "{}",
	ExampleSettings: `{ "retry": { "maxRetries": 5 } }`,
	ExampleOn:       "2026.9.6",
	Repair:          "Move the value to the key that is read, or remove it.",
	check: func(p *pass) {
		seen := map[string]bool{}
		for _, agent := range p.Agents() {
			for _, path := range p.SettingsPaths(agent) {
				if !seen[path] {
					p.checkSettings(path)
				}
				seen[path] = true
			}
		}
	},
}

func (p *pass) checkSettings(path string) {
	f, err := p.ReadSettings(path)
	if notJSON, is := errors.AsType[*config.SettingsError](err); is {
		p.report(at(notJSON.At, nil, notJSON.Cause+", so OpenClaw ignores this whole file", "save it as a plain JSON object in UTF-8"))
	}
	if f == nil {
		return
	}
	recovery, target := p.recovery()
	if recovery == nil {
		return
	}
	for _, holder := range [][]string{{"retry"}, {"retry", "provider"}} {
		for _, m := range f.Root.Get(holder...).Members() {
			p.checkSetting(m, slices.Concat(holder, []string{m.Key}), recovery, target)
		}
	}
}

func (p *pass) checkSetting(m syntax.Member, path []string, recovery *release.Recovery, target release.Target) {
	const timeoutKey = "timeoutMs"
	reads := map[string]bool{
		settings.MaxRetries.Key: recovery.ReadsMaxRetries(), settings.MaxRetryDelay.Key: recovery.ReadsMaxRetryDelay(),
	}
	key := strings.Join(path, ".")
	if key == "retry.maxDelayMs" {
		key = settings.MaxRetryDelay.Key // its old name
	}
	if reads[key] || key == "retry.provider" || key == "retry.provider."+timeoutKey {
		return
	}
	f := at(m.KeySpan, path, "this key has no effect on a turn in "+target.Name(), "remove it")
	meant, _ := suggest.Closest("retry.provider."+m.Key, []string{settings.MaxRetries.Key, settings.MaxRetryDelay.Key})
	if reads[meant] {
		f.Repair = "the key that is read is " + meant
	}
	p.report(f)
}

// agentChain is a chain of models, and the path of its list of fallbacks.
type agentChain struct {
	models.Chain
	agent         config.Agent
	fallbacksPath []string
}

// modelChains returns the chain of each agent that has a model setting, and the default chain if another uses it.
func (p *pass) modelChains() []agentChain {
	if p.chains != nil {
		return p.chains
	}
	hasDefault := false
	for _, agent := range p.Agents() {
		own := agent.Entry.Get("model")
		if own == nil && hasDefault {
			continue
		}
		hasDefault = hasDefault || own == nil
		path := []string{"agents", "defaults", "model", "fallbacks"}
		if own.Get("fallbacks") != nil {
			path = slices.Concat(agent.Path, path[2:])
		}
		p.chains = append(p.chains, agentChain{models.For(p.Config, p.target).Chain(agent), agent, path})
	}
	return p.chains
}

// recovery is how the target recovers a turn, or nil if that is not known. With no release named, it is the latest's.
func (p *pass) recovery() (*release.Recovery, release.Target) {
	target := p.target
	if target.IsDocumented() {
		target = release.Newest()
	}
	return target.Recovery(), target
}
