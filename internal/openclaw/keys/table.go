// Package keys holds, for each OpenClaw release, a table of the keys and values that it accepts.
//
// The tables are two text files that internal/dev/recordkeys writes. shapes.txt has each distinct
// [Shape] of any release on a numbered line, and releases.txt says where each release starts.
// A look-up decodes only the few lines on its way.
package keys

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

var (
	//go:embed releases.txt
	releasesText string
	//go:embed shapes.txt
	shapesText string
)

// Rule is a refusal that a release's schema does not show.
type Rule string

// The rules that are code. The others are in wholeschema's refinements.txt. The recorder finds out which of them a release has.
const (
	Ownership     Rule = "ownership"      // several agents need one default, or agents.ownership
	Roster        Rule = "roster"         // agents.list must be fit to become agents.entries
	Binding       Rule = "binding"        // a binding names a listed agent, if any is listed
	ImplicitMain  Rule = "implicit-main"  // with no agent listed there is only main, and "main" always passes
	AgentTargets  Rule = "agent-targets"  // the heartbeat, the system agent and talk name an agent
	Broadcast     Rule = "broadcast"      // broadcast names listed agents, if any is listed
	BroadcastMain Rule = "broadcast-main" // and only main if none is
	AgentFolders  Rule = "agent-folders"  // no two agents share an agentDir
	Provider      Rule = "provider"       // a provider that is not built in needs baseUrl and models
	KnownChannels Rule = "known-channels" // a channel's id is in lower case
)

// Table is what one release accepts.
type Table struct {
	// Release is the one that the table was recorded from or, for a user's own, the most similar one.
	Release string
	// Own marks a table made from a user's schema.
	Own bool
	// Skipped lists the keywords for which a part of a user's schema was left out, and takes any value.
	Skipped []string
	// Exact says that what the table refuses, the target refuses. It is false for a neighbour's
	// table, and for one that was never tested against its release.
	Exact bool
	Root  Shape

	// Enums of names: the bundled plugins, the built-in providers, the rules, the keys that are
	// marked sensitive, and the bundled web searches. The oldest tables lack the last two.
	Plugins, Providers, Rules, Sensitive, Searches Shape
}

// Recorded returns the table of every recorded release, oldest first. Do not change them.
var Recorded = sync.OnceValue(func() []*Table { return Read(releasesText, shapesText) })

// Latest returns the table of the newest recorded release.
func Latest() *Table { return Recorded()[len(Recorded())-1] }

// For returns the target's table or, failing that, its nearest neighbour's, which is not Exact.
// The documented policy is no release, and gets the newest as a neighbour.
func For(target release.Target) *Table {
	if target.IsDocumented() {
		return inexact(Latest())
	}
	// A neighbour is on the same side of the release that retired the retry block and a thousand other keys.
	side := Recorded()[:firstRetired()]
	if target.Has(release.RefusesBlock) {
		side = Recorded()[firstRetired():]
	}
	for _, t := range slices.Backward(side) {
		if v, _ := release.ParseVersion(t.Release); target.Is(v) {
			return t
		} else if v.Compare(target.Number().Stable()) <= 0 {
			return inexact(t)
		}
	}
	return inexact(side[0])
}

// WithRetryBlock returns the newest table that has the retry block.
func WithRetryBlock() *Table { return Recorded()[firstRetired()-1] }

func firstRetired() int {
	return slices.IndexFunc(Recorded(), func(t *Table) bool { return t.Release == release.FirstRetired })
}

func inexact(t *Table) *Table {
	neighbour := *t
	neighbour.Exact = false
	return &neighbour
}

// At returns the alternatives that a path leads to, and none if the table refuses it.
// Any whole number stands for an array's item.
func (t *Table) At(path ...string) []Shape {
	shapes := t.Root.Branches()
	for _, step := range path {
		var next []Shape
		for _, s := range shapes {
			inner, accepted := s.Key(step)
			if s.Kind() == Array {
				inner, accepted = s.Items(), js.IsDigits(step)
			}
			if accepted || s.Kind() == Any {
				next = append(next, inner.Branches()...)
			}
		}
		shapes = next
	}
	return shapes
}

// Prints reports whether the release's schema names the key that a path leads to, and does not merely let it through.
func (t *Table) Prints(path ...string) bool {
	last := len(path) - 1
	return last >= 0 && slices.ContainsFunc(t.At(path[:last]...), func(s Shape) bool { return s.Prints(path[last]) })
}

// Has reports whether the release has a rule.
func (t *Table) Has(rule Rule) bool { return t.Rules.Offers(string(rule)) }

// BundlesPlugin reports whether the release ships a plugin of that id.
func (t *Table) BundlesPlugin(id string) bool { return t.Plugins.Offers(id) }

// KnowsProvider reports whether a model provider is built in, and so needs no address.
func (t *Table) KnowsProvider(id string) bool { return t.Providers.Offers(id) }

// IsChannelID reports whether a key under channels names a channel.
func IsChannelID(key string) bool { return key != "defaults" && key != "modelByChannel" }

// Channels returns the ids of the built-in channels.
func (t *Table) Channels() []string {
	channels, _ := t.Root.Named("channels")
	return slices.DeleteFunc(channels.Names(), func(key string) bool { return !IsChannelID(key) })
}

// HasChannel reports whether a channel is built in.
func (t *Table) HasChannel(id string) bool {
	channels, _ := t.Root.Named("channels")
	_, named := channels.Named(id)
	return named && IsChannelID(id)
}
