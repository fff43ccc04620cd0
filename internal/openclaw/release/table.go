package release

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

//go:embed behaviour/*.json
var behaviour embed.FS

// table gives each release a T, from a file in behaviour/. Nothing is decoded until a release is looked up.
type table[T any] func() []*row[T]

// row is an entry of such a file. Rows are in version order, and only a release that changes something has one.
// docs/adding-a-release.md describes the keys.
type row[T any] struct {
	version string
	number  Version
	// isMaintenance says that the row speaks only for its own month: the line branched off, and later months do not inherit from it.
	isMaintenance bool
	// set is a JSON merge patch (RFC 7386) on base, whose keys are T's fields.
	set   gjson.Result
	base  *row[T]
	value func() *T
}

// newTable returns the table in behaviour/NAME.json.
func newTable[T any](name string) table[T] { return newTableOf(name, decodeFields[T]) }

func newTableOf[T any](name string, decode func(fields map[string]any) *T) table[T] {
	return sync.OnceValue(func() []*row[T] {
		text, _ := behaviour.ReadFile("behaviour/" + name + ".json")
		return readRows(text, decode)
	})
}

// readRows does without encoding/json, as every command reads the traits, and reflection would show in its start-up.
func readRows[T any](text []byte, decode func(map[string]any) *T) (rows []*row[T]) {
	for _, entry := range gjson.ParseBytes(text).ForEach {
		r := &row[T]{version: entry.Get("version").Str, isMaintenance: entry.Get("maintenance").Bool(), set: entry.Get("set")}
		r.number, _ = parseOfficial(r.version)
		r.base = rowFor(rows, r.number)
		if base := entry.Get("base"); base.Exists() {
			r.base = rows[slices.IndexFunc(rows, func(above *row[T]) bool { return above.version == base.Str })]
		}
		r.value = sync.OnceValue(func() *T { return decode(r.fields()) })
		rows = append(rows, r)
	}
	return rows
}

// of returns t's value, which is shared and must not be changed. It is nil for the documented policy, and before the first row.
func (rows table[T]) of(t Target) *T {
	if r := rowFor(rows(), t.number); r != nil {
		return r.value()
	}
	return nil
}

// rowFor returns the last row that speaks for v, or nil.
func rowFor[T any](rows []*row[T], v Version) *row[T] {
	for _, r := range slices.Backward(rows) {
		if v.Compare(r.number) >= 0 && (!r.isMaintenance || v.Month() == r.number.Month()) {
			return r
		}
	}
	return nil
}

// fields returns what the row and its bases set. Each value is a map like this one, or a json.RawMessage.
func (r *row[T]) fields() map[string]any {
	if r == nil {
		return nil
	}
	return patched(r.base.fields(), r.set)
}

func patched(object map[string]any, patch gjson.Result) map[string]any {
	if object == nil {
		object = map[string]any{}
	}
	for key, value := range patch.ForEach {
		switch {
		case value.Type == gjson.Null:
			delete(object, key.Str)
		case value.IsObject():
			inner, _ := object[key.Str].(map[string]any)
			object[key.Str] = patched(inner, value)
		default:
			object[key.Str] = json.RawMessage(value.Raw)
		}
	}
	return object
}

// decodeFields makes a T of embedded data, all of which the tests decode. A key that T lacks is a mistake in that data.
func decodeFields[T any](fields map[string]any) *T {
	text, err := json.Marshal(fields)
	decoder, value := json.NewDecoder(bytes.NewReader(text)), new(T)
	decoder.DisallowUnknownFields()
	if err = cmp.Or(err, decoder.Decode(value)); err != nil {
		panic(fmt.Errorf("the data for %T: %w", value, err))
	}
	return value
}
