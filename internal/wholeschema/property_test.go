package wholeschema_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/keys/keyschema"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// generator makes values that follow a shape, and now and then stray from it.
type generator struct{ *rand.Rand }

func pick[T any](g generator, items []T) T { return items[g.IntN(len(items))] }

func (g generator) strays() bool { return g.IntN(25) == 0 }

func (g generator) value(s keys.Shape) keys.Value {
	if g.strays() {
		return pick(g, []keys.Value{nil, true, false, 0.0, -1.0, 1.5, 1e16, "", "1", "off", []keys.Value{}, []keys.Value{1.0},
			map[string]keys.Value{}})
	}
	switch s = pick(g, s.Branches()); s.Kind() {
	case keys.Enum:
		return pick(g, s.Choices())
	case keys.Integer, keys.Number:
		b := s.Bounds()
		if edge := pick(g, []float64{b.Min, b.Above, b.Max, b.Below}); js.IsFinite(edge) {
			return edge + pick(g, []float64{0, 0, 1, -1, 0.5})
		}
	case keys.Array:
		items := []keys.Value{}
		for range g.IntN(3) {
			items = append(items, g.value(s.Items()))
		}
		return items
	case keys.Object:
		return g.object(s)
	default:
	}
	return keytable.NodeOf(s).Sample()
}

func (g generator) object(s keys.Shape) keys.Value {
	object := map[string]keys.Value{}
	named := slices.Collect(s.Keys())
	for _, key := range named {
		if key.Required && !g.strays() || !key.Required && g.IntN(len(named)) < 2 {
			object[key.Name] = g.value(key.Shape)
		}
	}
	if rest, open := s.Others(); open || g.strays() {
		object["other"] = g.value(rest)
	}
	return object
}

// The library reads the table as `schema --whole` prints it, so this holds that output to the walk too.
func TestTheWalkAgreesWithTheLibrary(t *testing.T) {
	for _, version := range []string{"2026.7.1", "2026.9.6"} {
		table := new(*tableOf(t, version))
		table.Rules = keys.Shape{} // no schema shows those
		schema, err := jsonschema.CompileString("retrylint:///whole.json", keyschema.Export(table))
		if err != nil {
			t.Fatal(err)
		}
		g := generator{rand.New(rand.NewPCG(1, 2))}
		const rounds = 3000
		refused := 0
		for range rounds {
			value := g.value(table.Root)
			text, err := json.Marshal(value)
			if err != nil {
				t.Fatal(err)
			}
			findings := wholeschema.Check(load(t, string(text), nil), table)
			faulty := slices.ContainsFunc(findings, func(f wholeschema.Finding) bool { return f.Kind <= wholeschema.UnsetVariable })
			if err := schema.Validate(value); faulty != (err != nil) {
				t.Fatalf("%s on %s: the walk finds a fault: %t; the library says %v", text, version, faulty, err)
			}
			if faulty {
				refused++
			}
		}
		if refused < rounds/4 || refused > rounds*3/4 {
			t.Errorf("%d of %d configs were refused on %s, which tests one side too little", refused, rounds, version)
		}
	}
}
