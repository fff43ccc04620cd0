package edit

import (
	"cmp"
	"slices"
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
	old := writtenAt(key)
	isHome := func(p Piece) bool { return p.Into.File == key.File && p.Into.Start == old.parent.Start }
	staysHome := slices.ContainsFunc(pieces, isHome)
	if staysHome && len(pieces) == 1 && len(pieces[0].Path) == 1 && pieces[0].From == key && pieces[0].Text == "" {
		return []Edit{hold(old.parent.Span), Rename(old.Member, pieces[0].Path[0])}
	}

	m := move{old: old, layout: layout{nested: old.startsLine}.like(key), taken: map[syntax.Span]bool{}}
	var places []Piece // the first for each object or array
	trees := map[*syntax.Node]*Entry{}
	for i, p := range pieces {
		if trees[p.Into] == nil {
			places, trees[p.Into] = append(places, p), &Entry{}
		}
		e := trees[p.Into].grow(p.Path)
		if i == 0 && !staysHome {
			e.above, e.beside = old.above(), old.beside()
		}
		m.fill(e, p)
	}
	var edits []Edit
	for _, p := range places {
		// Other moves are kept out of the place for this round, since two might make the same key.
		held, entries, own := hold(p.Into.Span), trees[p.Into].Entries, innermost(p.Into.File, p.Into.Start)
		switch items := own.Items(); {
		case isHome(p):
			edits = append(edits, held, m.replace(entries))
		case p.Into.Kind() == syntax.Object:
			edits = append(edits, (&addition{p.Into.Span, m.layout, entries}).edits()...)
		case p.AtEnd && len(items) > 0:
			last := items[len(items)-1]
			edits = append(append(edits, held), m.layout.after(last.Span, last, own, entries)...)
		default:
			edits = append(edits, held, m.layout.prepend(p.Into, entries))
		}
	}
	if staysHome {
		return edits
	}
	return append(edits, m.remove()...)
}

// grow returns the entry at a path below e, and makes those that are missing. No path is a new item.
func (e *Entry) grow(path []string) *Entry {
	if len(path) == 0 {
		e.Entries = append(e.Entries, Entry{isItem: true})
		return &e.Entries[len(e.Entries)-1]
	}
	for _, key := range path {
		i := slices.IndexFunc(e.Entries, func(child Entry) bool { return child.Key == key })
		if i < 0 {
			i, e.Entries = len(e.Entries), append(e.Entries, Entry{Key: key})
		}
		e = &e.Entries[i]
	}
	return e
}

type move struct {
	old    written
	layout layout               // of the old member
	taken  map[syntax.Span]bool // the comments that go along
}

// fill gives an entry its piece's value and comments.
func (m *move) fill(e *Entry, p Piece) {
	source := m.old
	e.Value = p.Text
	if p.From.File != nil {
		source = writtenAt(p.From)
		e.Value = cmp.Or(p.Text, source.Value.Text())
	}
	e.oldIndent = lineIndent(source.KeySpan.File, source.KeySpan.Start)
	if e.isItem {
		e.oldIndent += m.layout.step
	}
	if source.Member != m.old.Member {
		e.above, e.beside = slices.Concat(e.above, e.beside, source.above()), source.beside()
	}
	for _, comment := range slices.Concat(e.above, e.beside) {
		m.taken[comment] = true
	}
	for _, comment := range source.KeySpan.File.CommentsIn(source.Value.Start, source.Value.End) {
		if p.Text == "" || strings.Contains(p.Text, comment.Text()) {
			m.taken[comment] = true
		}
	}
}

// left returns the comments in a range of the old file that do not go along, and then a note that their setting is gone.
func (m *move) left(l layout, start, end int) string {
	comments := slices.Clone(m.old.KeySpan.File.CommentsIn(start, end))
	comments = slices.DeleteFunc(comments, func(comment syntax.Span) bool { return m.taken[comment] })
	switch {
	case len(comments) == 0 || strings.Contains(comments[len(comments)-1].Text(), safetext.RemovalNote):
		return l.comments(comments)
	case l.ownLines:
		return l.comments(comments) + "// " + safetext.RemovalNote + l.gap()
	}
	return l.comments(comments) + "/* " + safetext.RemovalNote + " */ "
}

// remove returns the edits that delete the old member with its comments, and write back those that are left.
func (m *move) remove() []Edit {
	l, start, end := m.layout, m.old.KeySpan.Start, m.old.end()
	if above := m.old.above(); len(above) > 0 {
		start = above[0].Start
	}
	beside := m.old.beside()
	if len(beside) > 0 {
		end = beside[0].End
	}
	if len(beside) == 0 || m.taken[beside[0]] || m.old.startsLine {
		return m.old.cut(start, end, m.left(l, start, end))
	}
	// Where it stands, the comment would seem to be about the member before.
	gap, _ := indentBefore(m.old.KeySpan.File, start)
	l.ownLines, l.indent = true, l.indent+"  "
	return m.old.cut(start-len(gap), end, l.gap()+m.left(l, start, end))
}

// replace returns the edit that writes members where the old one stands.
func (m *move) replace(members []Entry) Edit {
	key, value := m.old.KeySpan, m.old.Value
	// The old member's comma follows, so the last line cannot end in a comment.
	last := &members[len(members)-1]
	last.above, last.beside = slices.Concat(last.above, last.beside), nil
	return at(key.File, key.Start, value.End, m.left(m.layout, key.Start, value.End)+m.layout.members(members, false))
}
