package upgrade

import (
	"maps"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/text/human"
)

// rewrite works out the edits for one refused key, as it is written in one file.
type rewrite struct {
	Migration
	fault Fault

	parts []part
	// step, if set, is made first and alone.
	step     []edit.Edit
	isUnsafe bool
	// crossesInto is a file that gets text from another.
	crossesInto *syntax.File
	// obstacle says why it takes a person.
	obstacle string
}

// The commonest obstacles.
const (
	isSpreadOut  = "its value is spread over several files"
	isComputed   = "OpenClaw works out the new value"
	isOutOfShape = "its value is not of the usual shape"
)

// part is a value to write at a path from the root.
type part struct {
	path []string
	// from is the member that it comes from, whose value it is unless there is a text or items.
	from *syntax.Member
	text string
	// items, if set, join the list at path: at its end, unless atFront.
	items   []string
	atFront bool
}

func (r *rewrite) edits() []edit.Edit {
	r.plan(r.fault.Path, r.fault.Member, r.fault.Settings)
	if r.step != nil {
		return r.step
	}
	return r.move(r.fault.Member, r.distinct())
}

// plan adds the parts for a member, whose leaves are settings: as few as will do, so that most text stays as written.
func (r *rewrite) plan(path []string, member *syntax.Member, settings []Setting) {
	if !slices.ContainsFunc(settings, goesSomewhere) {
		// Trimming an included file first lets the rest of it move as one $include.
		if member.KeySpan.File != r.fault.Member.KeySpan.File {
			r.step = edit.Drop(member.KeySpan)
		}
		return
	}
	if r.step != nil {
		return
	}
	if edits, ok := r.reshape(path, member); ok {
		r.step = edits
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
	if len(members) == 0 { // a list of objects
		r.obstacle = isOutOfShape
	}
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

// isPlainMove reports whether the setting moves as it is, and nothing else is written.
func (s Setting) isPlainMove() bool {
	return s.Fate == fates.Moved && (len(s.row.Writes) == 0 || s.neighbour.then == fates.Bare) && !s.row.Computed
}

// commonTarget returns the place to which a member can go whole, if there is one and it is free.
func (r *rewrite) commonTarget(path []string, member *syntax.Member, settings []Setting) ([]string, bool) {
	depth := len(settings[0].Path) - len(path)
	if settings[0].Fate != fates.Moved || depth >= len(settings[0].target) {
		return nil, false
	}
	to := settings[0].target[:len(settings[0].target)-depth]
	goesElsewhere := func(s Setting) bool {
		return !s.isPlainMove() || !slices.Equal(s.target, below(to, s.Path[len(path):]...))
	}
	return to, !slices.ContainsFunc(settings, goesElsewhere) && r.at(to) == nil && r.keepsIncludes(member, to)
}

func (r *rewrite) planLeaf(member *syntax.Member, s Setting) {
	switch present := r.at(s.target); {
	case s.displaces():
		holder, key := s.neighbour.path[:len(s.neighbour.path)-1], s.neighbour.path[len(s.neighbour.path)-1]
		r.step = edit.Drop(r.at(holder).Member(key).KeySpan)
	case s.row.Computed || slices.Contains(s.target, fates.Wildcard):
		r.obstacle = isComputed
	case s.row.Merges && present != nil:
		r.parts = append(r.parts, part{path: s.target, from: member, items: newItems(s.value.Items(), present)})
	case s.row.Times != 0:
		number, _ := s.value.AsNumber()
		r.parts = append(r.parts, part{path: s.target, from: member, text: human.Number(number * s.row.Times)})
	case s.Fate == fates.Moved && (present == nil || isAbove(s.target, s.Path)):
		r.parts = append(r.parts, part{path: s.target, from: member})
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.row.Writes)) {
		p := part{path: s.writtenAt(pattern), text: string(s.row.Writes[pattern])}
		if pattern == s.row.To {
			p.from = member
		}
		if s.neighbour.then != fates.Bare && (r.at(p.path) == nil || isAbove(p.path, s.Path)) {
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

// distinct keeps one part for each path. Two that disagree take a person.
func (r *rewrite) distinct() (kept []part) {
	for _, p := range r.parts {
		first := slices.IndexFunc(kept, func(other part) bool { return isAbove(other.path, p.path) || isAbove(p.path, other.path) })
		if first < 0 {
			kept = append(kept, p)
		} else if kept[first].text != p.text {
			r.obstacle = isComputed
		}
	}
	return kept
}

// moveWhole returns the edits that put parts, which make up all of the refused key's value, at or below the path to.
func (r *rewrite) moveWhole(to []string, parts []part) []edit.Edit {
	if !r.config.IsSole(r.fault.Member) || !r.keepsIncludes(r.fault.Member, to) {
		r.obstacle = isSpreadOut
	}
	return r.move(r.fault.Member, parts)
}

// move returns the edits that put parts in the place of member.
func (r *rewrite) move(member *syntax.Member, parts []part) []edit.Edit {
	var pieces []edit.Piece
	for _, p := range parts {
		if r.isBlocked(p) {
			r.obstacle = "something else stands where it belongs"
			return nil
		}
		into, rest := r.holder(p.path)
		if p.items != nil {
			into = r.at(p.path)
		}
		r.noteCrossing(member, p, into.File)
		for _, item := range p.items {
			pieces = append(pieces, edit.Piece{Into: into, Text: item, AtEnd: !p.atFront})
		}
		if p.items == nil {
			piece := edit.Piece{Into: into, Path: rest, Text: p.text}
			if p.from != nil {
				piece.From = p.from.KeySpan
			}
			pieces = append(pieces, piece)
		}
	}
	return edit.Move(member.KeySpan, pieces)
}

// isBlocked reports whether something other than the refused key stands where a part goes, or on the way there.
func (r *rewrite) isBlocked(p part) bool {
	if p.items != nil {
		return r.at(p.path).Kind() != syntax.Array
	}
	into, rest := r.mergedHolder(p.path)
	isOwnKey := slices.Equal(p.path[:len(p.path)-len(rest)+1], r.fault.Path)
	return into.Kind() != syntax.Object || r.child(into, rest[0]) != nil && !isOwnKey
}
