package wholeschema

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// listedAgents returns the agents that the config lists, and whether the release reads them so and all their ids are known.
func (k *checker) listedAgents() (agents []config.Agent, known bool) {
	agents = slices.DeleteFunc(k.config.Agents(), func(a config.Agent) bool { return a.Entry == nil })
	isUnknown := func(a config.Agent) bool {
		_, isSet := k.text(a.Entry.Get("id"))
		return !isSet
	}
	return agents, !slices.ContainsFunc(agents, isUnknown) && (len(agents) == 0 || len(k.table.At(agents[0].Path...)) > 0)
}

func (k *checker) ownership(agents []config.Agent) {
	if !k.table.Has(keys.Ownership) {
		return
	}
	section := k.config.Root.Get("agents")
	explicit := section.Member("ownership")
	path := []string{"agents", "ownership"}
	defaults := slices.DeleteFunc(slices.Clone(agents), func(a config.Agent) bool { return !a.Entry.Get("default").IsTrue() })
	atDefault := func(a config.Agent, problem, repair string) {
		k.breach(Ownership, a.Entry.Member("default"), append(a.Path, "default"), problem, repair)
	}
	switch {
	case len(defaults) > 1:
		atDefault(defaults[1], "more than one agent is the default", "keep default: true on one of them")
	case explicit != nil && len(defaults) == 1:
		atDefault(defaults[0], "no agent may be the default once agents.ownership is set", "remove one of the two")
	case explicit != nil && len(agents) == 0:
		k.breach(Ownership, explicit, path, "agents.ownership is set, but there is no agent", "remove it, or add an agent to agents.entries")
	case explicit == nil && len(defaults) == 0 && len(agents) > 1:
		k.breach(Ownership, section.Member(agents[0].Path[1]), path, "there are several agents, and nothing says which of them answers",
			`give one default: true, or set agents.ownership to "explicit" and bind each channel to an agent`)
	}
}

func (k *checker) rosterIDs(agents []config.Agent) {
	section := k.config.Root.Get("agents")
	if !k.table.Has(keys.Roster) || section.Get("list") == nil {
		return
	}
	if section.Get("entries") != nil {
		k.breach(Roster, section.Member("list"), []string{"agents", "list"}, "agents has both list and entries",
			"move the agents of list into entries")
		return
	}
	seen := map[string]bool{}
	for _, a := range agents {
		id, _ := k.text(a.Entry.Get("id"))
		if id != a.ID {
			k.breach(Roster, a.Entry.Member("id"), append(a.Path, "id"), "this agent's id is not in its plain form",
				"use up to 64 lower-case letters, digits, - and _")
		} else if seen[id] {
			k.breach(Roster, a.Entry.Member("id"), append(a.Path, "id"), "two agents have the same id", "give each its own")
		}
		seen[id] = true
	}
}

// agentFolders checks that no two agents keep their state in one folder.
func (k *checker) agentFolders(agents []config.Agent) {
	seen := map[string]bool{}
	for _, a := range agents {
		folder, known := k.text(a.Entry.Get("agentDir"))
		if folder != "" && known && seen[folder] && k.table.Has(keys.AgentFolders) {
			k.breach(Conflict, a.Entry.Member("agentDir"), append(a.Path, "agentDir"), "two agents have the same agentDir", "give each its own")
		}
		seen[folder] = true
	}
}

// references checks the keys that name an agent.
func (k *checker) references(agents []config.Agent) {
	implicitMain := k.table.Has(keys.ImplicitMain)
	var ids []string
	listed := map[string]bool{}
	for _, a := range k.config.Agents() { // with none listed, that is main
		ids, listed[a.ID] = append(ids, a.ID), true
	}
	check := func(pattern string, isRefused func(id string) bool) {
		Visit(k.config.Root, pattern, func(path []string, m *syntax.Member) {
			id, known := k.text(m.Value)
			isBroadcast := path[0] == "broadcast"
			if m.Value.Kind() != syntax.String || !known || listed[NormalAgentID(id)] || !isRefused(id) && !isBroadcast {
				return
			}
			repair := "add the agent, or correct the id"
			if len(k.findings) < mostSuggested {
				repair = safetext.Scrub(suggest.Advice(id, ids[:min(len(ids), mostSuggested)]))
			}
			problem := Name(path) + " names the agent " + safetext.Quoted(safetext.Key(id)) + ", which the config does not have"
			if f := k.breach(Binding, m, path, problem, repair); !isRefused(id) {
				f.Doubt = Tolerated
			}
		})
	}
	check("bindings.*.agentId", func(id string) bool {
		return k.table.Has(keys.Binding) && (implicitMain && id != config.MainAgent || !implicitMain && len(agents) > 0)
	})
	for _, pattern := range []string{"agents.defaults.heartbeat|systemAgent.agentId", "talk.agentId"} {
		check(pattern, func(string) bool { return k.table.Has(keys.AgentTargets) })
	}
	for _, pattern := range []string{"broadcast.*.*", "broadcast.*.agents.*"} {
		check(pattern, func(string) bool {
			return k.table.Has(keys.Broadcast) && len(agents) > 0 || k.table.Has(keys.BroadcastMain)
		})
	}
}

// mostSuggested bounds the search for the agent that was meant.
const mostSuggested = 20

// NormalAgentID returns the id by which OpenClaw knows an agent.
func NormalAgentID(id string) string { return cmp.Or(config.PlainID(id), config.MainAgent) }
