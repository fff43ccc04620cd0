package keyschema

import (
	"errors"
	"math"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// Table makes a table from a user's own printed schema. What no schema shows, it takes from
// the recorded release with the most similar keys: the unprinted keys, the plugins, the providers and the rules.
func Table(schema *syntax.Node) (*keys.Table, error) {
	root, unknown, err := Distil(schema)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(root.Keys, func(key keys.Key) bool { return key.Shape.Kind() != keys.Any }) {
		return nil, errors.New("it is all references or keywords that cannot be followed")
	}
	nearest, best := keys.Latest(), likeness{lacking: math.MaxInt}
	for _, t := range keys.Recorded() {
		var l likeness
		l.count(root.Shape(), t.Root)
		isCloser := l.shared > best.shared || l.shared == best.shared && l.lacking <= best.lacking
		if isCloser && t.Exact {
			nearest, best = t, l
		}
	}
	AddAgentList(root)
	addUnprinted(root, nearest.Root.Node())
	own := *nearest
	own.Root, own.Own, own.Skipped = root.Shape(), true, slices.Compact(slices.Sorted(slices.Values(unknown)))
	return &own, nil
}

// likeness counts the keys that a recorded release prints, by whether a user's schema has them too.
type likeness struct{ shared, lacking int }

func (l *likeness) count(own, recorded keys.Shape) {
	for key := range recorded.Keys() {
		switch inner, named := own.Named(key.Name); {
		case key.Unprinted:
		case !named:
			l.lacking++
		default:
			l.shared++
			l.count(inner, key.Shape)
		}
	}
}

func addUnprinted(to, from *keys.Node) {
	if to.Kind != from.Kind {
		return
	}
	for _, key := range from.Keys {
		if inner, named := to.Shape().Named(key.Name); named {
			addUnprinted(inner.Node(), key.Shape.Node())
		} else if key.Unprinted {
			to.Set(key)
		}
	}
	switch refused := (keys.Shape{}); {
	case from.Others == refused:
	case to.Others != refused:
		addUnprinted(to.Others.Node(), from.Others.Node())
	case from.Others.Kind() == keys.Any: // an object that drops unknown keys prints as one that refuses them
		to.Others = keys.NewNode(keys.Any).Shape()
	}
}

// AddAgentList lets a release that prints only agents.entries take agents.list, which it
// turns into entries before it validates: an array of the same settings, each with its id.
func AddAgentList(root *keys.Node) {
	agents, _ := root.Shape().Named("agents")
	entries, _ := agents.Named("entries")
	entry, _ := entries.Others()
	if agents.Prints("list") || entry.Kind() != keys.Object {
		return
	}
	item, list := *entry.Node(), keys.NewNode(keys.Array)
	item.Keys, list.Others = slices.Clone(item.Keys), item.Shape()
	item.Set(keys.Key{Name: "id", Required: true, Shape: keys.NewNode(keys.String).Shape()})
	agents.Node().Set(keys.Key{Name: "list", Unprinted: true, Shape: list.Shape()})
}
