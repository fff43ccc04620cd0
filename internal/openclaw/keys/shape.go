package keys

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// Kind is the sort of value that a shape takes.
type Kind string

// The kinds.
const (
	Any     Kind = "any"
	Null    Kind = "null"
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Number  Kind = "number"
	String  Kind = "string"
	Enum    Kind = "enum"
	Array   Kind = "array"
	Object  Kind = "object"
	Either  Kind = "either"
)

// Value is a JSON value: nil, bool, float64, string, []Value or map[string]Value.
type Value = any

// Shape is what one place in a config accepts. A recorded one is decoded when it is first used.
// The zero Shape stands for a key that is refused.
type Shape struct {
	node   *Node
	file   *shapeFile
	number int // of its line in file
}

// Node is the content of a [Shape].
type Node struct {
	Kind    Kind
	Bounds  Bounds
	Choices []Value // scalars
	Keys    []Key   // sorted by name
	// Others is the shape of an array's items, or of the keys that an object does not name.
	Others   Shape
	Branches []Shape
}

// Key is a key that an object names.
type Key struct {
	Name     string
	Required bool
	// Unprinted marks a key that the release tolerates and leaves out of its schema. Do not offer it.
	Unprinted bool
	Shape     Shape
}

// NewNode returns a node with no limits but its kind. An object starts with no keys.
func NewNode(kind Kind) *Node { return &Node{Kind: kind, Bounds: Unbounded()} }

// Shape returns the shape whose content is n.
func (n *Node) Shape() Shape { return Shape{node: n} }

// Set adds a key to an object, or replaces the one of that name.
func (n *Node) Set(key Key) {
	i, found := n.find(key.Name)
	if found {
		n.Keys[i] = key
	} else {
		n.Keys = slices.Insert(n.Keys, i, key)
	}
}

func (n *Node) find(name string) (int, bool) {
	return slices.BinarySearchFunc(n.Keys, name, func(key Key, name string) int { return strings.Compare(key.Name, name) })
}

// Node returns the content of s. Do not change that of a recorded shape.
func (s Shape) Node() *Node {
	switch {
	case s.node != nil:
		return s.node
	case s.file != nil:
		return s.file.node(s.number)
	}
	return &anything
}

var anything = Node{Kind: Any, Bounds: Unbounded()}

// Kind returns the sort of value that s takes.
func (s Shape) Kind() Kind { return s.Node().Kind }

// Bounds returns the limits of a number, string or array.
func (s Shape) Bounds() Bounds { return s.Node().Bounds }

// Choices returns the values of an enum.
func (s Shape) Choices() []Value { return s.Node().Choices }

// Offers reports whether a scalar is one of an enum's choices.
func (s Shape) Offers(value Value) bool { return slices.Contains(s.Choices(), value) }

// Items returns the shape of an array's items.
func (s Shape) Items() Shape { return s.Node().Others }

// Keys returns the keys that an object names, in byte order.
func (s Shape) Keys() iter.Seq[Key] { return slices.Values(s.Node().Keys) }

// Branches returns the alternatives of an [Either], none of which is one, and s itself for any other kind.
func (s Shape) Branches() []Shape {
	if s.Kind() != Either {
		return []Shape{s}
	}
	return slices.Clip(s.Node().Branches)
}

// Names returns the keys worth offering: those that an object names and its release prints.
func (s Shape) Names() []string {
	var names []string
	for _, key := range s.Node().Keys {
		if !key.Unprinted {
			names = append(names, key.Name)
		}
	}
	return names
}

// Named returns the shape of a key that an object names.
func (s Shape) Named(key string) (Shape, bool) {
	if i, found := s.Node().find(key); found {
		return s.Node().Keys[i].Shape, true
	}
	return Shape{}, false
}

// Prints reports whether key is one of an object's [Shape.Names].
func (s Shape) Prints(key string) bool {
	i, found := s.Node().find(key)
	return found && !s.Node().Keys[i].Unprinted
}

// Others returns the shape of the keys that an object does not name, unless it refuses them.
func (s Shape) Others() (Shape, bool) {
	n := s.Node()
	return n.Others, n.Kind == Object && n.Others != Shape{}
}

// Key returns the shape of an object's key, named or not, unless the object refuses it.
func (s Shape) Key(key string) (Shape, bool) {
	if shape, named := s.Named(key); named {
		return shape, true
	}
	return s.Others()
}

// Strings returns the strings among the choices of an enum, or of a union's.
func (s Shape) Strings() []string {
	var texts []string
	for _, branch := range s.Branches() {
		for _, choice := range branch.Choices() {
			if text, isString := choice.(string); isString {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// Bounds limit a number, or the length of a string or array. An absent bound is infinite.
type Bounds struct{ Min, Above, Max, Below float64 }

// Unbounded returns the bounds that hold every finite number.
func Unbounded() Bounds {
	return Bounds{Min: math.Inf(-1), Above: math.Inf(-1), Max: math.Inf(1), Below: math.Inf(1)}
}

// Hold reports whether n is finite and within b.
func (b Bounds) Hold(n float64) bool { return n >= b.Min && n > b.Above && n <= b.Max && n < b.Below }

// Bound is one of the four, with its names in a table and in JSON Schema.
type Bound struct {
	Name, OfNumber, OfArray string
	Value                   *float64
}

// Each returns the four bounds.
func (b *Bounds) Each() [4]Bound {
	return [...]Bound{
		{"min", "minimum", "minItems", &b.Min}, {"above", "exclusiveMinimum", "", &b.Above},
		{"max", "maximum", "maxItems", &b.Max}, {"below", "exclusiveMaximum", "", &b.Below},
	}
}
