package release

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
)

// Version is year, month, patch, prerelease stage and prerelease number.
type Version [5]int

const stable = math.MaxInt

var stages = []string{"alpha", "beta", "rc"}

// ParseVersion reads a version in lower case. Somebody's own build, such as 2026.6.1+local, is the version that it was built from.
func ParseVersion(text string) (Version, bool) {
	official, _ := cutOwnSuffix(text)
	return parseOfficial(official)
}

// Compare orders two versions by their text, as a sort needs. What is no version comes first.
func Compare(a, b string) int {
	v, _ := ParseVersion(a)
	w, _ := ParseVersion(b)
	return v.Compare(w)
}

// parseOfficial reads 2026.7.1, 2026.7.2-beta.3 and 2026.7.1-2, a rebuild that equals its base.
func parseOfficial(text string) (Version, bool) {
	base, suffix, hasSuffix := strings.Cut(text, "-")
	fields := strings.Split(base, ".")
	if len(fields) != 3 {
		return Version{}, false
	}
	v := Version{3: stable}
	if hasSuffix && !js.IsDigits(suffix) {
		stage, number, numbered := strings.Cut(suffix, ".")
		if v[3] = slices.Index(stages, stage); v[3] < 0 {
			return Version{}, false
		}
		if numbered {
			fields = append(fields, strconv.Itoa(v[3]), number)
		}
	}
	for i, field := range fields {
		n, err := strconv.Atoi(field)
		if err != nil || !js.IsDigits(field) {
			return Version{}, false
		}
		v[i] = n
	}
	const firstYear = 2026
	if v[0] < firstYear || v[1] < 1 || v[1] > 12 {
		return Version{}, false
	}
	return v, true
}

// unwrap takes a lower-case version out of what people paste: the line that
// `openclaw --version` prints, an npm name or a tag.
func unwrap(text string) string {
	if _, rest, named := strings.Cut(text, "openclaw"); named && !strings.HasPrefix(strings.TrimPrefix(text, "v"), "20") {
		text = strings.TrimLeft(rest, " @")
	}
	text, _, _ = strings.Cut(text, " (")
	return strings.TrimPrefix(text, "v")
}

// cutOwnSuffix removes the mark of somebody's own build, as in 2026.6.1-nova or 2026.6.1+local.
func cutOwnSuffix(text string) (official string, found bool) {
	at := strings.LastIndexAny(text, "-+")
	if at < 0 {
		return text, false
	}
	suffix := text[at+1:]
	stage, _, _ := strings.Cut(suffix, ".")
	isOfficial := text[at] == '-' && (js.IsDigits(suffix) || slices.Contains(stages, stage))
	if isOfficial || suffix == "" || strings.Trim(suffix, "abcdefghijklmnopqrstuvwxyz0123456789._") != "" {
		return text, false
	}
	official, _ = cutOwnSuffix(text[:at])
	return official, true
}

// Compare returns -1, 0 or 1 as v is older than, equal to or newer than w.
func (v Version) Compare(w Version) int { return slices.Compare(v[:], w[:]) }

// Month returns v's year and month as one number that sorts, such as 202607.
func (v Version) Month() int { return v[0]*100 + v[1] }

// Stable returns the release that v is a prerelease of, or v itself.
func (v Version) Stable() Version { return Version{v[0], v[1], v[2], stable} }
