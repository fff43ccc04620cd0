package release

import (
	"embed"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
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
func newTable[T any](name string) table[T] {
	return sync.OnceValue(func() []*row[T] {
		text, _ := behaviour.ReadFile("behaviour/" + name + ".json")
		return readRows[T](text)
	})
}

func readRows[T any](text []byte) (rows []*row[T]) {
	for _, entry := range gjson.ParseBytes(text).ForEach {
		r := &row[T]{version: entry.Get("version").Str, isMaintenance: entry.Get("maintenance").Bool(), set: entry.Get("set")}
		r.number, _ = parseOfficial(r.version)
		r.base = rowFor(rows, r.number)
		if base := entry.Get("base"); base.Exists() {
			r.base = rows[slices.IndexFunc(rows, func(above *row[T]) bool { return above.version == base.Str })]
		}
		r.value = sync.OnceValue(func() *T { return r.applyTo(new(T)) })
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

// applyTo patches value with the row's bases, and then with the row.
func (r *row[T]) applyTo(value *T) *T {
	if r.base != nil {
		r.base.applyTo(value)
	}
	if set, isTraits := any(value).(*Traits); isTraits {
		set.patch(r.set)
	} else {
		patch(reflect.ValueOf(value).Elem(), r.set)
	}
	return value
}

// patch merges embedded data, all of which the tests decode, so it panics at a key or a value that does not fit.
// It walks objects by itself, as encoding/json cannot merge them, and its study of a struct would show in every start-up.
func patch(v reflect.Value, with gjson.Result) {
	switch {
	case with.Type == gjson.Null:
		v.SetZero()
	case !with.IsObject():
		if err := json.Unmarshal([]byte(with.Raw), v.Addr().Interface()); err != nil {
			panic(fmt.Errorf("%s: %w", with.Raw, err))
		}
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		patch(v.Elem(), with)
	case v.Kind() == reflect.Map:
		patchMap(v, with)
	default:
		for key, value := range with.ForEach {
			field := v.FieldByName(strings.ToUpper(key.Str[:1]) + key.Str[1:])
			if !field.IsValid() {
				panic(fmt.Errorf("%s has no field %s", v.Type(), key.Str))
			}
			patch(field, value)
		}
	}
}

func patchMap(m reflect.Value, with gjson.Result) {
	if m.IsNil() {
		m.Set(reflect.MakeMap(m.Type()))
	}
	for name, value := range with.ForEach {
		key, entry := reflect.ValueOf(name.Str).Convert(m.Type().Key()), reflect.New(m.Type().Elem()).Elem()
		if held := m.MapIndex(key); held.IsValid() {
			entry.Set(held)
		}
		if patch(entry, value); value.Type == gjson.Null {
			entry = reflect.Value{} // which deletes the key
		}
		m.SetMapIndex(key, entry)
	}
}
