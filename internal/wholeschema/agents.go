package wholeschema

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

const mainAgent = "main"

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
		k.breach(Roster, section.Member("list"), []string{"agents", "list"}, "agents has both list and entries", "move the agents of list into entries")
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

func (k *checker) bindings(agents []config.Agent) {
	implicitMain := k.table.Has(keys.ImplicitMain)
	if !k.table.Has(keys.Binding) || len(agents) == 0 && !implicitMain {
		return
	}
	listed := map[string]bool{mainAgent: len(agents) == 0}
	for _, a := range agents {
		listed[a.ID] = true
	}
	for i, binding := range k.config.Root.Get("bindings").Items() {
		m := binding.Member("agentId")
		if m == nil {
			continue
		}
		id, known := k.text(m.Value)
		if known && !listed[NormalAgentID(id)] && (id != mainAgent || !implicitMain) {
			k.breach(Binding, m, []string{"bindings", strconv.Itoa(i), "agentId"}, "this binding names an agent that the config does not have",
				"correct the id, or add the agent under agents")
		}
	}
}

// NormalAgentID returns the id by which OpenClaw knows an agent.
func NormalAgentID(id string) string { return cmp.Or(config.PlainID(id), mainAgent) }
