package safetext

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/js"
)

// Mask knows which parts of a config may be shown. A token can stand under any
// key, so it hides every value except those known to be harmless. It works on
// any text, because the line of a syntax error must be masked too.
type Mask struct {
	// IsPublic, if set, says whether the value that holds an offset may be shown. Small numbers are then left to it too.
	IsPublic func(offset int) bool
	// CommentAt, if set, returns what to show for the comment that holds an offset, or "" if none does.
	CommentAt func(offset int) string

	text           string
	isExpectations bool

	hidden      []byteRange // in order, as far as pos
	pos         int
	key         string // of the value that comes next
	keyIsSecret bool
	expectKey   bool
	secretDue   bool // a key such as password has not had its value yet
}

type byteRange struct{ start, end int }

// Keys whose values are shown if they look like a setting.
var settingKeys = []string{
	"retry", "attempts", "minDelayMs", "maxDelayMs", "jitter", "timeoutSeconds", "lastTouchedVersion", "OPENCLAW_SDK_RETRY_MAX_WAIT_SECONDS",
	"within", "maxRequests", "outcome", "noDuplicates", "noEarlyRetry",
}

// Keys of an expectation file whose values are shown unless they look like a token.
var expectationKeys = []string{"name", "config", "openclaw", "channel", "account", "operation", "agent", "entry", "answeredBy"}

// NewMask reads the text of a config.
func NewMask(text string) *Mask { return &Mask{text: text, expectKey: true} }

// NewExpectationMask reads a file of expectations, in which more can be shown.
func NewExpectationMask(text string) *Mask {
	return &Mask{text: text, expectKey: true, isExpectations: true}
}

// scanTo reads no further than is asked about.
func (m *Mask) scanTo(end int) {
	for m.pos < end {
		m.next()
	}
}

// Show returns a part of the text, masked and escaped. Tabs are kept.
func (m *Mask) Show(start, end int) string {
	m.scanTo(end)
	var out strings.Builder
	plain := func(text string) {
		parts := strings.Split(text, "\t")
		for i, part := range parts {
			parts[i] = Escape(part)
		}
		out.WriteString(strings.Join(parts, "\t"))
	}
	first := sort.Search(len(m.hidden), func(i int) bool { return m.hidden[i].end > start })
	for _, part := range m.hidden[first:] {
		if part.start >= end || start >= end {
			break
		}
		if m.IsPublic != nil && m.IsPublic(part.start) {
			continue
		}
		plain(m.text[start:max(start, part.start)])
		standIn := Hidden
		if m.CommentAt != nil {
			standIn = cmp.Or(m.CommentAt(part.start), Hidden)
		}
		out.WriteString(standIn)
		start = min(end, part.end)
	}
	plain(m.text[start:end])
	return out.String()
}

// HidesNothing reports whether the whole text may be shown.
func (m *Mask) HidesNothing() bool {
	m.scanTo(len(m.text))
	return len(m.hidden) == 0
}

// Widen moves a range's ends out of any hidden part that they fall in.
func (m *Mask) Widen(start, end int) (int, int) {
	m.scanTo(end)
	around := func(offset int) byteRange {
		i := sort.Search(len(m.hidden), func(i int) bool { return m.hidden[i].end > offset })
		if i < len(m.hidden) && m.hidden[i].start < offset {
			return m.hidden[i]
		}
		return byteRange{offset, offset}
	}
	return around(start).start, around(end).end
}

func (m *Mask) hide(start, end int) {
	if start < end {
		m.hidden = append(m.hidden, byteRange{start, end})
	}
}

const punctuation = "{}[],:="

