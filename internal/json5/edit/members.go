package edit

import (
	"cmp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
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

// Remove deletes the member whose key stands at key, with its comma, and its
// line if nothing else is on it. Comments inside the member stay.
func Remove(key syntax.Span) []Edit { return remove(key, false) }

// Drop is [Remove] for a setting that goes for good. If it had comments, a note
// takes its place, so that they do not seem to be about the next one.
func Drop(key syntax.Span) []Edit { return remove(key, true) }

func remove(key syntax.Span, annotate bool) []Edit {
	f := key.File
	members := innermost(f, key.Start).Members()
	i := sort.Search(len(members), func(i int) bool { return members[i].KeySpan.Start >= key.Start })
	start, end := key.Start, members[i].Value.End

	var edits []Edit
	comma := commaAfter(members[i].Value)
	if comma >= 0 {
		end = comma + 1
	} else if i > 0 {
		// The object had no trailing comma, and may have to stay strict JSON.
		before := commaAfter(members[i-1].Value)
		edits = append(edits, at(f, before, before+1, ""))
	}
	indent, startsLine := indentBefore(f, start)
	var lineBreak string
	if past := pastTrailingComment(f, end); annotate && past > end {
		if end = past; !startsLine { // the comment would seem to be about the member before
			start, indent, startsLine = start-len(indent), lineIndent(f, start)+"  ", true
			lineBreak = newline(f, start) + indent
		}
	}
	kept := lineBreak + keptComments(f, start, end, indent)
	switch {
	case annotate && startsLine && (kept != "" || writtenAt(key).isExplained()):
		kept += "// " + safetext.RemovalNote + newline(f, start) + indent
	case annotate && kept != "":
		kept += "/* " + safetext.RemovalNote + " */ "
	}
	next := blanksAfter(f, end)
	switch lineEnd := lineEndAt(f, next); {
	case kept != "" && lineEnd != "":
		kept, end = strings.TrimRight(kept, blanks+"\r\n"), next
	case kept != "":
		end = next
	case startsLine && lineEnd != "":
		start, end = start-len(indent), next+len(lineEnd)
	case !startsLine && (comma < 0 || lineEnd != ""):
		start -= len(indent)
	default:
		end = next
	}
	return append(edits, at(f, start, end, kept))
}

// pastTrailingComment moves offset past a comment that follows it and ends the line.
func pastTrailingComment(f *syntax.File, offset int) int {
	next := blanksAfter(f, offset)
	comments := f.CommentsIn(next, len(f.Text))
	if len(comments) == 0 || comments[0].Start != next || lineEndAt(f, blanksAfter(f, comments[0].End)) == "" {
		return offset
	}
	return comments[0].End
}

// isExplained reports whether a comment of the user's stands just above the member.
func (w written) isExplained() bool {
	above := w.above()
	return len(above) > 0 && !strings.Contains(above[len(above)-1].Text(), safetext.RemovalNote)
}

func keptComments(f *syntax.File, start, end int, indent string) string {
	var kept strings.Builder
	for _, comment := range f.CommentsIn(start, end) {
		kept.WriteString(comment.Text())
		if strings.HasPrefix(comment.Text(), "//") {
			kept.WriteString(newline(f, start) + indent)
		} else {
			kept.WriteByte(' ')
		}
	}
	return kept.String()
}

// Entry is a member to be written. It has either a Value, as JSON5, or Entries.
type Entry struct {
	Key, Value string
	Entries    []Entry
}

// Insert adds members at the end of the object that starts at object.Start, laid out like those before them.
func Insert(object syntax.Span, entries ...Entry) []Edit {
	f := object.File
	written := innermost(f, object.Start)
	members := written.Members()
	if len(members) == 0 {
		model := syntax.Span{File: &syntax.File{Text: `"`}, End: 1}
		if outer := f.Root.Members(); len(outer) > 0 {
			model = outer[0].KeySpan
		}
		text := " " + Format(model, ", ", entries...)
		if written.End-written.Start == len("{}") {
			text += " "
		}
		return []Edit{at(f, written.Start+1, written.Start+1, text)}
	}

	last := members[len(members)-1]
	indent, ownLines := indentBefore(f, last.KeySpan.Start)
	gap := indent
	if len(members) == 1 && strings.HasPrefix(f.Text[last.KeySpan.End:], ": ") {
		gap = " "
	}
	if ownLines {
		gap = newline(f, last.KeySpan.Start) + indent
	}
	model := last.KeySpan
	if last.Key == "$include" && len(members) > 1 {
		model = members[0].KeySpan
	}
	return addAfter(last.KeySpan.Start, last.Value, written, func(lastComma bool, _ int) string {
		if lastComma {
			return gap + Format(model, ","+gap, entries...) + ","
		}
		return gap + Format(model, ","+gap, entries...)
	})
}

// addAfter puts text after the last member or item of a container, which starts at start.
// write gives the text, which ends in a comma if the container did, and is to stand at place.
func addAfter(start int, last, container *syntax.Node, write func(lastComma bool, place int) string) []Edit {
	f, comma, endsInComment := last.File, commaAfter(last), false
	place := max(last.End, comma+1)
	// A comment at the end of the last member's line stays with that member.
	if _, _, lineEnd := f.Line(place); lineEnd < container.End {
		for _, comment := range f.CommentsIn(place, lineEnd) {
			place, endsInComment = comment.End, strings.HasPrefix(comment.Text(), "//")
		}
	}
	text := write(comma >= 0, place)
	if endsInComment && !strings.HasPrefix(text, newline(f, start)) {
		text = newline(f, start) + lineIndent(f, start) + " " + text
	}
	// The commas assume that the last member stays, so this keeps other fixes off it.
	hold := at(f, start, start, "")
	if comma >= 0 {
		return []Edit{hold, at(f, place, place, text)}
	}
	return []Edit{hold, at(f, last.End, last.End, ","), at(f, place, place, text)}
}

// Format writes entries with their keys quoted like model, and nested ones on one line.
func Format(model syntax.Span, separator string, entries ...Entry) string {
	parts := make([]string, len(entries))
	for i, e := range entries {
		if e.Value == "" {
			e.Value = strings.Replace("{ "+Format(model, ", ", e.Entries...)+" }", "{  }", "{}", 1)
		}
		parts[i] = QuoteLike(model, e.Key) + ": " + e.Value
	}
	return strings.Join(parts, separator)
}

// Object writes entries as an object on one line, with their keys quoted like model.
func Object(model syntax.Span, entries ...Entry) string {
	return "{ " + Format(model, ", ", entries...) + " }"
}
