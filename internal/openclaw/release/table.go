package release

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
)

//go:embed behaviour/*.json
var behaviour embed.FS

// table gives each release a T, from a file in behaviour/. Nothing is decoded until a release is looked up.
type table[T any] func() []*row[T]

// row is an entry of such a file. Rows are in version order, and only a release that changes something has one.
type row[T any] struct {
	// Version is the first stable release that shows the change, or the beta that began its line.
	Version string
	// Maintenance says that the row speaks only for its own month: the line branched off, and later months do not inherit from it.
	Maintenance bool
	// Base is the row that this one changes. By default it is the last one above that speaks for Version.
	Base string
	// Note is for whoever reads the file.
	Note string
	// Set is the change, as a JSON merge patch (RFC 7386) whose keys are T's fields: objects merge, null clears, and the rest replaces.
	Set map[string]any

	number Version
	base   *row[T]
	value  func() *T
}

// newTable returns the table in behaviour/NAME.json.
func newTable[T any](name string) table[T] {
	return sync.OnceValue(func() []*row[T] {
		text, _ := behaviour.ReadFile("behaviour/" + name + ".json")
		return readRows[T](text)
	})
}

func readRows[T any](text []byte) []*row[T] {
	rows := *decode[[]*row[T]](text)
	for i, r := range rows {
		r.number, _ = parseOfficial(r.Version)
		r.base = rowFor(rows[:i], r.number)
		if r.Base != "" {
			r.base = rows[slices.IndexFunc(rows[:i], func(above *row[T]) bool { return above.Version == r.Base })]
		}
		r.value = sync.OnceValue(func() *T {
			fields, _ := json.Marshal(r.fields())
			return decode[T](fields)
		})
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
		if v.Compare(r.number) >= 0 && (!r.Maintenance || v.Month() == r.number.Month()) {
			return r
		}
	}
	return nil
}

// fields returns what the row and its bases set.
func (r *row[T]) fields() map[string]any {
	if r == nil {
		return nil
	}
	return patched(r.base.fields(), r.Set)
}

func patched(object, patch map[string]any) map[string]any {
	result := make(map[string]any, len(object)+len(patch))
	maps.Copy(result, object)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(result, key)
		case map[string]any:
			inner, _ := result[key].(map[string]any)
			result[key] = patched(inner, value)
		default:
			result[key] = value
		}
	}
	return result
}

// decode reads embedded data, all of which the tests decode. A key that T lacks is a mistake in that data.
func decode[T any](text []byte) *T {
	decoder, value := json.NewDecoder(bytes.NewReader(text)), new(T)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil {
		panic(fmt.Errorf("the data for %T: %w", value, err))
	}
	return value
}
