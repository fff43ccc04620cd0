package syntax

import (
	"strings"
	"unicode/utf8"
)

// TokenKind is what a [Token] is, going by its first characters.
type TokenKind int

// The kinds.
const (
	Mark TokenKind = iota // one bracket, comma, colon or space, or the end of the text
	Word                  // a number, a key without quotes or any other run of characters
	Quoted
	LineComment
	BlockComment
)

// Token is a piece of a text that need not be valid JSON5.
type Token struct {
	Kind TokenKind
	End  int
	// Unclosed marks a string that runs to the end of its line, or a block comment to the end of the text.
	Unclosed bool
}

// Scan returns the token that starts at an offset. It never fails: [Parse] judges what is inside a token.
func Scan(text string, start int) Token {
	rest := text[start:]
	switch {
	case strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'"):
		return scanQuoted(text, start)
	case strings.HasPrefix(rest, "//"):
		if length := strings.IndexFunc(rest, isLineEnd); length >= 0 {
			return Token{Kind: LineComment, End: start + length}
		}
		return Token{Kind: LineComment, End: len(text)}
	case strings.HasPrefix(rest, "/*"):
		_, after, closed := strings.Cut(rest[len("/*"):], "*/")
		return Token{BlockComment, len(text) - len(after), !closed}
	}
	for i, r := range rest {
		if IsSpace(r) || strings.ContainsRune(`{}[],:"'`, r) || strings.HasPrefix(rest[i:], "//") || strings.HasPrefix(rest[i:], "/*") {
			if i == 0 {
				return Token{Kind: Mark, End: start + utf8.RuneLen(r)}
			}
			return Token{Kind: Word, End: start + i}
		}
	}
	if rest == "" {
		return Token{Kind: Mark, End: start}
	}
	return Token{Kind: Word, End: len(text)}
}

func scanQuoted(text string, start int) Token {
	end := start + 1
	for ; end < len(text) && text[end] != '\n' && text[end] != '\r'; end++ {
		switch {
		case text[end] == text[start]:
			return Token{Kind: Quoted, End: end + 1}
		case text[end] != '\\':
		case strings.HasPrefix(text[end+1:], "\r\n"):
			end += 2
		default:
			end++
		}
	}
	return Token{Quoted, min(end, len(text)), true}
}
