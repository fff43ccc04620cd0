package lint

import (
	"errors"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// These rules are about an agent's models, and the settings of its turns.

func checkAgentDropsFallbacks(p *pass) {
	for _, chain := range p.modelChains() {
		if chain.Forgone == nil {
			continue
		}
		p.report(at(chain.agent.Entry.Member("model").KeySpan, slices.Concat(chain.agent.Path, []string{"model"}),
			"the agent "+safetext.Key(chain.agent.ID)+" has no fallbacks: naming its own model drops those of agents.defaults",
			"write model: { primary, fallbacks }, with an empty list if it is meant to have none"))
	}
}

func checkRepeatedFallback(p *pass) {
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
}

func checkFallbackSharesKey(p *pass) {
	for _, chain := range p.modelChains() {
		fallbacks := chain.Models[1:]
		shares := func(m models.Model) bool { return m.Provider == chain.Models[0].Provider }
		first := slices.IndexFunc(fallbacks, shares)
		if first < 0 {
			continue
		}
		primary, err := models.For(p.Config, p.target).Provider(chain.Models[0])
		isInline := len(primary.Profiles) == 0 && primary.InlineKey
		if err != nil || primary.NeverCools || primary.Host != provider.Hosted || len(primary.Profiles) != 1 && !isInline {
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
			case isMisread(m) && !found.IsCustom:
				p.report(at(m.At, path, "this model names no provider, so by this config it is "+safetext.Model(m.Name()),
					"write PROVIDER/MODEL, or an alias from agents.defaults.models"))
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

// How the names of the models start, for the providers that a name without one is usually given to.
var modelFamilies = map[channel.ID][]string{channel.Anthropic: {"claude"}, channel.OpenAI: {"gpt", "chatgpt", "codex", "o1", "o3", "o4"}}

// isMisread reports whether a model was written without its provider, and so went to one that has no such models.
func isMisread(m models.Model) bool {
	families, isUsual := modelFamilies[channel.ID(m.Provider)]
	return isUsual && strings.Trim(m.At.Text(), `"'`) == m.ID && m.Unset() == "" && !hasAnyPrefix(strings.ToLower(m.ID), families...)
}

func checkIgnoredSetting(p *pass) {
	seen := map[string]bool{}
	for _, agent := range p.Agents() {
		for _, path := range p.SettingsPaths(agent) {
			if !seen[path] {
				p.checkSettings(path)
			}
			seen[path] = true
		}
	}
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
