package provider

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// table is an archive that internal/dev/record writes. A look-up reads one line of it.
type table string

var (
	//go:embed catalog.jsonl
	catalogs table
	//go:embed wordings.jsonl
	wordings table

	knownCatalogs, knownWordings sync.Map
)

// remembered returns the value that a cache has for key, which it first gets from read. A search asks for each hundreds of times.
func remembered[V any](cache *sync.Map, key any, read func() V) V {
	known, found := cache.Load(key)
	if !found {
		known, _ = cache.LoadOrStore(key, read())
	}
	return known.(V)
}

// row returns a case's result on the recorded release that speaks for target: the last that is no newer, on target's side of
// the release that retired the retry block, or else the first on that side. It does not exist if there is none.
func (t table) row(id string, target release.Target) (row gjson.Result, isExact bool) {
	_, line, _ := strings.Cut(string(t), "\n"+`{"id":"`+id+`",`)
	line, _, _ = strings.Cut(line, "\n")
	wants := gjson.Get("{"+line, "want").Map()
	for _, listed := range gjson.Get(string(t), "releases").Array() {
		order, isRetired := release.Compare(listed.Str, target.Version), release.Compare(listed.Str, release.FirstRetired) >= 0
		if !target.IsDocumented() && (isRetired != target.Has(release.RefusesBlock) || order > 0 && row.Exists()) {
			continue
		}
		for spans, want := range wants {
			if slices.ContainsFunc(strings.Fields(spans), func(span string) bool { return holds(span, listed.Str) }) {
				row, isExact = want, order == 0
			}
		}
	}
	return row, isExact
}

// holds reports whether a span such as 2026.8.1..2026.9.2, or a single version, includes version.
func holds(span, version string) bool {
	ends := strings.Split(span, "..")
	return release.Compare(ends[0], version) <= 0 && release.Compare(version, ends[len(ends)-1]) <= 0
}
