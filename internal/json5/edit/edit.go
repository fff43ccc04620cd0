// Package edit changes JSON5 files by the fewest bytes, so that comments,
// quoting, indentation and line ends stay as the user had them.
package edit

import "github.com/retrylint/retrylint/internal/json5/syntax"

// Edit puts Text in the place of Span.
type Edit struct {
	Span syntax.Span
	Text string
	// addition is set in the edits with which a move adds members to an object.
	addition *addition
}

// Replace returns the edit that rewrites a span.
func Replace(span syntax.Span, text string) Edit { return Edit{Span: span, Text: text} }

func at(f *syntax.File, start, end int, text string) Edit {
	return Replace(syntax.Span{File: f, Start: start, End: end}, text)
}

// hold keeps other fixes off the spot where a span starts for this round.
func hold(s syntax.Span) Edit { return at(s.File, s.Start, s.Start, "") }

// Insert adds members at the end of the object that starts at object.Start, laid out like those before them.
func Insert(object syntax.Span, entries ...Entry) []Edit {
	l := layout{quoted: syntax.Span{File: &syntax.File{Text: `"`}, End: 1}}
	if top := object.File.Root.Members(); len(top) > 0 {
		l.quoted = top[0].KeySpan
	}
	return l.insert(object, entries)
}

// Object writes entries as an object on one line, with their keys quoted like model.
func Object(model syntax.Span, entries ...Entry) string { return layout{}.like(model).object(entries) }

// Remove deletes the member whose key stands at key, with its comma, and its
// line if nothing else is on it. Comments inside the member stay.
func Remove(key syntax.Span) []Edit {
	w := writtenAt(key)
	return w.cut(key.Start, w.end(), layout{}.like(key).comments(key.File.CommentsIn(key.Start, w.end())))
}

// Drop is [Remove] for a setting that goes for good. If it had comments, a note
// takes its place, so that they do not seem to be about the next one.
func Drop(key syntax.Span) []Edit { return Move(key, nil) }

// Rename changes a member's key, and keeps its quotes.
func Rename(m *syntax.Member, key string) Edit { return Replace(m.KeySpan, QuoteLike(m.KeySpan, key)) }

// QuoteLike writes one of our own keys in the quotes that model has.
func QuoteLike(model syntax.Span, key string) string {
	if quote := model.Text()[:1]; quote == `"` || quote == "'" {
		return quote + key + quote
	}
	if !syntax.IsPlainKey(key) {
		return `"` + key + `"`
	}
	return key
}
