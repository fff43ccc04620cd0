package upgrade

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Cure is the migration of one finding. Its texts are safe to print.
type Cure struct {
	Help string
	// Does completes "--fix ...".
	Does string
	// Unsafe marks a cure that loses a setting which had an effect, or puts a secret in another file.
	Unsafe bool
	// Rough marks an unsafe cure that may differ from OpenClaw's own, which weighs other settings too.
	Rough bool
	// Edits may be a first step, after which the finding has another cure. With none, it takes a person.
	Edits []edit.Edit
}

// Cure returns the cure for one of table's findings, unless nothing is recorded of it.
func (m Migration) Cure(f wholeschema.Finding) (Cure, bool) {
	if !m.release.IsRecorded() {
		return Cure{}, false
	}
	fault := m.fault(f)
	switch {
	case !isOfSettings(f):
		return m.cureAgents(fault)
	case f.Member == nil || slices.ContainsFunc(fault.Settings, func(s Setting) bool { return s.Fate == fates.Unknown }):
		return Cure{}, false
	case fault.Fate == fates.Stuck && f.Kind != wholeschema.UnknownKey:
		return Cure{}, false // the key is still there, and the finding says what it takes
	}
	r := rewrite{Migration: m, fault: fault}
	r.plan(f.Path, f.Member, fault.Settings)
	cure := Cure{Help: Describe(fault), Does: "migrates it", Edits: r.edits()}
	cure.Rough = slices.ContainsFunc(fault.Settings, m.isEntangled)
	isStored := slices.ContainsFunc(fault.Settings, func(s Setting) bool { return s.Stored && !s.Idle }) // but not by us
	cure.Unsafe = r.isUnsafe || cure.Rough || fault.Loses() || isStored
	switch {
	case !slices.ContainsFunc(fault.Settings, goesSomewhere):
		cure.Does = "removes it"
	case r.exposesSecret:
		cure.Does, cure.Unsafe = "moves it, which puts a secret in another file", true
	case cure.Rough:
		cure.Does = "migrates it without regard to the settings around it, so read the result"
	case fault.Fate == fates.Moved:
		cure.Does = "moves it"
	}
	return cure, true
}

func goesSomewhere(s Setting) bool { return s.To != nil }

// rewrite works out the edits for one refused key.
type rewrite struct {
	Migration
	fault Fault

	parts []part
	// step, if set, is made first and alone.
	step                            []edit.Edit
	isUnsafe, exposesSecret, isHard bool
}

// part is a value to write at a path from the root.
type part struct {
	path []string
	from *syntax.Member
	text string
	// items, if set, join the list at path.
	items []string
}

// plan adds the parts for a member, whose leaves are settings: as few as will do, so that most text stays as written.
func (r *rewrite) plan(path []string, member *syntax.Member, settings []Setting) {
	if !slices.ContainsFunc(settings, goesSomewhere) {
		// Trimming an included file first lets the rest of it move as one $include.
		if member != r.fault.Member && member.KeySpan.File != r.fault.Member.KeySpan.File {
			r.step = edit.Drop(member.KeySpan)
		}
		return
	}
	if parts, ok := r.reshape(path, member); ok {
		r.step = r.move(member, parts)
		return
	}
	if to, ok := r.commonTarget(path, member, settings); ok {
		r.parts = append(r.parts, part{path: to, from: member})
		return
	}
	if len(settings[0].Path) == len(path) {
		r.planLeaf(member, settings[0])
		return
	}
	members := member.Value.Members()
	r.isHard = r.isHard || len(members) == 0 // a list of objects, in a shape that we do not know
	for i := range members {
		inner := below(path, members[i].Key)
		n := slices.IndexFunc(settings, func(s Setting) bool { return !isAbove(inner, s.Path) })
		if n < 0 {
			n = len(settings)
		}
		r.plan(inner, &members[i], settings[:n])
		settings = settings[n:]
	}
}

// commonTarget returns the place to which a member can go whole, if there is one and it is free.
func (r *rewrite) commonTarget(path []string, member *syntax.Member, settings []Setting) ([]string, bool) {
	depth := len(settings[0].Path) - len(path)
	if settings[0].Fate != fates.Moved || depth >= len(settings[0].target) {
		return nil, false
	}
	to := settings[0].target[:len(settings[0].target)-depth]
	strays := func(s Setting) bool {
		isPlain := s.Fate == fates.Moved && len(s.row.Writes) == 0 && !s.row.Computed
		return !isPlain || !slices.Equal(s.target, below(to, s.Path[len(path):]...))
	}
	if slices.ContainsFunc(settings, strays) || r.at(to) != nil {
		return nil, false
	}
	// The path of an $include is relative to the file that it stands in.
	into, _ := r.holder(to)
	home := member.KeySpan.File
	return to, filepath.Dir(into.File.Path) == filepath.Dir(home.Path) || !reachesBeyond(member.Value, home)
}

