// Package keytable writes the tables that package keys reads, from trees that the recorder can change.
package keytable

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Node is a [keys.Shape] as a tree of its own, which the recorder corrects.
type Node struct {
	Kind    keys.Kind
	Bounds  keys.Bounds
	Choices []keys.Value
	Keys    map[string]*Node
	// Others is the shape of an array's items, or of an object's other keys; nil refuses those.
	Others   *Node
	Branches []*Node
	// Required and Unprinted describe the key that holds the node.
	Required, Unprinted bool
}

// NewNode returns a node with no limits but its kind. An object starts with no keys.
func NewNode(kind keys.Kind) *Node { return &Node{Kind: kind, Bounds: keys.Unbounded()} }

// NodeOf returns a copy of s that can be changed. No part of it is shared with another.
func NodeOf(s keys.Shape) *Node {
	n := &Node{Kind: s.Kind(), Bounds: s.Bounds(), Choices: s.Choices()}
	switch n.Kind {
	case keys.Object:
		n.Keys = map[string]*Node{}
		for key := range s.Keys() {
			inner := NodeOf(key.Shape)
			inner.Required, inner.Unprinted = key.Required, key.Unprinted
			n.Keys[key.Name] = inner
		}
		if rest, open := s.Others(); open {
			n.Others = NodeOf(rest)
		}
	case keys.Array:
		n.Others = NodeOf(s.Items())
	case keys.Either:
		for _, branch := range s.Branches() {
			n.Branches = append(n.Branches, NodeOf(branch))
		}
	default:
	}
	return n
}

// Draft is a [keys.Table] that can be changed.
type Draft struct {
	Release                                        string
	Tested                                         bool
	Root                                           *Node
	Plugins, Providers, Rules, Sensitive, Searches []keys.Value
}

// DraftOf returns a copy of t that can be changed.
func DraftOf(t *keys.Table) Draft {
	names := func(s keys.Shape) []keys.Value { return slices.Clone(s.Choices()) }
	return Draft{
		t.Release, t.Exact, NodeOf(t.Root), names(t.Plugins), names(t.Providers), names(t.Rules), names(t.Sensitive), names(t.Searches),
	}
}

// Table returns the table that d would be read back as.
func (d Draft) Table() *keys.Table { return keys.Read(Write(d))[0] }

// Write returns the texts of releases.txt and shapes.txt. Shapes are numbered as the releases first
// use them, oldest release first, so a newer release only adds lines.
func Write(drafts ...Draft) (releases, shapes string) {
	w := writer{numbers: map[string]string{}}
	var rows strings.Builder
	names := func(choices []keys.Value) string { return w.reference(&Node{Kind: keys.Enum, Choices: choices}) }
	inOrder := func(a, b Draft) int { return release.Compare(a.Release, b.Release) }
	for _, d := range slices.SortedFunc(slices.Values(drafts), inOrder) {
		fmt.Fprintf(&rows, "%s tested:%t root:%s plugins:%s providers:%s rules:%s sensitive:%s searches:%s\n",
			d.Release, d.Tested, w.reference(d.Root), names(d.Plugins), names(d.Providers), names(d.Rules), names(d.Sensitive), names(d.Searches))
	}
	return rows.String(), w.text.String()
}

type writer struct {
	text    strings.Builder
	numbers map[string]string // by line
}

// reference returns what stands for n inside another shape, and adds n's line if it is new.
func (w *writer) reference(n *Node) string {
	words := w.words(n)
	if len(words) == 0 {
		return string(n.Kind)
	}
	if n.Kind == keys.Either && len(words) == 1 {
		return words[0]
	}
	line := string(n.Kind) + " " + strings.Join(words, " ")
	if w.numbers[line] == "" {
		w.numbers[line] = strconv.Itoa(len(w.numbers))
		fmt.Fprintln(&w.text, w.numbers[line], line)
	}
	return w.numbers[line]
}

func (w *writer) words(n *Node) []string {
	var words []string
	add := func(word string) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	for _, choice := range n.Choices {
		add(literal(choice))
	}
	for _, branch := range n.Branches {
		add(w.reference(branch))
	}
	for _, b := range n.Bounds.Each() {
		if n.Kind != keys.Enum && js.IsFinite(*b.Value) {
			add(b.Name + ":" + literal(*b.Value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Keys)) {
		word := url.QueryEscape(name) + ":" + w.reference(n.Keys[name])
		if n.Keys[name].Required {
			word += "!"
		} else if n.Keys[name].Unprinted {
			word += "~"
		}
		words = append(words, word)
	}
	if n.Others != nil {
		words = append(words, "*:"+w.reference(n.Others))
	}
	return words
}

// Sample returns a small value that fits n.
func (n *Node) Sample() keys.Value {
	switch n.Kind {
	case keys.Null:
		return nil
	case keys.Boolean:
		return true
	case keys.Integer, keys.Number:
		b := n.Bounds
		for _, number := range []float64{1, b.Min, math.Floor(b.Above) + 1, b.Max, math.Ceil(b.Below) - 1} {
			if b.Hold(number) {
				return number
			}
		}
		return (b.Above + b.Below) / 2
	case keys.Enum:
		return n.Choices[0]
	case keys.Array:
		items := []keys.Value{}
		for float64(len(items)) < n.Bounds.Min {
			items = append(items, n.Others.Sample())
		}
		return items
	case keys.Object:
		object := map[string]keys.Value{}
		for name, key := range n.Keys {
			if key.Required {
				object[name] = key.Sample()
			}
		}
		return object
	case keys.Either:
		return n.Branches[0].Sample()
	default:
		return "a"
	}
}

// Alternatives returns the branches of a union, and n itself for any other kind.
func (n *Node) Alternatives() []*Node {
	if n.Kind == keys.Either {
		return n.Branches
	}
	return []*Node{n}
}

// literal writes a scalar as a table does.
func literal(value keys.Value) string {
	switch value := value.(type) {
	case string:
		return `"` + url.QueryEscape(value) + `"`
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value+0, 'f', -1, 64)
	default:
		return "null"
	}
}
