package config

import (
	"strings"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// readAssignments reads a .env file by the rules of npm's dotenv, which OpenClaw
// uses and Go's ports depart from. The last assignment to a name wins, nothing
// is expanded, and a line that is no assignment is passed over.
func readAssignments(f *syntax.File) map[string]Variable {
	variables := map[string]Variable{}
	for rest := skipSpace(f.Text); rest != ""; rest = skipSpace(afterLine(rest)) {
		named := rest
		if after, exported := strings.CutPrefix(rest, "export"); exported && skipSpace(after) != after {
			named = skipSpace(after)
		}
		name, value, ok := cutName(named)
		if !ok {
			named = rest // "export" may itself be the name
			name, value, ok = cutName(named)
		}
		if ok {
			start := len(f.Text) - len(named)
			value, rest = cutValue(value)
			variables[name] = Variable{Value: unquoteValue(value), Span: syntax.Span{File: f, Start: start, End: start + len(name)}}
		}
	}
	return variables
}

func skipSpace(text string) string { return strings.TrimLeftFunc(text, syntax.IsSpace) }

// afterLine returns text from its first line end on.
func afterLine(text string) string {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[end:]
	}
	return ""
}

// cutName takes "NAME=" or "NAME: " from the front of text.
func cutName(text string) (name, rest string, ok bool) {
	rest = strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")
	name = text[:len(text)-len(rest)]
	if value, assigns := strings.CutPrefix(skipSpace(rest), "="); assigns {
		return name, value, name != ""
	}
	rest, assigns := strings.CutPrefix(rest, ":")
	if strings.HasPrefix(rest, "\r\n") {
		rest = rest[1:] // one line end, like LF
	}
	space, size := utf8.DecodeRuneInString(rest)
	return name, rest[size:], name != "" && assigns && syntax.IsSpace(space)
}

// cutValue takes a quoted value, which may span lines, if only a comment follows
// it. Otherwise the value ends with its line, or at any #.
func cutValue(text string) (value, rest string) {
	quoted := skipSpace(text)
	for i := 1; isQuoted(quoted) && i < len(quoted); i++ {
		if quoted[i] != quoted[0] {
			continue
		}
		if endsLine(quoted[i+1:]) {
			value, rest = quoted[:i+1], quoted[i+1:]
		}
		if quoted[i-1] != '\\' {
			break
		}
	}
	if value != "" {
		return value, rest
	}
	if end := strings.IndexAny(text, "#\r\n"); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

func isQuoted(text string) bool { return text != "" && strings.ContainsAny(text[:1], "'\"`") }

func endsLine(text string) bool {
	next := skipSpace(text)
	return next == "" || next[0] == '#' || strings.ContainsAny(text[:len(text)-len(next)], "\r\n")
}

func unquoteValue(value string) string {
	value = strings.ReplaceAll(strings.ReplaceAll(strings.TrimFunc(value, syntax.IsSpace), "\r\n", "\n"), "\r", "\n")
	escapes := strings.HasPrefix(value, `"`)
	if last := len(value) - 1; isQuoted(value) && last > 0 && value[last] == value[0] {
		value = value[1:last]
	}
	if escapes {
		return strings.ReplaceAll(strings.ReplaceAll(value, `\n`, "\n"), `\r`, "\r")
	}
	return value
}
