package edit

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// Entry is a member to be written. It has either a Value, as JSON5, or Entries.
type Entry struct {
	Key, Value string
	Entries    []Entry

	isItem        bool   // of an array, and so without a key
	oldIndent     string // of the line on which Value began
	above, beside []syntax.Span
}

// layout is how members are written at some place.
type layout struct {
	newline, indent, step string
	// ownLines gives each member a line, and nested does so in new objects too.
	ownLines, nested, trailingComma bool
	quoted                          syntax.Span // a key whose quotes to copy
}

// at returns l with the line ends, indent and commas that f has at offset.
func (l layout) at(f *syntax.File, offset int) layout {
	l.newline, l.indent, l.step = newline(f, offset), lineIndent(f, offset), "  "
	_, l.ownLines = indentBefore(f, offset)
	if top := f.Root.Members(); len(top) > 0 {
		l.step = cmp.Or(lineIndent(f, top[0].KeySpan.Start), l.step)
		l.trailingComma = commaAfter(top[len(top)-1].Value) >= 0
	}
	return l
}

// like is [layout.at] for a key, whose quotes it copies too.
func (l layout) like(key syntax.Span) layout {
	l.quoted = key
	return l.at(key.File, key.Start)
}

func (l layout) inline() layout {
	l.ownLines = false
	return l
}

func (l layout) gap() string {
	if l.ownLines {
		return l.newline + l.indent
	}
	return " "
}

// insert returns the edits that write members at the end of the object that starts at object.Start.
func (l layout) insert(object syntax.Span, members []Entry) []Edit {
	f, own := object.File, innermost(object.File, object.Start)
	if present := own.Members(); len(present) > 0 {
		last := present[len(present)-1]
		if last.Key != "$include" { // which many write in quotes, whatever their habit
			l.quoted = last.KeySpan
		}
		return l.after(last.KeySpan, last.Value, own, members)
	}
	l = l.at(f, own.Start)
	if inside := f.Text[own.Start+1 : own.End-1]; strings.TrimSpace(inside) != "" {
		return []Edit{at(f, own.Start+1, own.Start+1, l.inline().spaced(members, false))}
	}
	l.ownLines = l.nested
	return []Edit{Replace(own.Span, l.object(members))}
}

// after returns the edits that write members after last, the final value of a container. Its key, or the item itself, is at head.
func (l layout) after(head syntax.Span, last, container *syntax.Node, members []Entry) []Edit {
	f, comma, endsInComment := last.File, commaAfter(last), false
	l = l.at(f, head.Start)
	place := max(last.End, comma+1)
	// A comment at the end of the last member's line stays with that member.
	if _, _, lineEnd := f.Line(place); lineEnd < container.End {
		for _, comment := range f.CommentsIn(place, lineEnd) {
			place, endsInComment = comment.End, strings.HasPrefix(comment.Text(), "//")
		}
	}
	text := l.spaced(members, comma >= 0) + l.afterComment(members, f, place)
	if endsInComment && !strings.HasPrefix(text, l.newline) {
		text = l.newline + l.indent + " " + text
	} else if isMinified := head.End+len(":") == last.Start; isMinified {
		text = strings.TrimPrefix(text, " ")
	}
	edits := []Edit{hold(head)} // the commas assume that the last member stays
	if comma < 0 {
		edits = append(edits, at(f, last.End, last.End, ","))
	}
	return append(edits, at(f, place, place, text))
}

// prepend returns the edit that writes items at the front of an array.
func (l layout) prepend(array *syntax.Node, items []Entry) Edit {
	f, front, present := array.File, array.Start+1, array.Items()
	if len(present) == 0 || present[0].File != f {
		return at(f, front, front, l.at(f, array.Start).inline().members(items, len(present) > 0))
	}
	if l = l.at(f, present[0].Start); l.ownLines {
		return at(f, front, front, l.spaced(items, true)+l.afterComment(items, f, front))
	}
	return at(f, front, front, l.members(items, true)+" ")
}

// spaced is [layout.members] with the gap that goes before them.
func (l layout) spaced(members []Entry, lastComma bool) string {
	return l.gapBefore(members[0]) + l.members(members, lastComma)
}

// gapBefore starts a new line for a member that has comments, which would otherwise seem to be about what they follow.
func (l layout) gapBefore(e Entry) string {
	if !l.ownLines && len(e.above)+len(e.beside) > 0 {
		return l.newline + l.indent
	}
	return l.gap()
}

// afterComment keeps what follows offset out of a comment that ends the last of members.
func (l layout) afterComment(members []Entry, f *syntax.File, offset int) string {
	if !l.ownLines || len(members[len(members)-1].beside) == 0 || lineEndAt(f, blanksAfter(f, offset)) != "" {
		return ""
	}
	return l.gap()
}

func (l layout) comments(comments []syntax.Span) string {
	var out strings.Builder
	for _, comment := range comments {
		out.WriteString(l.shift(comment.Text(), lineIndent(comment.File, comment.Start)))
		if strings.HasPrefix(comment.Text(), "//") {
			out.WriteString(l.newline + l.indent)
		} else {
			out.WriteString(l.gap())
		}
	}
	return out.String()
}

func (l layout) members(members []Entry, lastComma bool) string {
	var out strings.Builder
	for i, e := range members {
		if i > 0 {
			out.WriteString(l.gapBefore(e))
		}
		text := l.comments(e.above)
		if !l.ownLines {
			text += l.comments(e.beside)
		}
		if !e.isItem {
			text += l.key(e.Key) + ": "
		}
		if e.Value == "" {
			text += l.object(e.Entries)
		} else {
			text += l.shift(e.Value, e.oldIndent)
		}
		if lastComma || i < len(members)-1 {
			text += ","
		}
		if l.ownLines && len(e.beside) > 0 {
			text += " " + e.beside[0].Text()
		}
		out.WriteString(text)
	}
	return out.String()
}

func (l layout) object(members []Entry) string {
	if !l.ownLines || !l.nested {
		return "{" + l.inline().spaced(members, false) + " }"
	}
	inner := l
	inner.indent += l.step
	return "{" + inner.gap() + inner.members(members, l.trailingComma) + l.gap() + "}"
}

// key is [QuoteLike] for a key that may be a user's, and need escapes.
func (l layout) key(key string) string {
	quoted, _ := json.Marshal(key) // a string always encodes
	if string(quoted) != `"`+key+`"` || strings.Contains(key, "'") {
		return string(quoted)
	}
	return QuoteLike(l.quoted, key)
}

// shift gives the later lines of text this layout's indent in place of their old one.
func (l layout) shift(text, oldIndent string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 1; i < len(lines); i++ {
		continuesString := strings.HasSuffix(lines[i-1], `\`)
		if lines[i] != "" && !continuesString {
			lines[i] = l.indent + strings.TrimPrefix(lines[i], oldIndent)
		}
	}
	return strings.Join(lines, l.newline)
}
