package keyschema

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

type jsonObject = map[string]keys.Value

// Export returns a table as a JSON Schema (draft 7) for editors. Since they see the file as it is
// written, any object may have an $include, and any choice of strings may be a ${VARIABLE}.
func Export(t *keys.Table) string {
	path := jsonObject{"type": keys.String}
	e := exporter{names: map[keys.Shape]string{}, definitions: jsonObject{
		"include":  jsonObject{"anyOf": []keys.Value{path, jsonObject{"type": keys.Array, "items": path}}},
		"variable": jsonObject{"type": keys.String, "pattern": `\$\{[A-Z_][A-Z0-9_]*\}`},
	}}
	root := e.schema(t.Root)
	root["$schema"], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", "OpenClaw "+t.Release+" config",
		e.definitions
	text, _ := json.MarshalIndent(root, "", " ") // it holds only finite numbers, strings and their containers
	return string(text) + "\n"
}

type exporter struct {
	names       map[keys.Shape]string
	definitions jsonObject
}

func definition(name string) jsonObject { return jsonObject{"$ref": "#/definitions/" + name} }

// reference defines a shape once, however often it is used.
func (e *exporter) reference(s keys.Shape) jsonObject {
	if s.Bounds() == keys.Unbounded() && !slices.Contains([]keys.Kind{keys.Enum, keys.Array, keys.Object, keys.Either}, s.Kind()) {
		return e.schema(s)
	}
	if e.names[s] == "" {
		name := strconv.Itoa(len(e.names))
		e.names[s] = name
		e.definitions[name] = e.schema(s)
	}
	return definition(e.names[s])
}

func (e *exporter) schema(s keys.Shape) jsonObject {
	schema := jsonObject{"type": s.Kind()}
	bounds := s.Bounds()
	switch s.Kind() {
	case keys.Any:
		return jsonObject{}
	case keys.Either:
		var branches []keys.Value
		for _, branch := range s.Branches() {
			branches = append(branches, e.reference(branch))
		}
		return jsonObject{"anyOf": branches}
	case keys.Enum:
		schema = jsonObject{"enum": s.Choices()}
		if len(s.Strings()) > 0 {
			return jsonObject{"anyOf": []keys.Value{schema, definition("variable")}}
		}
	case keys.Object:
		e.object(s, schema)
	case keys.Array:
		schema["items"] = e.reference(s.Items())
	case keys.String:
		if bounds.Min > 0 {
			schema["minLength"] = 1
		}
		return schema
	default:
	}
	for _, b := range bounds.Each() {
		if js.IsFinite(*b.Value) && s.Kind() == keys.Array {
			schema[b.OfArray] = *b.Value
		} else if js.IsFinite(*b.Value) {
			schema[b.OfNumber] = *b.Value
		}
	}
	return schema
}

func (e *exporter) object(s keys.Shape, schema jsonObject) {
	properties := jsonObject{"$include": definition("include")}
	var required []string
	for key := range s.Keys() {
		properties[key.Name] = e.reference(key.Shape)
		if key.Required {
			required = append(required, key.Name)
		}
	}
	schema["properties"], schema["additionalProperties"] = properties, false
	if rest, open := s.Others(); open {
		schema["additionalProperties"] = e.reference(rest)
	}
	if required != nil {
		// What is missing may be in the included file.
		schema["if"], schema["else"] = requiring("$include"), requiring(required...)
	}
}

// requiring returns the schema of an object that has these keys. Ajv's strict mode wants them named beside "required".
func requiring(names ...string) jsonObject {
	properties := jsonObject{}
	for _, name := range names {
		properties[name] = true
	}
	return jsonObject{"properties": properties, "required": names}
}
