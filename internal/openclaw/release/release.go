// Package release says how each OpenClaw release behaves, and how sure we are of it.
//
// The facts are data. releases.json lists what has been recorded, and the files in behaviour/ say what changes with which release.
package release

import (
	"fmt"
	"strings"
)

// The two targets that are not version numbers.
const (
	Documented = "documented"
	Latest     = "latest"
)

// The documented policy takes validity, accounts and clamping from this release.
const documentedLike = "2026.7.1"

// FirstRetired is the first stable release that refuses the retry block.
const FirstRetired = "2026.8.1"

// Source is where a target came from.
type Source string

// The sources, strongest first.
const (
	FromFlag      Source = "flag"
	FromTest      Source = "test"
	FromLog       Source = "log"
	FromInstalled Source = "installed"
	FromConfig    Source = "config"
	FromDefault   Source = "default"
)

// Target is the OpenClaw that a result is about.
type Target struct {
	Traits
	Version string
	Source  Source
	// Remark qualifies every result about the target.
	Remark string
	// Before and After mark a version outside the range that was checked.
	Before, After bool

	number     Version // zero for the documented policy
	isOwnBuild bool    // somebody's build of number, which may differ from it
	isStandIn  bool    // it answers for another target, which cannot
}

// Remarked returns t with one more remark.
func (t Target) Remarked(remark string) Target {
	t.Remark = strings.TrimPrefix(t.Remark+"; "+remark, "; ")
	return t
}

// StandingIn returns t as the one that answers for other, so that its results are inferred. The remark says why.
func (t Target) StandingIn(other Target, remark string) Target {
	t.Source, t.Remark, t.isStandIn = other.Source, other.Remark, true
	return t.Remarked(remark)
}

// Names lists the targets worth offering to a user.
func Names() []string {
	names := []string{Documented}
	for _, s := range served() {
		names = append(names, s.Version)
	}
	return names
}

// Default is the target when nothing names one.
func Default() Target {
	like, _ := Parse(documentedLike, FromDefault)
	return Target{Traits: like.Traits, Version: Documented, Source: FromDefault}
}

// Newest returns the latest release, for when the user has named none.
func Newest() Target {
	target, _ := Parse(Latest, FromDefault)
	return target
}

// Parse reads a version, "latest" or "documented". The version may be as `openclaw --version` prints it.
func Parse(name string, source Source) (Target, error) {
	text := unwrap(strings.ToLower(strings.TrimSpace(name)))
	switch text {
	case Documented:
		return Target{Traits: Default().Traits, Version: Documented, Source: source}, nil
	case Latest:
		text = newest().Version
	}
	official, isOwnBuild := cutOwnSuffix(text)
	v, ok := parseOfficial(official)
	if !ok {
		return Target{}, fmt.Errorf("%q is not an OpenClaw release: write a version such as %s, or %s, or %s",
			name, documentedLike, Latest, Documented)
	}
	t := targetOf(v, text, source)
	if isOwnBuild {
		t.isOwnBuild, t.Remark = true, "taken to be a build of "+official
	}
	return t, nil
}

func targetOf(v Version, text string, source Source) Target {
	t := Target{Version: text, Source: source, Before: v.Compare(oldest().number) < 0, After: v.Compare(newest().number) > 0, number: v}
	if own := traits.of(t); own != nil {
		t.Traits = *own
	}
	return t
}

// IsDocumented reports whether t is the documented policy and not a release.
func (t Target) IsDocumented() bool { return t.Version == Documented }

// Number returns t's version, which is zero for the documented policy.
func (t Target) Number() Version { return t.number }

// Is reports whether t is the official release v, or a rebuild of it such as 2026.7.1-2.
func (t Target) Is(v Version) bool { return !t.isOwnBuild && t.number == v }

// IsBefore reports whether t is an older release than other. The documented policy is neither older nor newer than any.
func (t Target) IsBefore(other Target) bool {
	return !t.IsDocumented() && !other.IsDocumented() && t.number.Compare(other.number) < 0
}

// Name is the target as a sentence would have it.
func (t Target) Name() string {
	if t.IsDocumented() {
		return "the documented policy"
	}
	return "OpenClaw " + t.Version
}

// Evidence says how a result is known. A result about the documented policy has the evidence [Documented].
type Evidence string

// The evidence for a result about a release.
const (
	Recorded Evidence = "recorded" // this release was run on this path
	Inferred Evidence = "inferred" // from another release, or another path
)

// Claim is what every result states about its target.
type Claim struct {
	Version  string   `json:"version"`
	Source   Source   `json:"source"`
	Evidence Evidence `json:"evidence"`
	Remark   string   `json:"remark,omitempty"`
}

// Claim returns t's claim for results about area.
func (t Target) Claim(area Area) Claim {
	c := Claim{Version: t.Version, Source: t.Source, Evidence: Inferred, Remark: t.Remark}
	switch {
	case t.IsDocumented():
		c.Evidence = Documented
	case t.IsRecorded(area) && !t.isStandIn:
		c.Evidence = Recorded
	case t.Before || t.After:
		c.Remark = t.Remarked(fmt.Sprintf("outside the releases that were checked, %s to %s", oldest().Version, newest().Version)).Remark
	}
	return c
}

func (c Claim) String() string {
	origin := map[Source]string{
		FromFlag: "as asked", FromTest: "from the test", FromLog: "from the log", FromInstalled: "as installed",
		FromConfig: "from meta.lastTouchedVersion", FromDefault: "by default",
	}[c.Source]
	if c.Remark != "" {
		origin += "; " + c.Remark
	}
	if c.Version == Documented {
		return fmt.Sprintf("OpenClaw as documented (%s)", origin)
	}
	return fmt.Sprintf("OpenClaw %s (%s, %s)", c.Version, c.Evidence, origin)
}
