package release

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Area is a set of the parts of OpenClaw that are recorded separately.
type Area uint64

// The areas. Each is named by its file in testdata/recorded.
var (
	Config        = newArea("config")
	Telegram      = newArea("telegram")
	Discord       = newArea("discord")
	Replies       = newArea("delivery")
	ReplyShapes   = newArea("delivery-shapes") // Telegram's
	DiscordShapes = newArea("delivery-discord-shapes")
	Slack         = newArea("delivery-slack")
	WhatsApp      = newArea("delivery-whatsapp")
	ModelCalls    = newArea("models")
	ModelTurns    = newArea("recovery")
)

// Unrecorded stands for a path that no release has been recorded on.
const Unrecorded Area = 1 << 63

var areaNames []string

func newArea(name string) Area {
	areaNames = append(areaNames, name)
	return 1 << (len(areaNames) - 1)
}

// Served is an entry of releases.json, which internal/dev/record writes: a stable release that has been recorded.
type Served struct {
	Version string `json:"version"`
	// Build is the hash in the name of the release's logger, which its JSON logs give away.
	Build string `json:"build,omitempty"`
	// Recorded names the files in testdata/recorded that hold results of the release.
	Recorded []string `json:"recorded"`

	number Version
}

//go:embed releases.json
var releasesText string

var served = sync.OnceValue(func() (all []Served) {
	for _, entry := range gjson.Parse(releasesText).ForEach {
		s := Served{Version: entry.Get("version").Str, Build: entry.Get("build").Str}
		s.number, _ = parseOfficial(s.Version)
		s.Recorded = strings.Split(strings.Trim(entry.Get("recorded").Raw, `["]`), `","`) // record writes no spaces or escapes
		all = append(all, s)
	}
	return all
})

func (s Served) areas() (held Area) {
	for bit, name := range areaNames {
		if slices.Contains(s.Recorded, name) {
			held |= 1 << bit
		}
	}
	return held
}

// All returns every recorded release, oldest first. Do not change them.
func All() []Served { return served() }

func oldest() Served { return served()[0] }
func newest() Served { return served()[len(served())-1] }

// RecordedIn returns the releases that have recordings of some part of area, oldest first.
func RecordedIn(area Area) []Target {
	var targets []Target
	for _, s := range served() {
		if s.areas()&area != 0 {
			targets = append(targets, targetOf(s.number, s.Version, FromFlag))
		}
	}
	return targets
}

// IsRecorded reports whether we hold recordings of all of area on t.
func (t Target) IsRecorded(area Area) bool {
	at, found := slices.BinarySearchFunc(served(), t.number, func(s Served, v Version) int { return s.number.Compare(v) })
	return found && !t.isOwnBuild && served()[at].areas()&area == area
}
