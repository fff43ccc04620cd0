package config

import (
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

const includeKey = "$include"

// expander builds the tree that OpenClaw validates from the trees as written.
// It copies only the nodes that change.
type expander struct {
	Loader
	config *Config
	path   []string
	chain  []*syntax.File // the file being read, and those that led to it
	err    error          // a limit was passed

	includes
}

func (x *expander) expand(n *syntax.Node) *syntax.Node {
	switch n.Kind() {
	case syntax.Object:
		return x.expandObject(n)
	case syntax.Array:
		var items []*syntax.Node
		for i, item := range n.Items() {
			if item.Kind() < syntax.Array {
				continue
			}
			if expanded := x.expandAt(strconv.Itoa(i), item); expanded != item {
				if items == nil {
					items = slices.Clone(n.Items())
				}
				items[i] = expanded
			}
		}
		if items != nil {
			return syntax.NewArray(n.Span, items)
		}
	default:
	}
	return n
}

func (x *expander) expandAt(key string, n *syntax.Node) *syntax.Node {
	x.path = append(x.path, key)
	n = x.expand(n)
	x.path = x.path[:len(x.path)-1]
	return n
}

func (x *expander) expandObject(n *syntax.Node) *syntax.Node {
	members, copied := x.distinct(n.Members())
	if len(members) < len(n.Members()) {
		x.config.overrides[n.Span] = true
	}
	include := -1
	for i, m := range members {
		if m.Key == includeKey {
			include = i
		} else if expanded := x.expandAt(m.Key, m.Value); expanded != m.Value {
			if !copied {
				members, copied = slices.Clone(members), true
			}
			members[i].Value = expanded
		}
	}
	if include < 0 && !copied {
		return n
	}
	if include < 0 {
		return syntax.NewObject(n.Span, members)
	}

	directive := members[include]
	content := x.included(n, directive.Value)
	siblings := slices.Delete(slices.Clone(members), include, include+1)
	if len(siblings) == 0 {
		return content
	}
	if content.Kind() != syntax.Object {
		x.fault(directive.Value.Span, "the included file holds "+content.Kind().String()+", which cannot be merged with the keys beside $include",
			"include a file that holds an object, or remove the other keys")
	}
	return x.merge([]*syntax.Node{content, syntax.NewObject(n.Span, siblings)})
}

// distinct keeps the last value of each key, in the place of the first, and
// drops __proto__ as OpenClaw does.
func (x *expander) distinct(members []syntax.Member) (kept []syntax.Member, copied bool) {
	const fewEnoughToCompare = 12
	clean := len(members) <= fewEnoughToCompare
	for i := 0; clean && i < len(members); i++ {
		key := members[i].Key
		clean = key != "__proto__" && !slices.ContainsFunc(members[:i], func(m syntax.Member) bool { return m.Key == key })
	}
	if clean {
		return members, false
	}
	kept = make([]syntax.Member, 0, len(members))
	places := make(map[string]int, len(members))
	for _, m := range members {
		if i, seen := places[m.Key]; seen {
			x.noteDuplicate(kept[i], m)
			kept[i] = m
		} else if m.Key != "__proto__" {
			places[m.Key] = len(kept)
			kept = append(kept, m)
		}
	}
	return kept, true
}

func (x *expander) noteDuplicate(lost, kept syntax.Member) {
	x.config.overrides[kept.KeySpan] = true
	const deepestSetting = 5 // channels.telegram.accounts.ID.retry
	if len(x.path) <= deepestSetting {
		x.config.Duplicates = append(x.config.Duplicates, Duplicate{Path: append(slices.Clone(x.path), kept.Key), Lost: lost, Kept: kept})
	}
}

// merge lays values over one another, the last on top. Objects merge by key and
// arrays join; anything else replaces what is under it. It takes all layers at
// once, so that the work stays linear however many there are.
func (x *expander) merge(layers []*syntax.Node) *syntax.Node {
	top := layers[len(layers)-1]
	if x.isOnlyCounting() {
		x.onlyCounted = true
		return top
	}
	first := len(layers) - 1
	for first > 0 && top.Kind() >= syntax.Array && layers[first-1].Kind() == top.Kind() {
		first--
	}
	if layers = layers[first:]; len(layers) == 1 {
		return top
	}
	if top.Kind() == syntax.Array {
		var items []*syntax.Node
		for _, layer := range layers {
			items = append(items, layer.Items()...)
		}
		return syntax.NewArray(top.Span, items)
	}

	var members []syntax.Member
	places := map[string]int{}
	stacks := map[int][]syntax.Member{}
	for depth, layer := range layers {
		for _, m := range layer.Members() {
			i, seen := places[m.Key]
			switch {
			case depth > 0 && (m.Key == "constructor" || m.Key == "prototype"):
			case !seen:
				places[m.Key] = len(members)
				members = append(members, m)
			default:
				if stacks[i] == nil {
					stacks[i] = []syntax.Member{members[i]}
				}
				stacks[i], members[i] = append(stacks[i], m), m
			}
		}
	}
	for i, stack := range stacks {
		var values []*syntax.Node
		var written []syntax.Member
		for _, m := range stack {
			values, written = append(values, m.Value), append(written, x.config.Layers(&m)...)
		}
		members[i].Value = x.merge(values)
		x.config.layers[members[i].Value] = written
		x.config.overrides[members[i].KeySpan] = true
	}
	return syntax.NewObject(top.Span, members)
}
