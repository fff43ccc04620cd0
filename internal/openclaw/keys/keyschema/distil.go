// Package keyschema turns the JSON Schema that OpenClaw prints into a table of keys, and a table into a JSON Schema for editors.
package keyschema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Each value of a config is compared with each choice and branch, so these may not be endless. No release has more than about 150.
const maxEntries = 2000

// Distil reduces what `openclaw config schema` prints to names, types, choices and bounds. The result
// accepts everything that the schema does: a part with a keyword that Distil does not know takes any
// value, and unknown lists those keywords.
func Distil(schema *syntax.Node) (root *keys.Node, unknown []string, err error) {
	if schema.Get("type").AsString() != string(keys.Object) || len(schema.Get("properties").Members()) == 0 {
		return nil, nil, errors.New("it is not the JSON Schema of an object with properties")
	}
	d := distiller{
		// A plugin's settings depend on which version of it is installed, so each gets the common entry.
		skipped: schema.Get("properties", "plugins", "properties", "entries", "properties"),
		// The oldest releases print no type for this object.
		channels: schema.Get("properties", "channels"),
	}
	root = d.node(schema)
	if d.err == nil && root.Kind != keys.Object {
		d.err = errors.New("its top level has keywords that cannot be followed")
	}
	return root, d.unknown, d.err
}

type distiller struct {
	skipped, channels *syntax.Node
	unknown           []string
	err               error
}

// known lists the keywords that are kept, and then those that can be dropped without refusing more.
var known = []string{
	"type", "properties", "additionalProperties", "required", "items", "const", "enum", "anyOf", "oneOf",
	"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "minItems", "maxItems", "minLength",

	"$schema", "$id", "$comment", "$defs", "definitions", "title", "description", "default", "examples", "deprecated",
	"pattern", "format", "maxLength", "multipleOf", "propertyNames", "minProperties", "maxProperties",
	"allOf", "not", "if", "then", "else", "additionalItems", "uniqueItems",
}

func (d *distiller) fail(at *syntax.Node, problem string) {
	if d.err == nil {
		d.err = fmt.Errorf("line %d: %s", at.File.Position(at.Start).Line, problem)
	}
}

// get returns a keyword's value, which must be of that kind if it is there.
func (d *distiller) get(schema *syntax.Node, keyword string, kind syntax.Kind) *syntax.Node {
	value := schema.Get(keyword)
	if value != nil && value.Kind() != kind {
		d.fail(value, fmt.Sprintf("%s must be %s, not %s", keyword, kind, value.Kind()))
		return nil
	}
	if len(value.Members())+len(value.Items()) > maxEntries {
		d.fail(value, keyword+" has more than the limit of 2,000 entries")
		return nil
	}
	return value
}

func (d *distiller) node(schema *syntax.Node) *keys.Node {
	if kind := schema.Kind(); kind != syntax.Object && kind != syntax.Bool && kind != syntax.Missing {
		d.fail(schema, "a schema must be an object, not "+kind.String())
	}
	for _, m := range schema.Members() {
		if !slices.Contains(known, m.Key) {
			d.unknown = append(d.unknown, safetext.Key(m.Key))
			return keys.NewNode(keys.Any)
		}
	}
	if constant := schema.Get("const"); constant != nil {
		return enum([]*syntax.Node{constant})
	}
	if choices := d.get(schema, "enum", syntax.Array); choices != nil {
		return enum(choices.Items())
	}
	// Without their patterns the branches of a oneOf overlap, so it is an anyOf too.
	var branches []*keys.Node
	for _, branch := range slices.Concat(d.get(schema, "anyOf", syntax.Array).Items(), d.get(schema, "oneOf", syntax.Array).Items()) {
		branches = append(branches, d.node(branch))
	}
	if schema != nil && schema == d.channels && schema.Get("properties") != nil {
		return d.typed(schema, keys.Object)
	}
	if len(branches) == 0 {
		for _, kind := range d.kinds(schema.Get("type")) {
			branches = append(branches, d.typed(schema, kind))
		}
	}
	n := either(branches)
	if len(n.Branches) > maxEntries || slices.ContainsFunc(n.Shape().Branches(),
		func(b keys.Shape) bool { return len(b.Choices()) > maxEntries }) {
		d.fail(schema, "a union has more than the limit of 2,000 entries")
		return keys.NewNode(keys.Any)
	}
	return n
}

