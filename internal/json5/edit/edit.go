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
