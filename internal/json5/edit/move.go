package edit

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Piece is a value that takes the place of a member, or of a part of it.
type Piece struct {
	// Into is an object, and Path the keys to make below it; or it is an array, at whose front Text goes.
	Into *syntax.Node
	Path []string
	// AtEnd puts an item at the end of its array instead.
	AtEnd bool
	// From, if set, is the key of a member whose comments come along, and its value unless there is a Text.
	From syntax.Span
	Text string
}

// Move removes the member whose key stands at key, and writes pieces, each laid
// out like its new neighbours. A comment that no piece takes along stays behind.
func Move(key syntax.Span, pieces []Piece) []Edit {
	if len(pieces) == 0 {
		return Drop(key)
	}
	old := writtenAt(key)
	isHome := func(p Piece) bool { return p.Into.File == key.File && p.Into.Start == old.parent.Start }
	if p := pieces[0]; len(pieces) == 1 && isHome(p) && len(p.Path) == 1 && p.From == key && p.Text == "" {
		return []Edit{hold(p.Into), Rename(old.Member, p.Path[0])}
	}

	m := move{old: old, staysHome: slices.ContainsFunc(pieces, isHome), taken: map[syntax.Span]bool{}}
	var places []Piece // the first for each object or array
	trees := map[*syntax.Node]*branch{}
	for i, p := range pieces {
		if trees[p.Into] == nil {
			places, trees[p.Into] = append(places, p), &branch{}
		}
		m.fill(trees[p.Into].grow(p.Path), p, i == 0)
	}
	var edits []Edit
	for _, p := range places {
		switch children := trees[p.Into].children; {
		case isHome(p):
			edits = append(edits, hold(p.Into), m.replace(children))
		case p.Into.Kind() == syntax.Object:
			edits = append(edits, m.add(p.Into, children)...)
		case p.AtEnd && len(innermost(p.Into.File, p.Into.Start).Items()) > 0:
			edits = append(edits, m.append(p.Into, children)...)
		default:
			edits = append(edits, hold(p.Into), m.prepend(p.Into, children))
		}
	}
	if m.staysHome {
		return edits
	}
	return append(edits, m.remove()...)
}

// hold keeps other moves out of an object for this round, since two might make the same key.
func hold(object *syntax.Node) Edit { return at(object.File, object.Start, object.Start, "") }

// written is a member as it stands in its file, whatever that includes.
type written struct {
	*syntax.Member
	parent     *syntax.Node
	indent     string
	startsLine bool
}

func writtenAt(key syntax.Span) written {
	parent := innermost(key.File, key.Start)
	members := parent.Members()
	i := sort.Search(len(members), func(i int) bool { return members[i].KeySpan.Start >= key.Start })
	w := written{Member: &members[i], parent: parent, indent: lineIndent(key.File, key.Start)}
	_, w.startsLine = indentBefore(key.File, key.Start)
	return w
}

// end is past the value and its comma.
func (w written) end() int { return max(w.Value.End, commaAfter(w.Value)+1) }

// above returns the comments on the lines just before the member.
func (w written) above() []syntax.Span {
	f, next := w.KeySpan.File, w.KeySpan.Start
	if !w.startsLine {
		return nil
	}
	comments := f.CommentsIn(w.parent.Start, next)
	first := len(comments)
	for ; first > 0; first-- {
		comment := comments[first-1]
		between := f.Text[comment.End:next]
		_, startsLine := indentBefore(f, comment.Start)
		if !startsLine || strings.TrimSpace(between) != "" || strings.Count(between, "\n") != 1 {
			break
		}
		next = comment.Start
	}
	return comments[first:]
}

// beside returns the comment that follows the member and ends its line.
func (w written) beside() []syntax.Span {
	return w.KeySpan.File.CommentsIn(w.end(), pastTrailingComment(w.KeySpan.File, w.end()))
}

func lineIndent(f *syntax.File, offset int) string {
	_, start, _ := f.Line(offset)
	return f.Text[start:blanksAfter(f, start)]
}

// branch is a member or item to be written: a value, or an object of children.
type branch struct {
	key, value    string
	oldIndent     string // of the line on which value began
	above, beside []syntax.Span
	children      []*branch
}

func (b *branch) grow(path []string) *branch {
	if len(path) == 0 {
		b.children = append(b.children, &branch{})
		return b.children[len(b.children)-1]
	}
	for _, key := range path {
		i := slices.IndexFunc(b.children, func(child *branch) bool { return child.key == key })
		if i < 0 {
			i, b.children = len(b.children), append(b.children, &branch{key: key})
		}
		b = b.children[i]
	}
	return b
}

type move struct {
	old written
	// staysHome says that some piece goes into the old member's object, and so stands where that stood.
	staysHome bool
	taken     map[syntax.Span]bool // the comments that go along
}

