package keys

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Node is a [Shape] that can be changed, as the distiller makes it and the recorder corrects it.
type Node struct {
	Kind    Kind
	Bounds  Bounds
	Choices []Value
	Keys    map[string]*Node
	// Others is the shape of an array's items, or of an object's other keys; nil refuses those.
	Others   *Node
	Branches []*Node
	// Required and Unprinted describe the key that holds the node.
	Required, Unprinted bool
}

// NewNode returns a node with no limits but its kind. An object starts with no keys.
func NewNode(kind Kind) *Node { return &Node{Kind: kind, Bounds: Unbounded()} }

// Node returns a copy of s that can be changed. No part of it is shared with another.
func (s Shape) Node() *Node {
	n := &Node{Kind: s.Kind(), Bounds: s.Bounds(), Choices: s.Choices()}
	switch n.Kind {
	case Object:
		n.Keys = map[string]*Node{}
		for key := range s.Keys() {
			inner := key.Shape.Node()
			inner.Required, inner.Unprinted = key.Required, key.Unprinted
			n.Keys[key.Name] = inner
		}
		if rest, open := s.Others(); open {
			n.Others = rest.Node()
		}
	case Array:
		n.Others = s.Items().Node()
	case Either:
		for _, branch := range s.Branches() {
			n.Branches = append(n.Branches, branch.Node())
		}
	default:
	}
	return n
}

// Draft is a [Table] that can be changed.
type Draft struct {
	Release                   string
	Tested                    bool
	Root                      *Node
	Plugins, Providers, Rules []Value
}

// Draft returns a copy of t that can be changed.
func (t *Table) Draft() Draft {
	return Draft{t.Release, t.Exact, t.Root.Node(), t.plugins.Choices(), t.providers.Choices(), t.rules.Choices()}
}

// Table returns the table that d would be read back as.
func (d Draft) Table() *Table { return Read(Write(d))[0] }

// Write returns the texts of releases.txt and shapes.txt. Shapes are numbered as the releases first
// use them, oldest release first, so a newer release only adds lines.
func Write(drafts ...Draft) (releases, shapes string) {
	w := writer{numbers: map[string]string{}}
	var rows strings.Builder
	names := func(choices []Value) string { return w.reference(&Node{Kind: Enum, Choices: choices}) }
	inOrder := func(a, b Draft) int { return release.Compare(a.Release, b.Release) }
	for _, d := range slices.SortedFunc(slices.Values(drafts), inOrder) {
		fmt.Fprintf(&rows, "%s tested:%t root:%s plugins:%s providers:%s rules:%s\n",
			d.Release, d.Tested, w.reference(d.Root), names(d.Plugins), names(d.Providers), names(d.Rules))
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
	if n.Kind == Either && len(words) == 1 {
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
	for _, b := range n.Bounds.each() {
		if n.Kind != Enum && js.IsFinite(*b.value) {
			add(b.name + ":" + literal(*b.value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Keys)) {
		word := url.QueryEscape(name) + ":" + w.reference(n.Keys[name])
		if n.Keys[name].Required {
			word += markRequired
		} else if n.Keys[name].Unprinted {
			word += markUnprinted
		}
		words = append(words, word)
	}
	if n.Others != nil {
		words = append(words, others+":"+w.reference(n.Others))
	}
	return words
}