func (m *Mask) next() {
	rest := m.text[m.pos:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case strings.HasPrefix(rest, "//"), r == '#':
		m.comment(size, strings.IndexAny(rest, "\r\n"), 0)
	case strings.HasPrefix(rest, "/*"):
		m.comment(size, strings.Index(rest, "*/"), len("*/"))
	case r == '"', r == '\'', r == '`':
		m.quoted(r, size)
	case r == '“', r == '„', r == '”':
		m.quoted('”', size)
	case r == '‘':
		m.quoted('’', size)
	case strings.ContainsRune(punctuation, r):
		m.pos += size
		m.expectKey = r == '{' || r == ','
		if m.expectKey || r == '}' {
			m.key, m.keyIsSecret, m.secretDue = "", false, false
		}
	case unicode.IsSpace(r), r == '\ufeff', r == '\u200b':
		m.pos += size
		m.expectKey = m.expectKey || r == '\n' && !m.secretDue
	case !m.expectKey && PlaceholderAt(rest) != "":
		m.pos += len(PlaceholderAt(rest))
	default:
		m.bare()
	}
}

func (m *Mask) comment(openerSize, length, closerSize int) {
	start, end := m.pos, len(m.text)
	if length >= 0 {
		end = m.pos + length
	}
	if m.text[start] == '/' {
		openerSize++
	}
	start = min(end, start+openerSize)
	m.pos = min(len(m.text), end+closerSize)
	text := m.text[start:end]
	if words := strings.TrimSpace(text); words != RemovalNote {
		start += strings.Index(text, words)
		m.hide(start, start+len(words))
	}
}

func (m *Mask) quoted(closer rune, openerSize int) {
	start := m.pos + openerSize
	end, escaped := len(m.text), false
	m.pos = end
	for i, r := range m.text[start:] {
		if !escaped && (r == closer || r == '\n' && closer != '`') {
			end, m.pos = start+i, start+i+utf8.RuneLen(r)
			break
		}
		escaped = !escaped && r == '\\' || escaped && r == '\r'
	}
	m.word(start, end, false)
}

// bare reads an unquoted word. Only a key ends at a colon: a bot token has one inside.
func (m *Mask) bare() {
	start := m.pos
	isKey := m.expectKey && !js.IsDigits(m.text[start:start+1])
	m.pos = len(m.text)
	for i, r := range m.text[start:] {
		rest := m.text[start+i:]
		touchesComment := (strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "//")) &&
			isHarmless(m.text[start:start+min(i, longestNumber+1)])
		if i > 0 && (unicode.IsSpace(r) || strings.ContainsRune("{}[],\"'`", r) || isKey && (r == ':' || r == '=') || touchesComment) {
			m.pos = start + i
			break
		}
	}
	m.word(start, m.pos, true)
}

func (m *Mask) word(start, end int, bare bool) {
	text := m.text[start:end]
	after := strings.TrimLeft(m.text[m.pos:], " \t")
	expectedKey := m.expectKey
	m.expectKey = false
	if (expectedKey || !bare && !m.keyIsSecret) && (strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=")) &&
		Key(text) != Hidden {
		m.key, m.keyIsSecret = text, namesSecret(text)
		m.secretDue = m.keyIsSecret
		from, to := mailbox(text)
		m.hide(start+from, start+to)
		return
	}
	m.secretDue = false
	const longestPlainNumber = 6
	isName := m.key == "$include" || m.isExpectations && slices.Contains(expectationKeys, m.key)
	switch {
	case slices.Contains(settingKeys, m.key) && isHarmless(text):
	case isName && !bare && !strings.Contains(Quoted(text), Hidden):
	case m.isExpectations && m.key == "script" && !bare && IsScript(text):
	case bare && (text == "true" || text == "false" || text == "null"):
	case bare && len(text) == 1 && (m.IsPublic == nil || !js.IsDigits(text)):
	case isDuration(text) && !m.keyIsSecret:
	case bare && js.IsDecimal(text) && len(text) <= longestPlainNumber && !m.keyIsSecret && m.IsPublic == nil:
	default:
		from, to := brokenEscape(text)
		m.hide(start, start+from)
		m.hide(start+to, end)
	}
}
