package models

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Codex is the runtime in which a plain OpenAI model runs, if its plugin is installed.
const Codex = "codex"

const claudeCLI = "claude-cli"

// Runtime is the program that calls a model and retries it. The zero value is OpenClaw's own.
type Runtime struct {
	// Name is safe to print.
	Name string
	// IfInstalled says that it is used only if its plugin is installed, which the config does not show.
	IfInstalled bool
}

// IsCertain reports whether another program is known to make the calls, so that no simulation speaks for them.
func (r Runtime) IsCertain() bool { return r.Name != "" && !r.IfInstalled }

// Runtime returns the runtime of an agent's model, as OpenClaw's resolveAgentHarnessPolicy picks it.
func (r Resolver) Runtime(agent config.Agent, m Model) Runtime {
	switch chosen := r.chosenRuntime(agent, m); {
	case chosen == "openclaw" || chosen == "pi":
		return Runtime{}
	case chosen != "":
		return Runtime{Name: safetext.Key(chosen)}
	case r.catalog.IsProgram(m.Provider) || m.Provider == Codex:
		return Runtime{Name: m.Provider}
	case m.Provider == anthropic && r.hasLogin(claudeCLI):
		return Runtime{Name: claudeCLI}
	case m.Provider != defaultProvider || r.leavesCodex(agent, m):
		return Runtime{}
	}
	plugins := r.config.Root.Get("plugins")
	isOff := func(n *syntax.Node) bool { return n.Kind() == syntax.Bool && !n.IsTrue() }
	names := func(list string) bool {
		return slices.ContainsFunc(plugins.Get(list).Items(), func(id *syntax.Node) bool { return r.id(id) == Codex })
	}
	if isOff(plugins.Get("enabled")) || isOff(plugins.Get("entries", Codex, "enabled")) || names("deny") ||
		len(plugins.Get("allow").Items()) > 0 && !names("allow") {
		return Runtime{}
	}
	return Runtime{Name: Codex, IfInstalled: !r.config.Plugins().Has(Codex)}
}

// chosenRuntime returns the first agentRuntime.id that applies to a model, or "".
func (r Resolver) chosenRuntime(agent config.Agent, m Model) string {
	entry := r.providerEntry(m.Provider)
	wildcard := Model{Provider: m.Provider, ID: "*"}
	for _, holder := range slices.Concat(r.settingsOf(agent, m), []*syntax.Node{r.offered(entry, m.ID)}, r.settingsOf(agent, wildcard)) {
		if id := r.id(holder.Get("agentRuntime", "id")); id != "" {
			return strings.TrimPrefix(strings.TrimPrefix(id, "auto"), "default")
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(r.id(entry.Get("agentRuntime", "id")), "auto"), "default")
}

// settingsOf returns a model's entries in the agent's `models` and then in the default one.
func (r Resolver) settingsOf(agent config.Agent, m Model) []*syntax.Node {
	var entries []*syntax.Node
	for _, entry := range slices.Concat(agent.Entry.Get("models").Members(), r.agentDefault("models").Members()) {
		if listed, _ := r.split(entry.Key, defaultProvider); listed.Name() == m.Name() {
			entries = append(entries, entry.Value)
		}
	}
	return entries
}

// leavesCodex reports whether the config shapes an OpenAI model's requests in a way that Codex cannot.
func (r Resolver) leavesCodex(agent config.Agent, m Model) bool {
	for _, setting := range r.providerEntry(m.Provider).Members() {
		address, err := url.Parse(r.text(setting.Value))
		isUsual := setting.Key == "api" && provider.API(r.text(setting.Value)) != provider.OpenAICompletions ||
			setting.Key == "baseUrl" && err == nil && slices.Contains([]string{"api.openai.com", "chatgpt.com", ""}, address.Host)
		if !isUsual && r.catalog.LeavesCodex(setting.Key) {
			return true
		}
	}
	params := cmp.Or(agent.Entry.Get("params"), r.agentDefault("params")).Members()
	for _, entry := range r.settingsOf(agent, m) {
		params = slices.Concat(params, slices.DeleteFunc(slices.Clone(entry.Get("params").Members()), func(param syntax.Member) bool {
			return param.Key == "thinking" || strings.HasPrefix(param.Key, "fast") // Codex takes these
		}))
	}
	return len(params) > 0 && r.catalog.LeavesCodex(provider.AgentParams)
}
