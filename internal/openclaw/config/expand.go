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
	*Config
	path  []string
	chain []*syntax.File // the file being read, and those that led to it
	err   error          // a limit was passed

	opened map[string]*syntax.File // by absolute path; nil if it was looked for in vain
	// A file is expanded once, and after that only its includes are followed. So a bomb meets the limits before it has done any work.
	expanded map[*syntax.File]*syntax.Node
	includes map[*syntax.File][]*syntax.Node
	faulted  map[syntax.Span]bool

	files, bytes int // included so far
	mergedBytes  int // past which files are only counted
}

func (l Loader) expandAll(main *syntax.File, fault *syntax.Error, mergedBytes int) *expander {
	c := &Config{
		Files: []*syntax.File{main}, loader: l,
		overrides: map[syntax.Span]bool{}, layers: map[*syntax.Node][]syntax.Member{}, uses: map[*syntax.File]int{},
	}
	x := &expander{
		Config: c, chain: []*syntax.File{main}, mergedBytes: mergedBytes, opened: map[string]*syntax.File{},
		expanded: map[*syntax.File]*syntax.Node{}, includes: map[*syntax.File][]*syntax.Node{}, faulted: map[syntax.Span]bool{},
	}
	if main.Path != "" {
		c.Tried = []string{absolute(main.Path)}
		x.opened[c.Tried[0]] = main
	}
	if fault != nil {
		c.SyntaxErrors = []*syntax.Error{fault}
	}
	if root := x.expand(main.Root); len(c.SyntaxErrors)+len(c.IncludeFaults) == 0 {
		c.Root = root
		c.readVariables()
	}
	return x
}

func (x *expander) expand(n *syntax.Node) *syntax.Node {
	if n.Kind() == syntax.Object {
		return x.expandObject(n)
	}
	var changed []*syntax.Node
	for i, item := range n.Items() {
		if expanded := x.expandAt(strconv.Itoa(i), item); expanded != item {
			if changed == nil {
				changed = slices.Clone(n.Items())
			}
			changed[i] = expanded
		}
	}
	if changed == nil {
		return n
	}
	return syntax.NewArray(n.Span, changed)
}

func (x *expander) expandAt(key string, n *syntax.Node) *syntax.Node {
	if n.Kind() >= syntax.Array {
		x.path = append(x.path, key)
		n = x.expand(n)
		x.path = x.path[:len(x.path)-1]
	}
	return n
}

func (x *expander) expandObject(n *syntax.Node) *syntax.Node {
	members := x.distinct(n)
	include, copied := -1, len(members) < len(n.Members())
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

// distinct returns an object's members with the last value of each key in the place of the first, and without __proto__, as OpenClaw does.
func (x *expander) distinct(object *syntax.Node) (kept []syntax.Member) {
	const fewEnoughToCompare = 32
	const deepestSetting = 5 // channels.telegram.accounts.ID.retry
	members := object.Members()
	isClean := len(members) <= fewEnoughToCompare
	for i := 0; isClean && i < len(members); i++ {
		isClean = members[i].Key != "__proto__" && object.Member(members[i].Key) == &members[i]
	}
	if isClean {
		return members
	}
	places := make(map[string]int, len(members))
	for _, m := range members {
		if i, seen := places[m.Key]; seen {
			if len(x.path) <= deepestSetting {
				x.Duplicates = append(x.Duplicates, Duplicate{Path: append(slices.Clone(x.path), m.Key), Lost: kept[i], Kept: m})
			}
			kept[i], x.overrides[m.KeySpan] = m, true
		} else if m.Key != "__proto__" {
			places[m.Key], kept = len(kept), append(kept, m)
		}
	}
	x.overrides[object.Span] = len(kept) < len(members)
	return kept
}

// merge lays values over one another, the last on top. Objects merge by key and
// arrays join; anything else replaces what is under it. It takes all layers at
// once, so that the work stays linear however many there are.
func (x *expander) merge(layers []*syntax.Node) *syntax.Node {
	top := layers[len(layers)-1]
	if x.isOnlyCounting() {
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
			values, written = append(values, m.Value), append(written, x.Layers(&m)...)
		}
		members[i].Value = x.merge(values)
		x.layers[members[i].Value] = written
		x.overrides[members[i].KeySpan] = true
	}
	return syntax.NewObject(top.Span, members)
}
