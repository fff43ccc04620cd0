package upgrade

import (
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
)

// neighbour is a setting of the config that changes what the release does with another.
type neighbour struct {
	path []string
	then fates.Then
}

// neighbourOf returns the neighbour that decides for the value at path, or the zero value.
func (m Migration) neighbourOf(path []string, value *syntax.Node) (decisive neighbour) {
	listed := asListed(path)
	for _, n := range m.release.Neighbours(listed, value) {
		if !n.Then.Outweighs(decisive.then) {
			continue
		}
		pattern := n.Keys(listed)
		if isAbove(agentList, pattern) && m.at(agentList) == nil {
			pattern = slices.Concat(agentEntries, pattern[len(agentList):])
		}
		// The same value in both places is no conflict.
		matters := func(other *syntax.Node) bool {
			return n.Matters(other) && (n.Then != fates.Blocks || n.Value != nil || !isSame(other, value))
		}
		if found := m.find(m.config.Root, nil, pattern, path, matters); found != nil {
			decisive = neighbour{found, n.Then}
		}
	}
	return decisive
}

// find returns the path of a value that matters and that pattern leads to from n, which stands at the path at; or nil.
// own is the path of the setting whose neighbour is sought.
func (m Migration) find(n *syntax.Node, at, pattern, own []string, matters func(*syntax.Node) bool) []string {
	switch {
	case n == nil || len(pattern) == 0 && !matters(n):
		return nil
	case len(pattern) == 0:
		return at
	case pattern[0] != fates.Wildcard && pattern[0] != fates.OtherKey:
		return m.find(m.child(n, pattern[0]), below(at, pattern[0]), pattern[1:], own, matters)
	}
	for i := range len(n.Members()) + len(n.Items()) {
		key := strconv.Itoa(i)
		if n.Kind() == syntax.Object {
			key = n.Members()[i].Key
		}
		if pattern[0] == fates.OtherKey && isAbove(below(at, key), own) {
			continue
		}
		if found := m.find(m.child(n, key), below(at, key), pattern[1:], own, matters); found != nil {
			return found
		}
	}
	return nil
}