func (m *move) fill(b *branch, p Piece, isFirst bool) {
	b.value, b.oldIndent = p.Text, m.old.indent
	if isFirst && !m.staysHome {
		b.above, b.beside = m.old.above(), m.old.beside()
	}
	source := m.old
	if p.From.File != nil {
		source = writtenAt(p.From)
		b.value, b.oldIndent = cmp.Or(p.Text, source.Value.Text()), source.indent
	}
	if source.Member != m.old.Member {
		b.above, b.beside = slices.Concat(b.above, b.beside, source.above()), source.beside()
	}
	for _, comment := range slices.Concat(b.above, b.beside) {
		m.taken[comment] = true
	}
	for _, comment := range source.KeySpan.File.CommentsIn(source.Value.Start, source.Value.End) {
		if p.Text == "" || strings.Contains(p.Text, comment.Text()) {
			m.taken[comment] = true
		}
	}
}

// left returns the comments in a range of the old file that do not go along, with the note that [Drop] gives them.
func (m *move) left(start, end int) string {
	comments := slices.Clone(m.old.KeySpan.File.CommentsIn(start, end))
	comments = slices.DeleteFunc(comments, func(comment syntax.Span) bool { return m.taken[comment] })
	l := m.layoutOf(m.old.KeySpan)
	switch {
	case len(comments) == 0:
		return ""
	case strings.Contains(comments[len(comments)-1].Text(), safetext.RemovalNote):
		return l.comments(comments)
	case l.ownLines:
		return l.comments(comments) + "// " + safetext.RemovalNote + l.gap()
	}
	return l.comments(comments) + "/* " + safetext.RemovalNote + " */ "
}

func (m *move) remove() []Edit {
	f, start, end := m.old.KeySpan.File, m.old.KeySpan.Start, m.old.end()
	edits := Remove(m.old.KeySpan)
	cut := &edits[len(edits)-1]
	if above := m.old.above(); len(above) > 0 {
		start = above[0].Start
	}
	if beside := m.old.beside(); len(beside) > 0 {
		end = beside[0].End
	}
	kept := m.left(start, end)
	next := blanksAfter(f, end)
	switch lineEnd := lineEndAt(f, next); {
	case len(f.CommentsIn(start, end)) == 0:
	case m.old.startsLine && lineEnd != "" && kept == "":
		indent, _ := indentBefore(f, start)
		*cut = at(f, start-len(indent), next+len(lineEnd), "")
	case lineEnd != "" && kept == "":
		indent, _ := indentBefore(f, start)
		*cut = at(f, start-len(indent), next, "")
	case lineEnd != "":
		*cut = at(f, start, next, strings.TrimRight(kept, blanks+"\r\n"))
	default:
		*cut = at(f, start, next, kept)
	}
	return edits
}

func (m *move) replace(children []*branch) Edit {
	key, value := m.old.KeySpan, m.old.Value
	l := m.layoutOf(key)
	// The old member's comma follows, so the last line cannot end in a comment.
	last := children[len(children)-1]
	last.above, last.beside = slices.Concat(last.above, last.beside), nil
	return at(key.File, key.Start, value.End, m.left(key.Start, value.End)+l.members(children, false))
}

func (m *move) prepend(array *syntax.Node, items []*branch) Edit {
	f, front := array.File, array.Start+1
	l := m.layoutAt(f, array.Start).inline()
	for _, item := range items {
		item.oldIndent += l.step
	}
	present := array.Items()
	if len(present) == 0 || present[0].File != f {
		return at(f, front, front, l.members(items, len(present) > 0))
	}
	l = m.layoutAt(f, present[0].Start)
	if l.ownLines {
		return at(f, front, front, l.gap()+l.members(items, true)+l.afterComment(items, f, front))
	}
	return at(f, front, front, l.members(items, true)+" ")
}

func (m *move) append(array *syntax.Node, items []*branch) []Edit {
	own := innermost(array.File, array.Start)
	last := own.Items()[len(own.Items())-1]
	l := m.layoutAt(own.File, last.Start)
	for _, item := range items {
		item.oldIndent += l.step
	}
	return append(l.after(last.Start, last, own, items), hold(array))
}

// add is [move.insert] with edits that [Apply] can join to those of other moves into the object.
func (m *move) add(object *syntax.Node, children []*branch) []Edit {
	a := &addition{object: object.Span, members: children, edits: func(all []*branch) []Edit { return m.insert(object, all) }}
	edits := append(a.edits(children), hold(object))
	for i := range edits {
		edits[i].addition = a
	}
	return edits
}

func (m *move) insert(object *syntax.Node, children []*branch) []Edit {
	f := object.File
	own := innermost(f, object.Start)
	members := own.Members()
	if len(members) == 0 {
		l := m.layoutAt(f, own.Start)
		inside := f.Text[own.Start+1 : own.End-1]
		if strings.TrimSpace(inside) != "" {
			return []Edit{at(f, own.Start+1, own.Start+1, l.inline().spaced(children, false))}
		}
		l.ownLines = m.old.startsLine
		return []Edit{Replace(own.Span, l.object(children))}
	}
	last := members[len(members)-1]
	l := m.layoutOf(last.KeySpan)
	if last.Key == "$include" {
		l.quoted = m.old.KeySpan
	}
	return l.after(last.KeySpan.Start, last.Value, own, children)
}
