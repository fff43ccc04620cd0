package safetext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/js"
)

// Hidden stands in for text that is not shown.
const Hidden = "***"

// RemovalNote is the text of the comment that a fix leaves in the place of a
// setting that had comments. It is the only comment that is ever shown.
const RemovalNote = "(that setting was removed)"

const longestNumber = 32

// looksSecret is for text that is usually a name: it spots a bot id before a
// colon, and long runs that mix letters with digits.
func looksSecret(text string) bool {
	const shortestToken = 16
	if id, rest, ok := strings.Cut(text, ":"); ok && len(rest) >= 4 && !strings.Contains(rest, "=") && id != "" &&
		js.IsDigits(id[len(id)-1:]) {
		return true
	}
	for word := range strings.FieldsSeq(text) {
		if isPhrase(word) {
			continue
		}
		digits, letters := strings.ContainsFunc(word, unicode.IsDigit), strings.ContainsFunc(word, unicode.IsLetter)
		mixedCase := word != strings.ToLower(word) && word != strings.ToUpper(word)
		if len(word) >= shortestToken && digits && letters && (mixedCase || len(word) >= 24) || len(word) >= 40 {
			return true
		}
	}
	return false
}

// isPhrase accepts a name that is plain words and small numbers, joined as in support-bot-2026-eu1.
func isPhrase(name string) bool {
	const longestWord, longestFigure = 14, 4
	words, others := 0, 0
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		word := strings.TrimRight(part, "0123456789")
		_, first := utf8.DecodeRuneInString(word)
		plain := consistsOf(word, unicode.IsLetter) && word[first:] == strings.ToLower(word[first:])
		switch {
		case !plain || len(word) > longestWord || len(part)-len(word) > longestFigure:
			return false
		case word == part:
			words++
		default:
			others++
		}
	}
	return words > others
}

// isPlaceholder accepts what a template has in the place of a value: ${PORT}, __PORT__ and their kin.
func isPlaceholder(text string) bool {
	for _, marks := range [][2]string{{"${", "}"}, {"__", "__"}, {"%", "%"}, {"@", "@"}, {"<", ">"}, {"$", ""}} {
		name, opens := strings.CutPrefix(text, marks[0])
		name, closes := strings.CutSuffix(name, marks[1])
		if opens && closes {
			return name != "" && len(name) <= longestNumber && consistsOf(name, isCapitalOrUnderscore)
		}
	}
	return false
}

// PlaceholderAt returns the placeholder that text starts with, or "".
func PlaceholderAt(text string) string {
	text = text[:min(len(text), 2*longestNumber)]
	end := strings.IndexAny(text, ",]} \t\r\n")
	if end >= 0 && strings.HasPrefix(text, "${") {
		end++
	}
	if end >= 0 {
		text = text[:end]
	}
	if !isPlaceholder(text) {
		return ""
	}
	return text
}

// brokenEscape returns the extent of the first \u or \x in a string that JSON5
// does not accept, with the code point of a braced one. It is empty if there is none.
func brokenEscape(text string) (start, end int) {
	const hex, longestCodePoint = "0123456789abcdefABCDEF", 6
	hexDigits := func(s string) int { return len(s) - len(strings.TrimLeft(s, hex)) }
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		i++
		rest := text[i+1:]
		if inner, braced := strings.CutPrefix(rest, "{"); braced && text[i] == 'u' {
			if n := hexDigits(inner); n <= longestCodePoint && strings.HasPrefix(inner[n:], "}") {
				return i - 1, i + len("u{}") + n
			}
		}
		if text[i] == 'u' && hexDigits(rest) < 4 || text[i] == 'x' && hexDigits(rest) < 2 {
			return i - 1, i + 1
		}
	}
	return 0, 0
}

func namesSecret(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"token", "secret", "key", "pass", "auth", "bearer", "credential", "pwd"},
		func(word string) bool { return strings.Contains(text, word) })
}

func consistsOf(text string, class func(rune) bool) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !class(r) })
}

// isHarmless accepts what people write for a number: a quantity with or without
// a unit, a short word, or a ${PLACEHOLDER}.
func isHarmless(text string) bool {
	if inner, ok := strings.CutPrefix(text, "${"); ok && strings.HasSuffix(inner, "}") {
		name, fallback, _ := strings.Cut(inner[:len(inner)-1], ":-")
		return !looksSecret(name) && !strings.ContainsAny(name, ":=") && isHarmless(fallback)
	}
	const longestWord = 10
	word := strings.TrimLeft(text, "0123456789.,_+-*% eE")
	if hex, ok := strings.CutPrefix(strings.ToLower(word), "x"); ok {
		word = strings.TrimLeft(hex, "0123456789abcdef")
	}
	return len(text) <= longestNumber && len(word) <= longestWord && consistsOf(word, unicode.IsLetter)
}

// IsScript accepts what could be the script of an expectation file, typos and all.
func IsScript(text string) bool {
	const longestPart, longestCode = 20, 40
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ,:@", r) }) {
		name, _, _ := strings.Cut(step, "x") // a count may follow
		isCode := len(step) <= longestCode && strings.Contains(name, "_") && consistsOf(name, isCapitalOrUnderscore)
		if isCode && (name == step || js.IsDigits(step[len(name)+1:])) && !namesSecret(step) {
			continue
		}
		separators := "="
		if strings.HasPrefix(step, "on=") {
			separators = "=/-." // as in on=anthropic/claude-sonnet-4-5
		}
		for part := range strings.FieldsFuncSeq(step, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if len(part) > longestPart || namesSecret(part) {
				return false
			}
		}
	}
	return true
}

func isCapitalOrUnderscore(r rune) bool { return r == '_' || 'A' <= r && r <= 'Z' }

// isDuration accepts a short quantity such as 1.5s or 400ms.
func isDuration(text string) bool {
	const longest = 8
	return len(text) <= longest && strings.HasSuffix(text, "s") && js.IsDecimal(strings.TrimSuffix(text[:len(text)-1], "m"))
}