func reachesBeyond(n *syntax.Node, f *syntax.File) bool {
	return n.File != f || slices.ContainsFunc(n.Items(), func(item *syntax.Node) bool { return reachesBeyond(item, f) }) ||
		slices.ContainsFunc(n.Members(), func(m syntax.Member) bool { return reachesBeyond(m.Value, f) })
}

func (r *rewrite) planLeaf(member *syntax.Member, s Setting) {
	switch {
	case s.row.Computed || slices.Contains(s.target, fates.Wildcard):
		r.isHard = true
	case s.row.Merges && r.at(s.target) != nil:
		r.parts = append(r.parts, part{path: s.target, items: newItems(s.value.Items(), r.at(s.target))})
	case s.Fate == fates.Moved:
		r.parts = append(r.parts, part{path: s.target, from: member, text: s.value.Text()})
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.row.Writes)) {
		p := part{path: inSameRoster(s.row.Fill(pattern, s.Path), s.Path), text: string(s.row.Writes[pattern])}
		if pattern == s.row.To {
			p.from = member
		}
		if r.at(p.path) == nil || isAbove(p.path, s.Path) {
			r.parts = append(r.parts, p)
		}
	}
}

// newItems returns the texts of the items that list lacks.
func newItems(items []*syntax.Node, list *syntax.Node) []string {
	texts := []string{}
	for _, item := range items {
		if !slices.ContainsFunc(list.Items(), func(present *syntax.Node) bool { return isSame(present, item) }) {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

func (r *rewrite) edits() []edit.Edit {
	switch {
	case r.isHard:
		return nil
	case r.step != nil:
		return r.step
	}
	return r.move(r.fault.Member, r.distinct())
}

// distinct keeps one part for each path. A value that the user wrote for it beats one that is worked out.
func (r *rewrite) distinct() []part {
	var kept []part
	for _, p := range r.parts {
		i := slices.IndexFunc(kept, func(other part) bool { return isAbove(other.path, p.path) || isAbove(p.path, other.path) })
		if i < 0 {
			kept = append(kept, p)
			continue
		}
		r.isUnsafe = r.isUnsafe || kept[i].text != p.text || p.text == ""
		if p.text == "" {
			kept[i] = p
		}
	}
	return kept
}

// move returns the edits that put parts in the place of member.
func (r *rewrite) move(member *syntax.Member, parts []part) []edit.Edit {
	var pieces []edit.Piece
	for _, p := range parts {
		into, rest := r.holder(p.path)
		if p.items != nil {
			into, rest = r.at(p.path), nil
		}
		isBlocked := p.items == nil && (into.Kind() != syntax.Object || r.child(into, rest[0]) != nil && into.Member(rest[0]) != member)
		if isBlocked || p.items != nil && into.Kind() != syntax.Array {
			r.isHard = true // something of another type is in the way
			return nil
		}
		for _, item := range p.items {
			pieces = append(pieces, edit.Piece{Into: into, Text: item})
		}
		if p.items == nil {
			piece := edit.Piece{Into: into, Path: rest, Text: p.text}
			if p.from != nil {
				piece.From = p.from.KeySpan
				r.exposesSecret = r.exposesSecret || holdsSecret(p.from, into.File, p.from.KeySpan.File)
			}
			pieces = append(pieces, piece)
		}
	}
	return edit.Move(member.KeySpan, pieces)
}

// holder returns the deepest object on the way to path that outlasts the refused key, and the keys that remain.
func (r *rewrite) holder(path []string) (*syntax.Node, []string) {
	n := r.config.Root
	for len(path) > 1 {
		next := r.child(n, path[0])
		if next.Kind() < syntax.Array || next == r.fault.Value {
			break
		}
		n, path = next, path[1:]
	}
	return n, path
}

// holdsSecret reports whether carrying m from one file to another would take a secret along, such as out of a file that Git ignores.
func holdsSecret(m *syntax.Member, to, from *syntax.File) bool {
	if to == from || m.Value.File != from {
		return false
	}
	text := m.Value.AsString()
	if text != "" && !strings.Contains(text, "${") && safetext.MayBeSecret(m.Key, text) {
		return true
	}
	return slices.ContainsFunc(m.Value.Members(), func(inner syntax.Member) bool { return holdsSecret(&inner, to, from) }) ||
		slices.ContainsFunc(m.Value.Items(), func(item *syntax.Node) bool { return holdsSecret(&syntax.Member{Key: m.Key, Value: item}, to, from) })
}
