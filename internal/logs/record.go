package logs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/tidwall/gjson"
)

// record is a line with its form taken off. Its strings are parts of the line, so what is kept must be copied.
type record struct {
	text string
	// before and after are the text on each side of the words that were found.
	before, words, after string
	// json has the time and the trace, and fields starts with the structured part, in the forms that have them.
	json, fields string
	// logger is the start of a line of the log file, which has the logger's name and the level.
	logger string
}

// parseRecord reads a line in any form, and finds its phrase if it has one. Most lines have none,
// so the rest of a JSON record is left unread until then.
func parseRecord(line string) (record, *phrase) {
	rec := record{text: plain(line)}
	start := strings.Index(rec.text, `{"`)
	if start < 0 {
		return rec, rec.findPhrase()
	}
	prefix, object := rec.text[:start], rec.text[start:]
	if strings.HasPrefix(object, `{"subsystem":`) && !strings.HasSuffix(object, "}") {
		// In this form the logger's name, and then any fields, stand as JSON before the text.
		for i := 0; i < 2 && strings.HasPrefix(object, `{"`); i++ {
			rec.fields = gjson.Get(object, "..0").Raw
			object = strings.TrimSpace(strings.TrimPrefix(object, rec.fields))
		}
		rec.text = prefix + object
		return rec, rec.findPhrase()
	}
	if rec, s, isFile := parseFileRecord(object); isFile {
		return rec, s
	}
	message := gjson.Get(object, "message")
	// A console line may end in a provider's error, which has a message too.
	if message.Type != gjson.String || !strings.Contains(object, `"time":`) || strings.Contains(prefix, "rror") {
		return rec, rec.findPhrase()
	}
	rec = record{text: plain(message.Str), json: object, fields: object}
	s := rec.findPhrase()
	if s == nil && strings.Contains(object[:min(len(object), headerBytes)], `"level":"error"`) {
		s = anError
	}
	if s != nil && strings.HasPrefix(object, `{"type":`) { // openclaw logs --json
		if inner, s, isFile := parseFileRecord(gjson.Get(object, "raw").Str); isFile {
			return inner, s
		}
	}
	return rec, s
}

// parseFileRecord reads a line of the log file: {"0": LOGGER, "1": FIELDS or text, "_meta": {...}, "time": ..., "message": ...}.
// Most of it is _meta, and skipping that by a search is several times quicker than by parsing.
func parseFileRecord(object string) (rec record, s *phrase, isFile bool) {
	end := strings.Index(object, `},"time":`)
	if end < 0 || !strings.HasPrefix(object, `{"0":`) {
		return rec, nil, false
	}
	rec.json = object[end:]
	message := valueOf(rec.json, "message")
	rec.text = plain(message.Str)
	s = rec.findPhrase()
	if s == nil && strings.Contains(object[:end], `LevelName":"ERROR"`) {
		s = anError
	}
	if s != nil {
		rec.logger = object[:end]
		if at := strings.Index(object, `,"`); strings.HasPrefix(object[at:], `,"1":{`) {
			rec.fields, _, _ = strings.Cut(object[at+len(`,"1":`):], `_meta":`)
		}
	}
	return rec, s, message.Exists()
}

func plain(text string) string {
	if strings.IndexByte(text, ansi.ESC) >= 0 {
		text = ansi.Strip(text)
	}
	return strings.TrimSpace(text)
}

// findPhrase takes the phrase that comes first: a later one is only quoted, by an error or by a chat message.
// A word of failure counts only if nothing else is found, or only something harmless after it.
func (r *record) findPhrase() (found *phrase) {
	r.before = r.text[:min(len(r.text), headerBytes)]
	for at, p := range known.lines.in(r.text) {
		before, after := r.text[:at], r.text[at+len(p.words):]
		isLevel := found != nil && found.words == "error "
		switch {
		case p.role == failure && (found != nil && !isLevel || isNoFailure(before, after)):
			continue
		case p.role == harmless && found != nil && !isLevel:
			return found
		}
		r.before, r.words, r.after, found = before, p.words, after, p
		if p.role != failure {
			break
		}
	}
	return found
}

// isNoFailure reports whether a word of failure is a count of none, or a part of a longer word or of a field.
func isNoFailure(before, after string) bool {
	return strings.HasSuffix(before, " 0 ") || strings.HasSuffix(before, "_") || strings.HasSuffix(before, "-") ||
		strings.HasPrefix(after, "=") || strings.HasPrefix(after, `"`)
}

// anError stands for the words of a line that only its level shows to be a failure.
var anError = &phrase{heading: &heading{role: failure, shape: shapes[failure]}}

// member returns a structured field.
func (r *record) member(key string) string { return valueOf(r.fields, key).String() }

// valueOf returns the first member of that name in some JSON, at any depth. OpenClaw writes what is nested last,
// and a search is several times quicker than parsing.
func valueOf(object, key string) gjson.Result {
	// It is quickest from a rare letter, such as a capital.
	ending := key[max(0, strings.IndexFunc(key, unicode.IsUpper)):] + `":`
	for end := 0; ; {
		at := strings.Index(object[end:], ending)
		if at < 0 {
			return gjson.Result{}
		}
		end += at + len(ending)
		if before, isKey := strings.CutSuffix(object[:end-len(`":`)], key); isKey && strings.HasSuffix(before, `"`) {
			return gjson.Parse(object[end:])
		}
	}
}

