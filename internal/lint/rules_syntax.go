package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

func checkSyntax(p *pass) {
	for _, e := range p.SyntaxErrors {
		p.report(SyntaxFinding(e))
	}
}

// SyntaxFinding words a syntax error, with its likely cause.
func SyntaxFinding(e *syntax.Error) Finding {
	f := at(e.Span, nil, fmt.Sprintf("expected %s; found %s", e.Expected, foundCharacter(e.Text())), wholeFileHint(e)).under(ruleSyntax, Error)
	if f.Private = logs.IsLog(e.File.Text); f.Private {
		f.Text, f.Repair = "this is a log, not a config", "`retrylint explain FILE` finds the incidents in it"
	}
	if f.Repair == "" {
		f.Repair, f.Fix = numberHint(e)
	}
	f.Repair = cmp.Or(f.Repair, characterHint(e))
	return f
}

func foundCharacter(text string) string {
	switch r, size := utf8.DecodeRuneInString(text); {
	case text == "":
		return "the end of the file"
	case r == '\n' || r == '\r':
		return "the end of the line"
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("the byte 0x%02X, which is not UTF-8", text[0])
	case !unicode.IsPrint(r):
		return fmt.Sprintf("the invisible character %U", r)
	default:
		return strconv.QuoteRune(r)
	}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

const unrenderedTemplate = "this is an unrendered template: render it and pipe the result to `retrylint check -`"

// wholeFileHint recognises a file that is something other than JSON5.
func wholeFileHint(e *syntax.Error) string {
	text := e.File.Text
	rest, fromPrevious := text[e.Start:], text[max(0, e.Start-1):]
	atTop := e.Unclosed == nil && (e.Expected == syntax.AValue || e.Expected == syntax.ADigit || e.Text() == ":")
	switch {
	case hasAnyPrefix(text, "\xff\xfe", "\xfe\xff") || e.Text() == "\x00" && e.Start <= 1:
		return "this file is UTF-16, and OpenClaw reads only UTF-8: save it again as UTF-8"
	case hasAnyPrefix(fromPrevious, "{{", "{%") || hasAnyPrefix(fromPrevious, "{#") && strings.Contains(rest, "#}") ||
		hasAnyPrefix(rest, "{{", "{%", "<%"):
		return unrenderedTemplate
	case hasAnyPrefix(rest, "<<<<<<<", "=======", ">>>>>>>"):
		return "this is a merge conflict marker: finish the merge"
	case strings.HasPrefix(rest, "```"):
		return "this is a Markdown fence, copied with the config: delete it and the closing one"
	case atTop && rest == "":
		return "the file holds no config: an empty one is written {}"
	case atTop && (strings.Contains(text, ".json: |") || strings.Contains(text, ".json5: |") || strings.Contains(text, "apiVersion:")):
		return "this is YAML wrapped around a config: pipe the embedded file in, " +
			"as in `yq -r '.data[\"openclaw.json\"]' FILE | retrylint check -`"
	case atTop && strings.Contains(text, ":"):
		return "a config is one JSON5 object in { }, not YAML or a bare list of keys"
	}
	return ""
}

// numberHint recognises 30_000, 400ms and their kin.
func numberHint(e *syntax.Error) (string, *Fix) {
	text := e.File.Text
	span := syntax.Span{File: e.File, Start: e.ValueStart, End: len(text)}
	if length := strings.IndexAny(text[span.Start:], ",}]/\r\n"); length >= 0 {
		span.End = span.Start + length
	}
	written := strings.TrimSpace(span.Text())
	span.End = span.Start + len(written)
	if e.Key == "" || e.Start >= span.End || !js.IsDigits(written[:1]) {
		return "", nil
	}
	plain := strings.ReplaceAll(written, "_", "")
	ms, notDuration := human.ParseMs(written)
	switch {
	case js.IsDecimal(plain) && plain != written:
		return "JSON5 has no digit separators: remove the underscores", fix("removes them", false, edit.Replace(span, plain))
	case js.IsDigits(written):
		return "a number cannot start with 0: remove the leading zeros", nil
	case notDuration == nil && strings.HasSuffix(e.Key, "Ms"):
		plain = strconv.FormatInt(ms, 10)
		return "a number takes no unit: write the milliseconds, " + plain, fix("writes "+plain, isAmbiguous(written), edit.Replace(span, plain))
	case strings.HasSuffix(written, "%"):
		return "JSON5 has no percentages: write a share, such as 0.1 for 10%", nil
	case strings.ContainsAny(e.Text(), "*+"):
		return "JSON5 has no arithmetic: write the result", nil
	case e.Text() == ":" || unicode.IsLetter(rune(text[e.Start])) && js.IsDigits(text[e.Start-1:e.Start]):
		return "a number takes no unit, and text needs quotes", nil
	}
	return "", nil
}

func characterHint(e *syntax.Error) string {
	found, value := e.Text(), e.File.Text[e.ValueStart:]
	r, _ := utf8.DecodeRuneInString(found)
	inString := e.Unclosed != nil && strings.ContainsAny(e.Unclosed.Text(), `"'`)
	switch {
	case found == "" && e.Unclosed != nil:
		at := e.File.Position(e.Unclosed.Start)
		return fmt.Sprintf("the %s at line %d, column %d is never closed", e.Unclosed.Text(), at.Line, at.Column)
	case inString && (r == '\n' || r == '\r'):
		return `close the string, or write the line break as \n`
	case inString && found == "{" && strings.HasSuffix(e.File.Text[:e.Start], `\u`):
		return "JSON5 has no braced escape: paste the character itself, or write " + plainEscape(e.File.Text[e.End:])
	case inString:
		return `a backslash starts an escape: write \\ for one that is meant as it is, as in a Windows path`
	case found == "`":
		return `JSON5 has no backtick strings: use quotes, and \n for a line break`
	case strings.ContainsAny(found, "“”„‘’«»"):
		return `this is a typographic quote, as word processors and chat apps write them: use " or '`
	case found == "#":
		return "a JSON5 comment starts with //"
	case found == "=":
		return "a colon goes between a key and its value"
	case found == ",":
		return "remove the extra comma"
	case found != "" && !unicode.IsPrint(r):
		return "delete it: it often comes with text copied from a web page"
	case e.Expected == syntax.AValue && strings.HasPrefix(value, "$"):
		return "OpenClaw substitutes ${VARIABLES} only inside strings, and the result is always a string: write the value, " +
			"or render the template first"
	case e.Expected == syntax.AValue && safetext.PlaceholderAt(value) != "":
		return unrenderedTemplate
	case e.Expected == syntax.AValue && hasAnyPrefix(value, "True", "False", "None", "undefined", "TRUE", "FALSE"):
		return "JSON5 spells these true, false and null"
	case e.Expected == syntax.AValue && unicode.IsLetter(r):
		return "text needs quotes"
	case (e.Expected == syntax.ACommaOrBrace || e.Expected == syntax.ACommaOrBracket) &&
		(unicode.IsLetter(r) || strings.ContainsAny(found, `"'{`)):
		return "a comma is probably missing before this"
	case e.Expected == syntax.AColon && strings.ContainsAny(found, "-./"):
		return "a key with this character needs quotes"
	case e.Unclosed == nil:
		return "the config has already ended: look for a } too many above"
	}
	return "check the text just before this character"
}

// plainEscape rewrites the rest of a \u{...} escape as JSON5 spells it.
func plainEscape(rest string) string {
	digits, _, _ := strings.Cut(rest, "}")
	code, err := strconv.ParseUint(digits, 16, 21)
	if err != nil {
		return `\u and four hexadecimal digits`
	}
	if high, low := utf16.EncodeRune(rune(code)); high != unicode.ReplacementChar {
		return fmt.Sprintf(`the surrogate pair \u%04X\u%04X`, high, low)
	}
	return fmt.Sprintf(`\u%04X`, code)
}
