// Package target holds the one rule for which OpenClaw a question is about.
package target

import (
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// For returns the release that was asked for or, if asked is empty, [Of] the config.
func For(c *config.Config, asked string, source release.Source) (release.Target, error) {
	if asked != "" {
		return release.Parse(asked, source)
	}
	return Of(c), nil
}

// Of returns the release to judge c by when the user names none. The first of these applies:
// the installed one, for the config that it loads; the one that last wrote the config;
// the documented policy, for a config with a retry block; the latest.
func Of(c *config.Config) release.Target {
	type key struct{}
	return config.Once(c, key{}, func() release.Target { return choose(c) })
}

func choose(c *config.Config) release.Target {
	stamp, isStamped := c.Stamp()
	if installed, found := c.Installed(); found {
		if isStamped && installed.IsBefore(stamp) {
			return installed.Remarked("a later one, " + stamp.Version + ", last wrote the config")
		}
		return installed
	}
	if isStamped {
		return unlessOutgrown(c, stamp)
	}
	byDefault := release.Newest()
	if len(c.Blocks()) > 0 {
		byDefault = release.Default()
	}
	if c.Root.Get(config.StampPath...) != nil {
		return byDefault.Remarked("meta.lastTouchedVersion is not a version that can be read")
	}
	return byDefault
}

// unlessOutgrown returns the stamped release, unless it refuses c and a later one accepts all of it.
// Such a file was migrated after it was stamped, most likely for the newest release that takes it.
func unlessOutgrown(c *config.Config, stamp release.Target) release.Target {
	if !stamp.IsBefore(release.Newest()) {
		return stamp
	}
	refusal, isRefused := firstRefusal(c, keys.For(stamp))
	if !isRefused {
		return stamp
	}
	for _, table := range slices.Backward(keys.Recorded()) {
		later, _ := release.Parse(table.Release, release.FromConfig)
		// A table that lacks the refused key need not be tried on the rest.
		if !stamp.IsBefore(later) || !table.Exact || refusal.Kind == wholeschema.UnknownKey && len(table.At(refusal.Path...)) == 0 {
			continue
		}
		if _, isRefused := firstRefusal(c, table); !isRefused {
			return later.Remarked("the stamp says " + stamp.Version + ", which refuses this file")
		}
	}
	return stamp
}

func firstRefusal(c *config.Config, table *keys.Table) (wholeschema.Finding, bool) {
	for _, f := range wholeschema.Check(c, table) {
		if f.Refused() {
			return f, true
		}
	}
	return wholeschema.Finding{}, false
}

// Answering returns t if it knows what is asked about, and otherwise the nearest release that does, as a stand-in.
// what names the question, as in "a whole turn". The documented policy has no stand-in where the user asked for it.
func Answering(t release.Target, what string, knows func(release.Target) bool) release.Target {
	if knows(t) || t.IsDocumented() && t.Source != release.FromDefault {
		return t
	}
	known := slices.DeleteFunc(release.RecordedIn(release.Config), func(other release.Target) bool { return !knows(other) })
	last := slices.IndexFunc(known, func(other release.Target) bool { return other.Has(release.RefusesBlock) }) - 1
	if t.IsDocumented() && last >= 0 {
		return known[last].StandingIn(t, what+" is not documented, so this is the last release with a retry block")
	}
	return known[0].StandingIn(t, what+" is not known on "+t.Version+", so this is the nearest release")
}
