package upgrade

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Setting is a value that a release refuses, and what its migration does with it.
type Setting struct {
	Path []string
	Fate fates.Fate
	// To is where OpenClaw puts a value that is moved or converted.
	To []string
	// Idle marks a setting that did nothing, so that dropping it loses nothing.
	Idle bool
	// Stored marks a dropped setting that OpenClaw keeps outside the file.
	Stored bool

	value *syntax.Node
	row   fates.Row
	// target is To in this file, which keeps its agents.list.
	target    []string
	neighbour neighbour
}

// Migration is one release's migration of one config.
type Migration struct {
	config  *config.Config
	table   *keys.Table
	release fates.Release
	index   syntax.Index
}

// New returns the migration of c by the release that table is for.
func New(c *config.Config, table *keys.Table) Migration {
	m := Migration{config: c, table: table, index: syntax.Index{}}
	if table.Exact { // another release's migration is no evidence
		m.release = fates.Release(table.Release)
	}
	return m
}

// isOfSettings reports whether f is about values that have rows of their own.
func isOfSettings(f wholeschema.Finding) bool {
	kinds := []wholeschema.Kind{wholeschema.UnknownKey, wholeschema.WrongType, wholeschema.BadChoice, wholeschema.OutOfRange}
	return slices.Contains(kinds, f.Kind)
}

// settings returns the leaves at and below a path. A list without objects is one leaf.
func (m Migration) settings(path []string, value *syntax.Node) []Setting {
	var found []Setting
	for _, member := range value.Members() {
		found = append(found, m.settings(below(path, member.Key), member.Value)...)
	}
	if slices.ContainsFunc(value.Items(), func(item *syntax.Node) bool { return item.Kind() == syntax.Object }) {
		for i, item := range value.Items() {
			found = append(found, m.settings(below(path, strconv.Itoa(i)), item)...)
		}
	}
	if found == nil {
		return []Setting{m.setting(path, value)}
	}
	return found
}

func (m Migration) setting(path []string, value *syntax.Node) Setting {
	row := m.release.Of(asListed(path), value)
	s := Setting{Path: path, Fate: row.Fate, value: value, row: row}
	s.Idle, s.Stored = isIdle(path, value), row.Fate == fates.Dropped && isStored(row.Path)
	s.neighbour = m.neighbourOf(path, value)
	if s.neighbour.then == fates.Blocks {
		s.Fate = fates.Stuck
	}
	if row.To == "" || s.Fate == fates.Stuck {
		return s
	}
	s.target = inSameRoster(row.Destination(path), path)
	s.To = m.asEntry(s.target)
	present := m.at(s.target)
	isThere := present != nil && row.Fate == fates.Moved && isSame(present, value)
	switch {
	case s.neighbour.then == fates.Yields:
		s.Fate, s.To, s.target, s.Idle = fates.Dropped, nil, s.neighbour.path, isThere
	case isReshaped(s) || isAbove(s.target, path) || row.Merges || s.displaces() || isThere && len(row.Writes) > 0:
	case present != nil:
		s.Fate, s.To, s.Idle = fates.Dropped, nil, isThere
	case row.Fate == fates.Moved && !wholeschema.Fits(m.config, value, m.table.At(s.target...)...),
		row.Times != 0 && value.Kind() != syntax.Number:
		s.Fate, s.To = fates.Unknown, nil // no release takes such a value, so none was tried
	}
	return s
}

// displaces reports whether the setting, or what is written with it, takes the place where its neighbour stands.
func (s Setting) displaces() bool {
	isTaken := slices.Equal(s.neighbour.path, s.target)
	for pattern := range s.row.Writes {
		isTaken = isTaken || slices.Equal(s.neighbour.path, s.writtenAt(pattern))
	}
	return isTaken && s.neighbour.then == fates.Wins
}

// writtenAt returns the path in this file that one of the row's writes stands for.
func (s Setting) writtenAt(pattern string) []string {
	return inSameRoster(s.row.Fill(pattern, s.Path), s.Path)
}

var (
	agentList    = []string{"agents", "list"}
	agentEntries = []string{"agents", "entries"}
)

// asListed returns the path by which an agent's setting has its row: that under
// agents.list, which every release takes. The row's wildcard fits an id as well.
func asListed(path []string) []string {
	if isAbove(agentEntries, path) {
		return slices.Concat(agentList, path[len(agentEntries):])
	}
	return path
}

// inSameRoster keeps an agent's setting in the roster that it came from.
func inSameRoster(to, from []string) []string {
	if isAbove(agentEntries, to) && isAbove(agentList, from) {
		return slices.Concat(from[:2], to[2:])
	}
	return to
}

// asEntry returns a path as OpenClaw writes it, with an agent under its id.
func (m Migration) asEntry(path []string) []string {
	const agent = 3 // agents.list.N
	if len(path) < agent || !isAbove(agentList, path) {
		return path
	}
	id := wholeschema.NormalAgentID(m.at(path[:agent]).Get("id").AsString())
	return slices.Concat([]string{"agents", "entries", id}, path[agent:])
}

// at returns the config's value at a path, or nil.
func (m Migration) at(path []string) *syntax.Node {
	n := m.config.Root
	for _, key := range path {
		n = m.child(n, key)
	}
	return n
}

func (m Migration) child(n *syntax.Node, key string) *syntax.Node {
	i, err := strconv.Atoi(key)
	if err == nil && i >= 0 && i < len(n.Items()) {
		return n.Items()[i]
	}
	member := m.index.Member(n, key)
	if member == nil {
		return nil
	}
	return member.Value
}

func below(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// isAbove reports whether path starts with prefix, or is the same.
func isAbove(prefix, path []string) bool {
	return len(prefix) <= len(path) && slices.Equal(prefix, path[:len(prefix)])
}

func isSame(a, b *syntax.Node) bool { return reflect.DeepEqual(a.Decode(), b.Decode()) }

// isIdle reports whether a setting did nothing: it is empty, OpenClaw's own bookkeeping, or a default that its wizard spells out.
func isIdle(path []string, value *syntax.Node) bool {
	switch strings.Join(path, ".") {
	case "meta.lastTouchedAt":
		return true
	case "gateway.tailscale.resetOnExit", "gateway.controlUi.allowInsecureAuth":
		return value.Kind() == syntax.Bool && !value.IsTrue()
	case "commands.useAccessGroups":
		return value.IsTrue()
	case "commands.ownerDisplay":
		return value.AsString() == "raw"
	case "logging.redactSensitive":
		return value.AsString() == "tools"
	case "memory.backend":
		return value.AsString() == "builtin"
	}
	return value.Kind() == syntax.Object && len(value.Members()) == 0
}

// isStored reports whether OpenClaw's migration copies a row's value to its own database.
func isStored(row string) bool {
	return slices.Contains([]string{"plugins.installs", "plugins.bundledDiscovery", "cron.store", "messages.tts.prefsPath"}, row) ||
		strings.HasPrefix(row, "hooks.internal.installs.")
}
