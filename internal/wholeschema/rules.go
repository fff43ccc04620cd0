package wholeschema

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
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

// hasForeignPlugin reports whether the config loads or names a plugin that the release does not ship.
// Such a plugin can add a channel, or replace the schema of a built-in one.
func (k *checker) hasForeignPlugin(plugins config.Plugins) bool {
	for id := range plugins {
		if !k.table.HasChannel(id) && !k.table.BundlesPlugin(id) {
			return true
		}
	}
	return len(k.config.Root.Get("plugins", "load", "paths").Items()) > 0
}

// channels weighs the findings under channels, and adds those about their ids.
func (k *checker) channels() {
	written := k.config.Root.Get("channels")
	members := written.Members()
	if len(members) == 0 {
		return
	}
	plugins := k.config.Plugins()
	foreign := k.hasForeignPlugin(plugins)
	for i := range k.findings {
		f := &k.findings[i]
		inChannel := len(f.Path) > 1 && f.Path[0] == "channels" && keys.IsChannelID(f.Path[1])
		number, _ := f.Value.AsNumber()
		switch {
		case !inChannel || !f.Refused():
		case f.Kind == OutOfRange && !js.IsFinite(number):
			f.Doubt = NotFinite
		case foreign && !channel.ID(f.Path[1]).HasBlock(): // nobody replaces these, and many who use them have some other plugin
			f.Doubt = ForeignPlugin
		}
	}

	section, _ := k.table.Root.Named("channels")
	if _, open := section.Others(); !open {
		return
	}
	builtIn := k.table.Channels()
	for i, m := range members {
		if !keys.IsChannelID(m.Key) || slices.Contains(builtIn, m.Key) || plugins.Has(m.Key) {
			continue
		}
		k.path = []string{"channels", m.Key}
		f := k.report(UnknownChannel, &members[i], m.Value, section)
		f.Span, f.Parent = m.KeySpan, written
		const distinctive = 5 // a shorter name that is one letter from a built-in one may be a plugin's
		meant, _ := suggest.Closest(m.Key, builtIn)
		switch misspelt := len(meant) >= distinctive || meant != "" && suggest.Fold(m.Key) == meant; {
		case foreign || !misspelt || m.Key != strings.TrimSpace(m.Key): // OpenClaw trims an id
			f.Doubt = ForeignPlugin
		case strings.EqualFold(m.Key, meant) && !k.table.Has(keys.KnownChannels):
			f.Doubt = Tolerated
		}
	}
}
