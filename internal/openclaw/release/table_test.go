package release

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"reflect"
	"testing"
)

type sample struct {
	N      int
	Ladder []int
	Inner  map[string]int
}

func TestARowPatchesTheOneThatSpeaksForItsVersion(t *testing.T) {
	rows := readRows[sample]([]byte(`[
		{"version": "2026.6.1", "set": {"n": 1, "ladder": [1, 2], "inner": {"a": 1, "b": 2}}},
		{"version": "2026.6.33", "maintenance": true, "set": {"n": 2}},
		{"version": "2026.6.35", "maintenance": true, "set": {"ladder": [3]}},
		{"version": "2026.7.1", "set": {"ladder": null, "inner": {"a": null, "c": 3}}},
		{"version": "2026.7.33", "maintenance": true, "base": "2026.6.1", "set": {}}
	]`))
	first := &sample{1, []int{1, 2}, map[string]int{"a": 1, "b": 2}}
	july := &sample{1, nil, map[string]int{"b": 2, "c": 3}}
	for name, want := range map[string]*sample{
		"documented": nil, "2026.5.28": nil, "2026.6.1": first, "2026.6.32": first,
		"2026.6.34": {2, first.Ladder, first.Inner}, "2026.6.40": {2, []int{3}, first.Inner}, "2026.7.1-beta.1": first,
		"2026.7.1-2": july, "2026.7.35": first, "2026.8.1": july,
	} {
		if got := table[sample](func() []*row[sample] { return rows }).of(mustParse(t, name)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestAMisspeltKeyIsNotPassedOver(t *testing.T) {
	for name, read := range map[string]func(){
		"field": func() { readRows[sample]([]byte(`[{"version": "2026.6.1", "set": {"m": 1}}]`))[0].value() },
		"type":  func() { readRows[sample]([]byte(`[{"version": "2026.6.1", "set": {"n": "1"}}]`))[0].value() },
		"trait": func() { readRows[Traits]([]byte(`[{"version": "2026.6.1", "set": {"Throtle": true}}]`))[0].value() },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it was read")
				}
			}()
			read()
		})
	}
}

func TestEveryTableIsWellFormed(t *testing.T) {
	files, _ := fs.Glob(behaviour, "behaviour/*.json")
	if len(files) == 0 {
		t.Fatal("there are no tables")
	}
	for _, file := range files {
		text, _ := behaviour.ReadFile(file)
		var rows []struct {
			Version, Base, Note string
			Maintenance         bool
			Set                 map[string]any
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&rows); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		var last string
		for _, r := range rows {
			if Compare(r.Version, last) <= 0 {
				t.Errorf("%s: %s is out of order, or no version", file, r.Version)
			}
			last = r.Version
		}
	}
}

func TestEveryRowDecodes(t *testing.T) {
	decodeRows(t, traits)
	decodeRows(t, queues)
	decodeRows(t, recoveries)
}

func decodeRows[T any](t *testing.T, rows table[T]) {
	t.Helper()
	for _, r := range rows() {
		if r.base != nil && !r.isMaintenance && reflect.DeepEqual(r.value(), r.base.value()) {
			t.Errorf("the row of %s changes nothing in %T", r.version, r.value())
		}
	}
}

func TestSomeReleaseHasEachTraitAndEachArea(t *testing.T) {
	var gained Traits
	for _, c := range Changes() {
		gained = gained.With(c.Gains...)
	}
	for trait := range Trait(len(traitNames)) {
		if !gained.Has(trait) {
			t.Errorf("behaviour/traits.json gives %s to no release", trait)
		}
	}
	for bit, name := range areaNames {
		if len(RecordedIn(1<<bit)) == 0 {
			t.Errorf("releases.json has no release in the area %s", name)
		}
	}
}
