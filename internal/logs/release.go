package logs

import (
	"cmp"
	"strings"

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
func (r *reader) learn(clue Release) {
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
	if hash == "" {
		return Release{}
	}
	for _, b := range builds {
		if b.hash == hash {
			return Release{Version: b.version, Eras: ErasOf(b.version)}
		}
	}
	return Release{}
}

// builds has the hash of the dist/subsystem-HASH.js that declares logToFile, for each release that shares it with no other.
var builds = [...]struct{ hash, version string }{
	{"Bhq-McUP", "2026.5.2"}, {"DLRoKDlF", "2026.5.12"}, {"LmgZvqF7", "2026.5.18"}, {"C-H8Q21Y", "2026.5.19"},
	{"BIvbRvCg", "2026.5.20"}, {"DSPWLoK5", "2026.5.22"}, {"DmpKP7hZ", "2026.5.26"}, {"1gTaEPwP", "2026.5.27"},
	{"Blo0_rG4", "2026.5.28"}, {"DM7CD-js", "2026.6.1"}, {"CLsYac3M", "2026.6.5"}, {"BzXSmsuh", "2026.6.6"},
	{"BbA2Znit", "2026.6.8"}, {"B0folkHA", "2026.6.9"}, {"BTVUlTIB", "2026.6.10"}, {"yNfG7O3v", "2026.6.11"},
	{"Bwd6hY97", "2026.6.33"}, {"CYwCorYs", "2026.6.34"}, {"DUg93p0F", "2026.6.35"}, {"C3fiUGN1", "2026.7.1"},
	{"CT-8ly4J", "2026.8.1"}, {"DfsTKuQc", "2026.8.2"}, {"bfHYmnCE", "2026.9.1"}, {"Dy2tqXOS", "2026.9.2"},
	{"DwHVJ2SP", "2026.9.3"}, {"CaQ1iMeS", "2026.9.4"}, {"De62xgJV", "2026.9.5"}, {"DleLyu58", "2026.9.6"},
}
