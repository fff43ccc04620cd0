package upgrade

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Fix is the migration of one finding. Its texts are safe to print.
type Fix struct {
	Help string
	// Does completes "--fix ...".
	Does string
	// Unsafe marks a fix that loses a setting which had an effect, moves text to another file, or may differ from OpenClaw's own.
	Unsafe bool
	// Edits may be a first step, after which the finding has another fix. With none, it takes a person.
	Edits []edit.Edit
}

// Fix returns the fix for one of the table's findings, unless nothing is recorded of it.
func (m Migration) Fix(f wholeschema.Finding) (Fix, bool) {
	if !m.release.IsRecorded() {
		return Fix{}, false
	}
	fault := m.fault(f)
	switch {
	case !isOfSettings(f):
		return m.fixAgents(fault)
	case f.Member == nil || slices.ContainsFunc(fault.Settings, func(s Setting) bool { return s.Fate == fates.Unknown }):
		return Fix{}, false
	case fault.Fate == fates.Stuck && f.Kind != wholeschema.UnknownKey:
		return Fix{}, false // the key is still there, and the finding says what it takes
	case fault.neighbour().then == fates.Blocks:
		return Fix{Help: Describe(fault) + "; keep the one that you mean", Unsafe: true}, true
	}
	r := rewrite{Migration: m, fault: fault}
	fix := Fix{Help: Describe(fault), Does: "migrates it", Edits: r.migrate()}
	isStored := slices.ContainsFunc(fault.Settings, func(s Setting) bool { return s.Stored && !s.Idle })               // but not by us
	losesItems := len(f.Value.Items()) > 0 && fault.Fate == fates.Dropped && len(fault.Settings[0].Path) > len(f.Path) // even empty ones count
	beside := fault.neighbour()
	fix.Unsafe = r.isUnsafe || fault.Loses() || losesItems || isStored || beside.then == fates.Wins || beside.then == fates.Other
	switch {
	case beside.then == fates.Varies:
		r.obstacle = "it competes with " + safetext.Path(beside.path)
	case beside.then == fates.Other && isAbove(beside.path, f.Path):
		fix.Does = "migrates it without regard to the settings around it, so read the result"
	case beside.then == fates.Other:
		fix.Does = "migrates it alone, though OpenClaw weighs it against " + safetext.Path(beside.path) + ", so read the result"
	case !slices.ContainsFunc(fault.Settings, goesSomewhere):
		fix.Does = "removes it"
	case beside.then == fates.Wins:
		fix.Does = "moves it, in the place of " + safetext.Path(beside.path)
	case fault.Fate == fates.Moved:
		fix.Does = "moves it"
	}
	return r.finish(fix), true
}

// MoveTo returns the fix that moves an unknown key's value to a path. That is a guess, and so unsafe.
// If the config has an object there already, it gains the value's members.
func (m Migration) MoveTo(f wholeschema.Finding, to []string) Fix {
	r := rewrite{Migration: m, fault: Fault{Finding: f}}
	parts := []part{{path: to, from: f.Member}}
	if members := f.Value.Members(); m.at(to) != nil && len(members) > 0 {
		parts = nil
		for i := range members {
			parts = append(parts, part{path: below(to, members[i].Key), from: &members[i]})
		}
	}
	return r.finish(Fix{Help: "it belongs at " + safetext.Path(to), Does: "moves it", Unsafe: true, Edits: r.moveWhole(to, parts)})
}

// finish adds to a fix what the rewrite has found: that it takes a person, or that it crosses into another file.
func (r *rewrite) finish(fix Fix) Fix {
	switch {
	case r.obstacle != "":
		return Fix{Help: fix.Help + "; do that by hand, since " + r.obstacle, Unsafe: true}
	case r.crossesInto != nil:
		fix.Does, fix.Unsafe = fix.Does+", into "+safetext.Escape(r.crossesInto.Name), true
	}
	return fix
}

// neighbour returns the neighbour that matters most to any of the fault's settings.
func (f Fault) neighbour() (decisive neighbour) {
	for _, s := range f.Settings {
		if s.neighbour.then.Outweighs(decisive.then) {
			decisive = s.neighbour
		}
	}
	return decisive
}

func goesSomewhere(s Setting) bool { return s.To != nil }

// migrate returns the edits for the fault. A key that several files have is migrated in each, so that they merge as they did.
func (r *rewrite) migrate() (edits []edit.Edit) {
	layers := r.config.Layers(r.fault.Member)
	if !r.config.IsSole(r.fault.Member) && slices.ContainsFunc(layers, isRepeated) {
		r.obstacle = "the key is written twice"
	}
	if len(layers) == 1 {
		return r.edits()
	}
	for i, layer := range layers {
		one := rewrite{Migration: r.Migration, fault: r.fault}
		one.fault.Member, one.fault.Value = &layers[i], layer.Value
		one.fault.Settings = r.settings(r.fault.Path, layer.Value)
		edits = append(edits, one.edits()...)
		isPlain := !slices.ContainsFunc(one.fault.Settings, func(s Setting) bool { return s.Fate != fates.Dropped && !s.isPlainMove() })
		if !isPlain || one.crossesInto != nil || one.step != nil {
			one.obstacle = isSpreadOut
		}
		r.obstacle = cmp.Or(r.obstacle, one.obstacle)
	}
	return edits
}

// isRepeated reports whether the object that a member is written in has its key twice.
func isRepeated(member syntax.Member) bool {
	chain := edit.Containers(member.KeySpan.File, member.KeySpan.Start)
	return slices.ContainsFunc(chain[len(chain)-1].Members(), func(other syntax.Member) bool {
		return other.Key == member.Key && other.KeySpan != member.KeySpan
	})
}