// pair returns the word after key= in the text.
func (r *record) pair(key string) string {
	if value, isFirst := strings.CutPrefix(r.after, key+"="); isFirst {
		return firstWord(value)
	}
	return wordAfter(r.after, " "+key+"=")
}

// field returns a value that some forms have in the text and others as a structured field.
func (r *record) field(key string) string { return cmp.Or(r.pair(key), r.member(key)) }

// errorText returns the rest of the message, with the error that some forms have in a field.
func (r *record) errorText() string {
	if r.fields == "" {
		return r.after
	}
	return r.after + " " + r.member("error") + r.member("err")
}

// headerBytes is more than any prefix, time and tag take.
const headerBytes = 160

// header is what OpenClaw puts before a message. Only some forms have a level.
type header struct{ level, subsystem, message string }

// header leaves out a prefix, such as a container's name, which says nothing of the line.
func (r *record) header() header {
	switch {
	case r.logger != "":
		logger := wordAfter(r.logger[:min(len(r.logger), headerBytes)], `\":\"`)
		return header{strings.ToLower(wordAfter(r.logger, `LevelName":"`)), strings.TrimSuffix(logger, `\`), r.text}
	case r.json != "":
		return header{valueOf(r.json, "level").Str, valueOf(r.json, "subsystem").Str, r.text}
	}
	h, read := header{message: r.text}, 0
	for word := range strings.SplitAfterSeq(r.text[:min(len(r.before), headerBytes)], " ") {
		read += len(word)
		word = strings.TrimSpace(word)
		process, isProcess := strings.CutSuffix(word, "]:")
		if parseTime(word).known || strings.HasSuffix(word, "|") || word == ">" ||
			isProcess && strings.TrimRight(process, "0123456789") != process {
			h.message = strings.TrimSpace(r.text[read:])
		} else if strings.HasPrefix(word, "[") {
			break
		}
	}
	word, rest, _ := strings.Cut(h.message, " ")
	switch word {
	case "trace", "debug", "info", "warn", "error", "fatal":
		h.level, h.message = word, rest
		if word, rest, _ = strings.Cut(rest, " "); word == strings.ToLower(word) {
			h.subsystem, h.message = word, rest
		}
	default:
		if strings.HasPrefix(word, "[") && strings.HasSuffix(word, "]") {
			h.subsystem, h.message = strings.Trim(word, "[]"), rest
		}
	}
	return h
}

// chatChannel returns the channel that a line names, in a field, in its subsystem or early in its words, or else "".
// A plugin that the console does not know is known by its subsystem, channels/NAME.
func (r *record) chatChannel() channel.ID {
	h := r.header()
	_, own, _ := strings.Cut(h.subsystem, "channels/")
	if named := name(cmp.Or(r.pair("channel"), own)); named != "" && isLetter(named[0]) && !strings.ContainsAny(named, "/:@") {
		return channel.ID(named)
	}
	text := h.subsystem + " " + h.message[:min(len(h.message), 2*headerBytes)]
	names := known.channels
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isAlphanumeric(c) && c != '-' }) {
		if at := slices.IndexFunc(names, func(id string) bool { return len(id) == len(word) && strings.EqualFold(id, word) }); at >= 0 {
			return channel.ID(names[at])
		}
		names = known.channels[:len(known.channels)-3] // the last three are common words, and count only in first place
	}
	return ""
}

// time prefers OpenClaw's own stamp, which is the last before the phrase, to one that a journal put before it.
func (r *record) time() Time {
	text := r.before
	if r.json != "" {
		text = valueOf(r.json, "time").Str
	}
	var found Time
	for word := range strings.FieldsSeq(text[:min(len(text), headerBytes)]) {
		if t := parseTime(word); t.isDate || t.known && !found.isDate {
			found = t
		}
	}
	return found
}

func parseTime(word string) Time {
	switch word = strings.Trim(word, "[]:"); {
	case len(word) > len(time.DateTime) && word[10] == 'T':
		at, err := time.Parse(time.RFC3339, word)
		return Time{at: at, known: err == nil, isDate: err == nil}
	case len(word) >= len(time.TimeOnly) && word[2] == ':':
		at, err := time.Parse(time.TimeOnly, word)
		return Time{at: at, known: err == nil}
	}
	return Time{}
}

// startsWithTime reports whether a time stands at the start of text, or behind a journal's or a container's prefix.
func startsWithTime(text string) bool {
	const mostWords = 5
	words := strings.Fields(plain(text[:min(len(text), headerBytes)]))
	return slices.ContainsFunc(words[:min(len(words), mostWords)], func(word string) bool { return parseTime(word).known })
}

// firstWord also ends at a quote, as a JSON record that was cut short is read as plain text.
func firstWord(text string) string {
	if end := strings.IndexAny(text, " \t\n\",;)"); end >= 0 {
		text = text[:end]
	}
	return strings.TrimSuffix(text, ":")
}

func wordAfter(text, marker string) string {
	_, rest, _ := strings.Cut(text, marker)
	return firstWord(rest)
}

// number reads the digits that text starts with. It is 0 if there are none, or absurdly many.
func number(text string) int {
	const longest = 9
	digits := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	if len(digits) > longest {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

// name returns a copy of an id or a model's name, or nothing if a shell or a terminal could make something of it.
func name(text string) string {
	const longest = 100
	isOdd := func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune("-_./:@", c) }
	if text == "" || len(text) > longest || !isAlphanumeric(rune(text[0])) || strings.ContainsFunc(text, isOdd) {
		return ""
	}
	return strings.Clone(text)
}

func isAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
