//go:build dev

package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// site is one alternative at one place in a table.
type site struct {
	*keytable.Node
	path []string
	// twins are the alternatives of the same kind at the same place in other tables.
	twins []*keytable.Node
	// wrap returns the smallest config that has a value here.
	wrap func(keys.Value) keys.Value
	// without is the smallest config that has the object or array around the site.
	without string
}

// anyName stands for the keys of a map, such as an account's or an agent's id.
const anyName = "a"

// walk visits every site of root, and keeps other tables in step.
func walk(root *keytable.Node, others []*keytable.Node, visit func(site)) {
	descend(site{Node: root, wrap: func(v keys.Value) keys.Value { return v }, without: "{}"}, others, visit)
}

func descend(place site, others []*keytable.Node, visit func(site)) {
	for _, branch := range place.Alternatives() {
		s := place
		s.Node = branch
		for _, other := range others {
			for _, twin := range other.Alternatives() {
				if twin.Kind == branch.Kind {
					s.twins = append(s.twins, twin)
				}
			}
		}
		visit(s)
		if branch.Kind != keys.Object && branch.Kind != keys.Array {
			continue
		}
		without := s.config(s.Sample())
		into := func(step string, pick func(*keytable.Node) *keytable.Node, hold func(keys.Value) keys.Value) {
			var inner []*keytable.Node
			for _, twin := range s.twins {
				if pick(twin) != nil {
					inner = append(inner, pick(twin))
				}
			}
			wrap := func(v keys.Value) keys.Value { return s.wrap(hold(v)) }
			descend(site{Node: pick(branch), path: append(slices.Clip(s.path), step), wrap: wrap, without: without}, inner, visit)
		}
		for _, name := range slices.Sorted(maps.Keys(branch.Keys)) {
			into(name, func(n *keytable.Node) *keytable.Node { return n.Keys[name] }, func(v keys.Value) keys.Value { return s.with(name, v) })
		}
		rest := func(n *keytable.Node) *keytable.Node { return n.Others }
		switch {
		case branch.Kind == keys.Array:
			into("0", rest, func(v keys.Value) keys.Value { return s.repeated(v, max(1, branch.Bounds.Min)) })
		case branch.Others != nil:
			into(anyName, rest, func(v keys.Value) keys.Value { return s.with(anyName, v) })
		}
	}
}

// with returns the object's sample with one more key.
func (s site) with(name string, value keys.Value) map[string]keys.Value {
	object := s.Sample().(map[string]keys.Value)
	object[name] = value
	return object
}

func (site) repeated(item keys.Value, count float64) []keys.Value {
	return slices.Repeat([]keys.Value{item}, int(count))
}

// config returns the text of the smallest config that has a value here.
func (s site) config(value keys.Value) string {
	text, _ := json.Marshal(s.wrap(value))
	return string(text)
}

func (s site) name(below ...string) string { return strings.Join(slices.Concat(s.path, below), ".") }

// foreignKeys returns the keys that a closed object lacks and one of its twins has.
func (s site) foreignKeys() []string {
	names := map[string]bool{}
	for _, twin := range s.twins {
		// In a union, a twin may be another of the branches.
		if s.Others != nil || !s.sameTag(twin) {
			continue
		}
		for name := range twin.Keys {
			if s.Keys[name] == nil {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (s site) sameTag(twin *keytable.Node) bool {
	for name, key := range s.Keys {
		if other := twin.Keys[name]; key.Required && len(key.Choices) == 1 && (other == nil || !slices.Contains(other.Choices, key.Choices[0])) {
			return false
		}
	}
	return true
}
