package edit

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// layout is how members are written at some place.
type layout struct {
	newline, indent, step string
	// ownLines gives each member a line, and nested does so in new objects too.
	ownLines, nested, trailingComma bool
	quoted                          syntax.Span // a key whose quotes to copy
}

func (m *move) layoutAt(f *syntax.File, offset int) layout {
	l := layout{newline: newline(f, offset), indent: lineIndent(f, offset), step: "  ", nested: m.old.startsLine, quoted: m.old.KeySpan}
	_, l.ownLines = indentBefore(f, offset)
	if top := f.Root.Members(); len(top) > 0 {
		l.step = cmp.Or(lineIndent(f, top[0].KeySpan.Start), l.step)
		l.trailingComma = commaAfter(top[len(top)-1].Value) >= 0
	}
	return l
}

func (m *move) layoutOf(key syntax.Span) layout {
	l := m.layoutAt(key.File, key.Start)
	l.quoted = key
	return l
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

// after returns the edits that write members after the last of a container's own, which starts at start.
func (l layout) after(start int, last, container *syntax.Node, members []*branch) []Edit {
	return addAfter(start, last, container, func(lastComma bool, place int) string {
		return l.spaced(members, lastComma) + l.afterComment(members, last.File, place)
	})
}

// spaced is [layout.members] with the gap that goes before them.
func (l layout) spaced(members []*branch, lastComma bool) string {
	return l.gapBefore(members[0]) + l.members(members, lastComma)
}

// gapBefore starts a new line for a member that has comments, which would otherwise seem to be about what they follow.
func (l layout) gapBefore(b *branch) string {
	if !l.ownLines && len(b.above)+len(b.beside) > 0 {
		return l.newline + l.indent
	}
	return l.gap()
}

// afterComment keeps what follows offset out of a comment that ends the last of members.
func (l layout) afterComment(members []*branch, f *syntax.File, offset int) string {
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

func (l layout) members(members []*branch, lastComma bool) string {
	parts := make([]string, len(members))
	for i, b := range members {
		text := l.comments(b.above)
		if !l.ownLines {
			text += l.comments(b.beside)
		}
		if b.key != "" {
			text += l.key(b.key) + ": "
		}
		if b.value == "" {
			text += l.object(b.children)
		} else {
			text += l.shift(b.value, b.oldIndent)
		}
		if lastComma || i < len(members)-1 {
			text += ","
		}
		if l.ownLines && len(b.beside) > 0 {
			text += " " + b.beside[0].Text()
		}
		if i > 0 {
			text = l.gapBefore(b) + text
		}
		parts[i] = text
	}
	return strings.Join(parts, "")
}

func (l layout) object(members []*branch) string {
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
