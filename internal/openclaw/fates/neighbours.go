package fates

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Then is what becomes of a setting beside a neighbour, where its [Row] does not say.
type Then string

// The outcomes, from the nearest to the row to the furthest from it.
const (
	AsAlone Then = ""
	Bare    Then = "bare"    // it moves without the row's other writes
	Wins    Then = "wins"    // it takes a place that the neighbour has, or would have
	Yields  Then = "dropped" // it is dropped
	Other   Then = "other"   // something else, which may change the neighbour
	Varies  Then = "varies"  // which of the two wins depends on their order or on their accounts' names
	Blocks  Then = "stuck"   // it stays where it is, so that the file is not migrated
)

// Outweighs reports whether t decides for a setting that has a neighbour of each outcome.
func (t Then) Outweighs(other Then) bool {
	order := []Then{AsAlone, Bare, Wins, Yields, Other, Varies, Blocks}
	return slices.Index(order, t) > slices.Index(order, other)
}

// Neighbour is a setting whose presence changes what becomes of another.
type Neighbour struct {
	// Path may hold [Wildcard] and [OtherKey].
	Path string `json:"path"`
	// Value, unless nil, is the only one that matters.
	Value syntax.Value `json:"value"`
	Then  Then         `json:"-"`
}

// OtherKey stands in a neighbour's path for any key but the one that the setting itself is under.
const OtherKey = "+"

// Keys returns the neighbour's path as seen from a setting at path. Where the two run together, a wildcard is the setting's own key.
func (n Neighbour) Keys(path []string) []string {
	keys := strings.Split(n.Path, ".")
	for i := 0; i < min(len(keys), len(path)) && (keys[i] == Wildcard || keys[i] == path[i]); i++ {
		keys[i] = path[i]
	}
	return keys
}

// Matters reports whether the neighbour counts when it has that value.
func (n Neighbour) Matters(value *syntax.Node) bool { return n.Value == nil || isValue(n.Value, value) }

// Neighbours returns the settings that matter to a value at a path. If r's own were not recorded,
// they are those of the newest release, which are then no evidence that a move beside one is right.
func (r Release) Neighbours(path []string, value *syntax.Node) (found []Neighbour) {
	t := beside()
	isBorrowed := r.IsRecorded() && !slices.Contains(t.releases, r)
	if isBorrowed {
		r = t.releases[len(t.releases)-1]
	}
	for _, row := range t.at(r, path) {
		if row.Value != nil && !isValue(row.Value, value) {
			continue
		}
		for _, n := range row.Beside {
			if n.Then = row.Then; isBorrowed && n.Then == Bare {
				n.Then = Other
			}
			found = append(found, n)
		}
	}
	return found
}
