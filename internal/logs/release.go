package logs

import (
	"cmp"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Eras is a set of spans of releases that log alike. The empty set says nothing.
type Eras uint8

// The eras, by the month in the version.
const (
	Before8 Eras = 1 << iota
	In8
	From9
)

// ErasOf returns the era of a version such as 2026.7.1.
func ErasOf(version string) Eras {
	const august = 202608
	v, isVersion := release.ParseVersion(version)
	switch {
	case !isVersion:
		return 0
	case v.Month() > august:
		return From9
	case v.Month() == august:
		return In8
	}
	return Before8
}

// Release is what a log gives away of the OpenClaw that wrote it. Few logs state the version.
type Release struct {
	Version string
	Eras    Eras
}

// learn adds a clue. One that contradicts the others shows an upgrade, and starts afresh.
func (r *Reader) learn(clue Release) {
	known := r.release
	switch {
	case clue.Eras == 0:
	case known.Eras == 0:
		*known = clue
	case known.Eras&clue.Eras == 0 || differ(known.Version, clue.Version):
		r.endTurns()
		r.release = &Release{Version: clue.Version, Eras: clue.Eras}
	default:
		*known = Release{Version: cmp.Or(known.Version, clue.Version), Eras: known.Eras & clue.Eras}
	}
}

// buildOf finds the logger's own file in a JSON record. The hash in its name changes from release to release.
func buildOf(line string) Release {
	hash := wordAfter(line, "/subsystem-")
	hash, _, _ = strings.Cut(hash, ".")
	return builds()[hash]
}

// builds gives the release of each hash. A hash that several releases share says nothing.
var builds = sync.OnceValue(func() map[string]Release {
	byHash := map[string]Release{"": {}}
	for _, s := range release.All() {
		_, isShared := byHash[s.Build]
		byHash[s.Build] = Release{}
		if !isShared {
			byHash[s.Build] = Release{Version: s.Version, Eras: ErasOf(s.Version)}
		}
	}
	return byHash
})
