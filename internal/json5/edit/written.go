package edit

import (
	"cmp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Containers returns the objects and arrays, as written in f, that hold offset, from the outermost.
func Containers(f *syntax.File, offset int) (chain []*syntax.Node) {
	for n := f.Root; n.Kind() >= syntax.Array && n.Start <= offset && offset < n.End; {
		chain = append(chain, n)
		children, child := len(n.Items()), func(i int) *syntax.Node { return n.Items()[i] }
		if n.Kind() == syntax.Object {
			children, child = len(n.Members()), func(i int) *syntax.Node { return n.Members()[i].Value }
		}
		i := sort.Search(children, func(i int) bool { return child(i).End > offset })
		if i == children {
			break
		}
		n = child(i)
	}
	return chain
}

// innermost returns the object or array that most closely holds offset.
func innermost(f *syntax.File, offset int) *syntax.Node {
	chain := Containers(f, offset)
	return chain[len(chain)-1]
}

// commaAfter returns the place of the comma that follows a value, or -1.
func commaAfter(value *syntax.Node) int {
	f := value.File
	for i := value.End; i < len(f.Text); {
		r, size := utf8.DecodeRuneInString(f.Text[i:])
		switch {
		case r == ',':
			return i
		case r == '/':
			i = f.CommentsIn(i, len(f.Text))[0].End
		case syntax.IsSpace(r):
			i += size
		default:
			return -1
		}
	}
	return -1
}

const blanks = " \t"

// indentBefore returns the blanks before offset, and whether only they precede it on its line.
func indentBefore(f *syntax.File, offset int) (indent string, startsLine bool) {
	before := strings.TrimRight(f.Text[:offset], blanks)
	return f.Text[len(before):offset], strings.HasSuffix(before, "\n")
}

func blanksAfter(f *syntax.File, offset int) int {
	return len(f.Text) - len(strings.TrimLeft(f.Text[offset:], blanks))
}

func lineEndAt(f *syntax.File, offset int) string {
	for _, end := range []string{"\r\n", "\n"} {
		if strings.HasPrefix(f.Text[offset:], end) {
			return end
		}
	}
	return ""
}

// newline is the line end of the line that holds offset.
func newline(f *syntax.File, offset int) string {
	_, _, end := f.Line(offset)
	return cmp.Or(lineEndAt(f, end), "\n")
}

func lineIndent(f *syntax.File, offset int) string {
	_, start, _ := f.Line(offset)
	return f.Text[start:blanksAfter(f, start)]
}

// written is a member as it stands in its file, whatever that includes.
type written struct {
	*syntax.Member
	parent     *syntax.Node
	index      int
	startsLine bool
}

func writtenAt(key syntax.Span) written {
	parent := innermost(key.File, key.Start)
	members := parent.Members()
	i := sort.Search(len(members), func(i int) bool { return members[i].KeySpan.Start >= key.Start })
	_, startsLine := indentBefore(key.File, key.Start)
	return written{&members[i], parent, i, startsLine}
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

// beside returns the comment that follows the member and ends its line, if there is one.
func (w written) beside() []syntax.Span {
	f := w.KeySpan.File
	next := blanksAfter(f, w.end())
	comments := f.CommentsIn(next, len(f.Text))
	if len(comments) == 0 || comments[0].Start != next || lineEndAt(f, blanksAfter(f, comments[0].End)) == "" {
		return nil
	}
	return comments[:1:1]
}

// cut returns the edits that put kept in the place of a range that holds the member. Its line goes too if nothing else is on it.
func (w written) cut(start, end int, kept string) (edits []Edit) {
	f, hasComma := w.KeySpan.File, commaAfter(w.Value) >= 0
	if !hasComma && w.index > 0 {
		// The object had no trailing comma, and may have to stay strict JSON.
		before := commaAfter(w.parent.Members()[w.index-1].Value)
		edits = append(edits, at(f, before, before+1, ""))
	}
	indent, startsLine := indentBefore(f, start)
	next := blanksAfter(f, end)
	switch lineEnd := lineEndAt(f, next); {
	case kept != "" && lineEnd != "":
		kept = strings.TrimRight(kept, blanks+"\r\n")
	case kept != "":
	case startsLine && lineEnd != "":
		start, next = start-len(indent), next+len(lineEnd)
	case !startsLine && (!hasComma || lineEnd != ""):
		start, next = start-len(indent), end
	}
	return append(edits, at(f, start, next, kept))
}
