package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// MainAgent is the agent of a config that lists none.
const MainAgent = "main"

// Agent is one of the agents that answer with a model.
type Agent struct {
	ID        string
	IsDefault bool
	// Entry holds the agent's own settings, and Path leads to it. Both are nil
	// for the one agent of a config that lists none.
	Entry *syntax.Node
	Path  []string
}

// Agents returns the agents of agents.entries or of the older agents.list.
// There is always one, and exactly one is the default.
func (c *Config) Agents() []Agent {
	var agents []Agent
	add := func(name string, entry *syntax.Node, path ...string) {
		agents = append(agents, Agent{ID: cmp.Or(spellID(name), MainAgent), Entry: entry, Path: path})
	}
	for _, m := range c.Root.Get("agents", "entries").Members() {
		add(m.Key, m.Value, "agents", "entries", m.Key)
	}
	if len(agents) == 0 {
		for i, entry := range c.Root.Get("agents", "list").Items() {
			add(c.text(entry.Get("id")), entry, "agents", "list", strconv.Itoa(i))
		}
	}
	if len(agents) == 0 {
		add(MainAgent, nil)
	}
	marked := slices.IndexFunc(agents, func(a Agent) bool { return a.Entry.Get("default").IsTrue() })
	agents[max(0, marked)].IsDefault = true
	return agents
}

// DefaultAgent returns the agent that gets the messages which no binding claims.
// Several agents under explicit ownership have none.
func (c *Config) DefaultAgent() (agent Agent, found bool) {
	agents := c.Agents()
	isExplicit := c.text(c.Root.Get("agents", "ownership")) == "explicit"
	return agents[slices.IndexFunc(agents, func(a Agent) bool { return a.IsDefault })], !isExplicit || len(agents) == 1
}

// Agent finds an agent by its id. The empty id is the one that answers an ordinary chat.
func (c *Config) Agent(id string) (Agent, error) {
	if id == "" {
		return c.answeringAgent(), nil
	}
	var ids []string
	for _, a := range c.Agents() {
		if a.ID == spellID(id) {
			return a, nil
		}
		ids = append(ids, safetext.Key(a.ID))
	}
	return Agent{}, fmt.Errorf("there is no agent %s: %s", safetext.Quoted(id), suggest.Advice(id, ids))
}

// answeringAgent returns the default agent. Where there is none, it goes by OpenClaw's routing: the first agent
// that is bound to a whole channel or account, then the system agent, and then the first that is bound to less.
func (c *Config) answeringAgent() Agent {
	first, isDefault := c.DefaultAgent()
	if isDefault {
		return first
	}
	var wide, narrow []*syntax.Node
	for _, b := range c.Root.Get("bindings").Items() {
		if match := b.Get("match"); cmp.Or(match.Get("peer"), match.Get("guildId"), match.Get("teamId")) == nil {
			wide = append(wide, b.Get("agentId"))
		} else {
			narrow = append(narrow, b.Get("agentId"))
		}
	}
	agents := c.Agents()
	for _, name := range slices.Concat(wide, []*syntax.Node{c.agentDefault("systemAgent", "agentId")}, narrow) {
		if i := slices.IndexFunc(agents, func(a Agent) bool { return a.ID == c.agentID(name) }); name != nil && i >= 0 {
			return agents[i]
		}
	}
	return first
}

func (c *Config) agentID(name *syntax.Node) string { return cmp.Or(spellID(c.text(name)), MainAgent) }

// text returns a string as OpenClaw uses it, and "" for any other value.
func (c *Config) text(n *syntax.Node) string { return strings.TrimSpace(c.Substitute(n.AsString())) }

// agentDefault returns a setting below agents.defaults.
func (c *Config) agentDefault(keys ...string) *syntax.Node {
	return c.Root.Get("agents", "defaults").Get(keys...)
}
