package upgrade

import (
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// losesDefaultAgent reports whether the migration fails on a sound roster, as that of some
// releases does when there are several agents and only default: true says which answers.
func (m Migration) losesDefaultAgent(faults []Fault) bool {
	agents := m.config.Root.Get("agents")
	count := len(agents.Get("list").Items()) + len(agents.Get("entries").Members())
	if count < 2 || agents.Get("ownership") != nil || slices.ContainsFunc(faults, func(f Fault) bool { return f.Kind == wholeschema.Roster }) {
		return false
	}
	outcome, _ := m.release.In(fates.DefaultAgent)
	return !outcome.Heals
}

// fixAgents keeps agents.list, which every release takes, where OpenClaw would turn it into agents.entries.
func (m Migration) fixAgents(f Fault) (Fix, bool) {
	switch f.situation {
	case fates.NoDefaultAgent, fates.NoDefaultEntry:
		return markFirstAgent(f.Value)
	case fates.TwoDefaultAgents:
		return Fix{
			Help: "keep default: true on the first alone, which is the one that older releases chose",
			Does: "removes this mark", Unsafe: true, Edits: edit.Remove(f.Member.KeySpan),
		}, true
	case fates.IrregularID, fates.RepeatedID:
		return m.renameAgent(f.Value)
	default:
		return Fix{}, false
	}
}

func markFirstAgent(roster *syntax.Node) (Fix, bool) {
	var first *syntax.Node
	if roster.Kind() == syntax.Object {
		first = roster.Members()[0].Value
	} else {
		first = roster.Items()[0]
	}
	fix := Fix{Help: "give the first default: true, since older releases took it for the default", Does: "adds that"}
	if mark := first.Get("default"); mark != nil {
		fix.Unsafe, fix.Edits = true, []edit.Edit{edit.Replace(mark.Span, "true")}
	} else {
		fix.Edits = edit.Insert(first.Span, edit.Entry{Key: "default", Value: "true"})
	}
	return fix, true
}

// renameAgent writes an id as OpenClaw knew it. One that an earlier agent has gets a number.
func (m Migration) renameAgent(written *syntax.Node) (Fix, bool) {
	if strings.Contains(written.AsString(), "${") {
		return Fix{}, false
	}
	agents := m.config.Root.Get("agents", "list").Items()
	idOf := func(agent *syntax.Node) string { return wholeschema.NormalAgentID(agent.Get("id").AsString()) }
	holder := func(id string) int {
		return slices.IndexFunc(agents, func(a *syntax.Node) bool { return idOf(a) == id })
	}

	id := wholeschema.NormalAgentID(written.AsString())
	fix := Fix{Help: "write it as OpenClaw knows it: in lower case, with dashes for other characters", Does: "rewrites it"}
	if agents[holder(id)].Get("id") != written {
		fix = Fix{Help: "give it an id of its own: older releases used only the first agent with this one", Does: "numbers it", Unsafe: true}
		const longestStem = 56 // an id has up to 64 characters
		stem := id[:min(len(id), longestStem)]
		for n := 2; holder(id) >= 0; n++ {
			id = stem + "-" + strconv.Itoa(n)
		}
	}
	names := []*syntax.Node{written}
	if !fix.Unsafe {
		names = append(names, m.inBroadcast(written.AsString())...)
	}
	for _, name := range names {
		fix.Edits = append(fix.Edits, edit.Replace(name.Span, edit.QuoteLike(name.Span, id)))
	}
	return fix, true
}

// inBroadcast returns where broadcast names an agent. It is the one place where OpenClaw compares ids as they are written.
func (m Migration) inBroadcast(id string) (names []*syntax.Node) {
	for _, peer := range m.config.Root.Get("broadcast").Members() {
		for _, name := range slices.Concat(peer.Value.Items(), peer.Value.Get("agents").Items()) {
			if name.AsString() == id {
				names = append(names, name)
			}
		}
	}
	return names
}
