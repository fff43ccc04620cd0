// Package fates says what an OpenClaw release does, as it starts, with a
// setting that it refuses: it drops it, moves it, or is stuck on it.
//
// testdata/recorder/upgrade writes its two tables: fates.jsonl for a setting alone, and neighbours.jsonl for one beside another.
package fates

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Fate is what becomes of a setting.
type Fate string

// The fates.
const (
	Unknown   Fate = "unknown" // no release that we recorded had the setting
	Dropped   Fate = "dropped"
	Moved     Fate = "moved"     // with its value as it is
	Converted Fate = "converted" // to another value, there or elsewhere
	Stuck     Fate = "stuck"     // nothing in the file is migrated
)

// Wildcard stands for any key or index in a row's paths.
const Wildcard = "*"

// Row is the fate of the settings at a path, and below it.
type Row struct {
	Path string `json:"path"`
	// Value, unless nil, is the only one that the row holds for.
	Value syntax.Value `json:"value"`
	Fate  Fate         `json:"fate"`
	To    string       `json:"to"`
	// Writes holds fixed values that the migration writes, by path.
	Writes map[string]json.RawMessage `json:"writes"`
	// Times, unless 0, is what a converted number is multiplied by.
	Times float64 `json:"times"`
	// Computed says that it also writes something that it works out from the value.
	Computed bool `json:"computed"`
	// Merges says that a list which is at To already gains the items.
	Merges bool `json:"merges"`
}

// Situation is a kind of refused file that was put to each release.
type Situation string

// The situations.
const (
	Core                Situation = "core"     // all can be migrated, and not all is a channel's
	Telegram            Situation = "telegram" // all can be migrated, and all is Telegram's
	Include             Situation = "include"
	StuckKey            Situation = "stuck"
	NoDefaultAgent      Situation = "no-default-agent"
	DefaultAgent        Situation = "default-agent" // several agents, one of them the default, and an old key
	NoDefaultEntry      Situation = "no-default-entry"
	TwoDefaultAgents    Situation = "two-default-agents"
	RepeatedID          Situation = "repeated-id"
	IrregularID         Situation = "irregular-id"
	UnknownBinding      Situation = "unknown-binding"
	ListAndEntries      Situation = "list-and-entries"
	DefaultAndOwnership Situation = "default-and-ownership"
	OpenTailscale       Situation = "open-tailscale"
	BareProvider        Situation = "bare-provider"
	MisspeltChannel     Situation = "misspelt-channel"
)

// Outcome is what a release did in a situation.
type Outcome struct {
	// Heals says that its migration made a valid file.
	Heals bool `json:"heals"`
	// Gateway is starts, refuses, fails or unknown, and empty if none was started.
	Gateway string `json:"gateway"`
}

// Release is a version. One that is not among [Recorded] has no rows.
type Release string

// Recorded returns the releases whose migration was recorded, oldest first.
func Recorded() []Release { return alone().releases }

// IsRecorded reports whether r is among [Recorded].
func (r Release) IsRecorded() bool { return slices.Contains(Recorded(), r) }

// Of returns the row for a value at a path: the longest that fits, and of those the most particular.
func (r Release) Of(path []string, value *syntax.Node) Row {
	best, bestRank := Row{Fate: Unknown}, 0
	for _, row := range alone().at(r, path) {
		length := strings.Count(row.Path, ".") + 1
		rank := length<<8 - strings.Count(row.Path, Wildcard)<<1
		if row.Value != nil {
			if length < len(path) || !isValue(row.Value, value) {
				continue
			}
			rank++
		}
		if rank > bestRank {
			best, bestRank = row.Row, rank
		}
	}
	return best
}

// isValue reports whether n holds a recorded value.
func isValue(recorded syntax.Value, n *syntax.Node) bool {
	return reflect.DeepEqual(recorded, n.Decode())
}

// In returns what r did in a situation, if it was recorded there.
func (r Release) In(s Situation) (Outcome, bool) {
	for _, row := range alone().at(r, []string{string(s)}) {
		return row.Outcome, true
	}
	return Outcome{}, false
}

// Fill returns the path that pattern, one of the row's, stands for when the row is that of path.
// Wildcards take path's own keys in turn, and stay once those run out.
func (row Row) Fill(pattern string, path []string) []string {
	var own []string
	for i, part := range strings.Split(row.Path, ".") {
		if part == Wildcard {
			own = append(own, path[i])
		}
	}
	filled := strings.Split(pattern, ".")
	for i, part := range filled {
		if part == Wildcard && len(own) > 0 {
			filled[i], own = own[0], own[1:]
		}
	}
	return filled
}

// Destination returns where the value at path goes. What lies below a setting that is moved goes with it.
func (row Row) Destination(path []string) []string {
	if row.Fate != Moved {
		return row.Fill(row.To, path)
	}
	return slices.Concat(row.Fill(row.To, path), path[strings.Count(row.Path, ".")+1:])
}