// kinds reads a type, or a list of them.
func (d *distiller) kinds(types *syntax.Node) []keys.Kind {
	names := types.Items()
	if types != nil && types.Kind() != syntax.Array {
		names = []*syntax.Node{types}
	}
	var kinds []keys.Kind
	for _, name := range names {
		kind := keys.Kind(name.AsString())
		if !slices.Contains([]keys.Kind{keys.Null, keys.Boolean, keys.Integer, keys.Number, keys.String, keys.Array, keys.Object}, kind) ||
			slices.Contains(kinds, kind) {
			d.fail(name, "type must name JSON types, each once")
			return nil
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

func (d *distiller) typed(schema *syntax.Node, kind keys.Kind) *keys.Node {
	n := keys.NewNode(kind)
	read := func(keyword string, into *float64) {
		if limit, set := d.get(schema, keyword, syntax.Number).AsNumber(); set && js.IsFinite(limit) {
			*into = limit
		}
	}
	switch kind {
	case keys.Integer, keys.Number:
		for _, b := range n.Bounds.Each() {
			read(b.OfNumber, b.Value)
		}
	case keys.String:
		// Some strings are trimmed before they are measured, so only emptiness is certain.
		var shortest float64
		read("minLength", &shortest)
		if shortest > 0 {
			n.Bounds.Min = 1
		}
	case keys.Array:
		read("minItems", &n.Bounds.Min)
		read("maxItems", &n.Bounds.Max)
		n.Others = keys.NewNode(keys.Any).Shape()
		if items := schema.Get("items"); items.Kind() != syntax.Array {
			n.Others = d.node(items).Shape()
		}
	case keys.Object:
		d.object(schema, n)
	default:
	}
	return n
}

func (d *distiller) object(schema *syntax.Node, n *keys.Node) {
	properties := schema.Get("properties")
	if properties != d.skipped {
		for _, m := range d.get(schema, "properties", syntax.Object).Members() {
			n.Set(keys.Key{Name: m.Key, Shape: d.node(m.Value).Shape()})
		}
	}
	for _, name := range d.get(schema, "required", syntax.Array).Items() {
		// OpenClaw fills in defaults before it looks for what is missing.
		if shape, named := n.Shape().Named(name.AsString()); named && properties.Get(name.AsString(), "default") == nil {
			n.Set(keys.Key{Name: name.AsString(), Required: true, Shape: shape})
		}
	}
	if rest := schema.Get("additionalProperties"); rest.Kind() != syntax.Bool || rest.IsTrue() {
		n.Others = d.node(rest).Shape()
	}
}

func enum(values []*syntax.Node) *keys.Node {
	if len(values) == 0 || slices.ContainsFunc(values, func(value *syntax.Node) bool { return value.Kind() >= syntax.Array }) {
		return keys.NewNode(keys.Any)
	}
	n := keys.NewNode(keys.Enum)
	for _, value := range values {
		n.Choices = append(n.Choices, value.Decode())
	}
	return n
}

// either returns the union of nodes: flat, and with its enums merged into one.
func either(nodes []*keys.Node) *keys.Node {
	union := keys.NewNode(keys.Either)
	var merged *keys.Node
	for _, n := range nodes {
		for _, shape := range n.Shape().Branches() {
			switch branch := shape.Node(); {
			case branch.Kind == keys.Any:
				return branch
			case branch.Kind == keys.Enum && merged != nil:
				merged.Choices = append(merged.Choices, branch.Choices...)
				continue
			case branch.Kind == keys.Enum:
				merged = branch
			}
			union.Branches = append(union.Branches, shape)
		}
	}
	switch len(union.Branches) {
	case 0:
		return keys.NewNode(keys.Any)
	case 1:
		return union.Branches[0].Node()
	}
	return union
}
