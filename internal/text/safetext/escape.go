// Package safetext makes users' text fit to print: no token in it, and nothing
// that a terminal or a CI log would act on.
package safetext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func unprintable(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }

// CI runners act on these anywhere in a line.
var logCommands = strings.NewReplacer("##[", `#\x23[`, "##vso[", `#\x23vso[`)

// Escape spells out control characters, invisible ones and broken bytes.
func Escape(text string) string {
	if strings.Contains(text, "##") {
		text = logCommands.Replace(text)
	}
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if quoted := text[:size]; unprintable(r) {
			quoted = strconv.QuoteToASCII(quoted)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(quoted)
		}
		text = text[size:]
	}
	return out.String()
}

// Line is [Escape] for text that starts a line, where CI runners look for commands.
func Line(text string) string {
	text = Escape(text)
	if trimmed := strings.TrimLeft(text, " "); strings.HasPrefix(trimmed, "::") {
		return text[:len(text)-len(trimmed)] + `\x3a` + trimmed[1:]
	}
	return text
}

// Key returns an object's key, unless it could be a token, a phone number or the id of a chat, and less the name in an e-mail address.
func Key(key string) string {
	const longest, longestWord = 64, 39
	if len(key) <= longestWord && consistsOf(key, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }) {
		return key // nearly all are one word, which none of the slower tests would hide
	}
	if len(key) > longest || looksSecret(key) || identifiesPerson(key) {
		return Hidden
	}
	if from, to := mailbox(key); from < to {
		key = key[:from] + Hidden + key[to:]
	}
	return Escape(key)
}

// mailbox returns the range of the person's name in a key such as anthropic:bob@example.com, which is empty if it has none.
func mailbox(key string) (from, to int) {
	to = max(0, strings.LastIndex(key, "@"))
	return strings.LastIndex(key[:to], ":") + 1, to
}

// Path joins keys with dots.
func Path(keys []string) string {
	shown := make([]string, len(keys))
	for i, key := range keys {
		shown[i] = Key(key)
	}
	return strings.Join(shown, ".")
}

// Setting returns the text of a setting that should have been a number or a
// word, unless it could be a token.
func Setting(text string) string {
	if !isHarmless(text) {
		return Hidden
	}
	return Escape(text)
}

// Quoted returns a name such as a path in quotes, unless it could be a token.
func Quoted(name string) string {
	const longest = 200
	if len(name) > longest || slices.ContainsFunc(strings.Split(name, "/"), looksSecret) {
		return `"` + Hidden + `"`
	}
	return `"` + Escape(name) + `"`
}

// Scrub is [Escape] for a message that may quote a user's value: it hides each word that could be a token.
func Scrub(message string) string {
	words := strings.Split(message, " ")
	for i, word := range words {
		if strings.Contains(Quoted(strings.Trim(word, `":,`)), Hidden) {
			words[i] = Hidden
		}
	}
	return Escape(strings.Join(words, " "))
}

// Command returns a retrylint command line with these arguments, safe to print and to paste into a POSIX shell.
func Command(arguments ...string) string {
	line := "retrylint"
	for _, word := range arguments {
		line += " " + ShellWord(word)
	}
	return Escape(line)
}

// ShellWord quotes a word for a POSIX shell, if it needs that.
func ShellWord(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:=@/+") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
