package release

import (
	"maps"
	"slices"
	"sync"
)

// recordings lists the releases that testdata/recorded holds in one area.
type recordings struct {
	area          Area
	versions, but []string
}

// served is every stable release that npm serves, from the first that was recorded.
var served = []string{
	"2026.5.2", "2026.5.3", "2026.5.4", "2026.5.5", "2026.5.6", "2026.5.7", "2026.5.12", "2026.5.18", "2026.5.19",
	"2026.5.20", "2026.5.22", "2026.5.26", "2026.5.27", "2026.5.28",
	"2026.6.1", "2026.6.5", "2026.6.6", "2026.6.8", "2026.6.9", "2026.6.10", "2026.6.11", "2026.6.33", "2026.6.34", "2026.6.35",
	"2026.7.1", "2026.7.33", "2026.7.34", "2026.7.35", "2026.8.1", "2026.8.2",
	"2026.9.1", "2026.9.2", "2026.9.3", "2026.9.4", "2026.9.5", "2026.9.6",
}

// held is what testdata/recorded holds. Tests keep the two in step.
var held = []recordings{
	{area: Config | Telegram | ModelTurns | ModelRequests | Replies, versions: served},
	// These have no Discord code in their package, and npm does not serve their plugin.
	{area: Discord, versions: served, but: []string{"2026.5.3", "2026.5.4", "2026.5.5", "2026.5.6", "2026.5.7", "2026.9.1"}},
	{area: ModelRuns, versions: recordedRuns},
}

type evidence struct {
	version string
	areas   Area
}

var recordedAreas = sync.OnceValue(func() map[Version]evidence {
	all := map[Version]evidence{}
	for _, r := range held {
		for _, name := range r.versions {
			if !slices.Contains(r.but, name) {
				v, _ := parseOfficial(name)
				all[v] = evidence{name, all[v].areas | r.area}
			}
		}
	}
	return all
})

// RecordedIn returns the releases that have recordings of some part of area, oldest first.
func RecordedIn(area Area) []Target {
	var targets []Target
	all := recordedAreas()
	for _, v := range slices.SortedFunc(maps.Keys(all), Version.Compare) {
		if all[v].areas&area != 0 {
			targets = append(targets, targetOf(v, all[v].version, FromFlag))
		}
	}
	return targets
}

// IsRecorded reports whether we hold recordings of all of area on t.
func (t Target) IsRecorded(area Area) bool {
	return !t.isOwnBuild && recordedAreas()[t.number].areas&area == area
}
