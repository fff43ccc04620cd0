package wholeschema

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// beyondTable applies the rules that tie one key to another.
func (k *checker) beyondTable() {
	// A rule reads a section only if its values are of the right types, and known.
	unsound := map[string]bool{}
	for _, f := range k.findings {
		if len(f.Path) > 0 && f.Kind != UnknownKey && f.Kind != UnknownChannel {
			unsound[f.Path[0]] = true
		}
	}
	start := len(k.findings)
	if agents, known := k.listedAgents(); known && !unsound["agents"] {
		k.ownership(agents)
		k.rosterIDs(agents)
		k.agentFolders(agents)
		k.references(agents)
	}
	k.refinements()
	k.pluginNames()
	if !unsound["models"] {
		k.providers()
	}
	if !unsound["channels"] {
		k.directMessages("telegram")
		k.directMessages("discord")
	}
	// A user's own schema says nothing of these rules, so they are a neighbour's.
	for i := start; k.table.Own && i < len(k.findings); i++ {
		if f := &k.findings[i]; f.Refused() {
			f.Doubt = OtherRelease
		}
	}
}

// breach reports a broken rule at m, which path leads to.
func (k *checker) breach(kind Kind, m *syntax.Member, path []string, problem, repair string) *Finding {
	k.path = path
	f := k.report(kind, m, m.Value, k.table.Root)
	f.problem, f.Repair = problem, repair
	return f
}

// pluginNames checks the keys that name what the release, or else a plugin, must have.
func (k *checker) pluginNames() {
	check := func(pattern, what string, builtIn func() []string) {
		Visit(k.config.Root, pattern, func(path []string, m *syntax.Member) {
			id, known := k.text(m.Value)
			names := builtIn()
			if id == "" || !known || len(names) == 0 || slices.Contains(names, config.FoldID(id)) || k.config.Plugins().Has(id) {
				return
			}
			problem := "the " + what + " " + safetext.Quoted(safetext.Key(id)) + " is not built in, so the config is refused unless a plugin has it"
			repair := "if a plugin has it, name that in plugins.entries"
			if meant, ok := suggest.Closest(id, names); ok {
				repair = "did you mean " + meant + "?"
			}
			k.breach(NeedsPlugin, m, path, problem, repair).Doubt = ForeignPlugin
		})
	}
	check("tools.web.search.provider", "web search", k.table.Searches.Strings)
	targets := func() []string { return append([]string{"last", "none", "owner"}, k.table.Channels()...) }
	check("agents.defaults.heartbeat.target", "channel", targets)
	check("agents.entries|list.*.heartbeat.target", "channel", targets)
}

func (k *checker) providers() {
	if !k.table.Has(keys.Provider) {
		return
	}
	providers := k.config.Root.Get("models", "providers").Members()
	for i, m := range providers {
		for _, key := range []string{"baseUrl", "models"} {
			if m.Value.Get(key) == nil && !k.table.KnowsProvider(config.FoldID(m.Key)) {
				k.breach(Provider, &providers[i], []string{"models", "providers", m.Key, key},
					"the provider "+safetext.Key(m.Key)+" is not built in, so it needs "+key,
					"give it both baseUrl and models; an empty array of models will do")
			}
		}
	}
}

// directMessages checks that a channel's dmPolicy lets somebody in. Accounts bring
// lists of their own, so a channel that has any is left alone.
func (k *checker) directMessages(id string) {
	channel := k.config.Root.Get("channels", id)
	if channel.Get("accounts") != nil || channel.Get("dm", "allowFrom") != nil {
		return
	}
	allowed := channel.Get("allowFrom").Items()
	mayBeEveryone := func(n *syntax.Node) bool {
		text, known := k.text(n)
		return !known || config.FoldID(text) == "*"
	}
	var problem, repair string
	switch policy, _ := k.text(channel.Get("dmPolicy")); {
	case policy == "open" && !slices.ContainsFunc(allowed, mayBeEveryone):
		problem, repair = `is open, but allowFrom lacks "*"`, `add "*" to allowFrom if everyone may write to the bot`
	case policy == "allowlist" && len(allowed) == 0:
		problem, repair = "asks for a list, but allowFrom names nobody", "list the senders in allowFrom"
	default:
		return
	}
	path := []string{"channels", id, "dmPolicy"}
	k.breach(OpenDMs, channel.Member("dmPolicy"), path, safetext.Path(path)+" "+problem, repair).Doubt = Tolerated
}
