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
	scanner
	// CommentAt, if set, returns what to show for the comment that holds an offset, or "" if none does.
	CommentAt func(offset int) string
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
func NewMask(text string) *Mask { return &Mask{scanner: scanner{text: text, expectKey: true}} }

// NewExpectationMask reads a file of expectations, in which more can be shown.
func NewExpectationMask(text string) *Mask {
	return &Mask{scanner: scanner{text: text, expectKey: true, isExpectations: true}}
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
		for i, part := range strings.Split(text, "\t") {
			if i > 0 {
				out.WriteByte('\t')
			}
			out.WriteString(Escape(part))
		}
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

type scanner struct {
	text      string
	hidden    []byteRange // in order
	pos       int
	key       string // of the value that comes next
	expectKey bool
	secretDue bool // a key such as password has not had its value yet

	isExpectations bool
	// IsPublic, if set, says whether the value that holds an offset may be shown. Small numbers are then left to it too.
	IsPublic func(offset int) bool
}

func (s *scanner) hide(start, end int) {
	if start < end {
		s.hidden = append(s.hidden, byteRange{start, end})
	}
}

const punctuation = "{}[],:="

func (s *scanner) next() {
	rest := s.text[s.pos:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case strings.HasPrefix(rest, "//"), r == '#':
		s.comment(size, strings.IndexAny(rest, "\r\n"), 0)
	case strings.HasPrefix(rest, "/*"):
		s.comment(size, strings.Index(rest, "*/"), len("*/"))
	case r == '"', r == '\'', r == '`':
		s.quoted(r, size)
	case r == '“', r == '„', r == '”':
		s.quoted('”', size)
	case r == '‘':
		s.quoted('’', size)
	case strings.ContainsRune(punctuation, r):
		s.pos += size
		s.expectKey = r == '{' || r == ','
		if s.expectKey || r == '}' {
			s.key, s.secretDue = "", false
		}
	case unicode.IsSpace(r), r == '\ufeff', r == '\u200b':
		s.pos += size
		s.expectKey = s.expectKey || r == '\n' && !s.secretDue
	case !s.expectKey && PlaceholderAt(rest) != "":
		s.pos += len(PlaceholderAt(rest))
	default:
		s.bare()
	}
}

func (s *scanner) comment(openerSize, length, closerSize int) {
	start, end := s.pos, len(s.text)
	if length >= 0 {
		end = s.pos + length
	}
	if s.text[start] == '/' {
		openerSize++
	}
	start = min(end, start+openerSize)
	s.pos = min(len(s.text), end+closerSize)
	text := s.text[start:end]
	if words := strings.TrimSpace(text); words != RemovalNote {
		start += strings.Index(text, words)
		s.hide(start, start+len(words))
	}
}

func (s *scanner) quoted(closer rune, openerSize int) {
	start := s.pos + openerSize
	end, escaped := len(s.text), false
	s.pos = end
	for i, r := range s.text[start:] {
		if !escaped && (r == closer || r == '\n' && closer != '`') {
			end, s.pos = start+i, start+i+utf8.RuneLen(r)
			break
		}
		escaped = !escaped && r == '\\' || escaped && r == '\r'
	}
	s.word(start, end, false)
}

// bare reads an unquoted word. Only a key ends at a colon: a bot token has one inside.
func (s *scanner) bare() {
	start := s.pos
	isKey := s.expectKey && !js.IsDigits(s.text[start:start+1])
	s.pos = len(s.text)
	for i, r := range s.text[start:] {
		rest := s.text[start+i:]
		touchesComment := (strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "//")) &&
			isHarmless(s.text[start:start+min(i, longestNumber+1)])
		if i > 0 && (unicode.IsSpace(r) || strings.ContainsRune("{}[],\"'`", r) || isKey && (r == ':' || r == '=') || touchesComment) {
			s.pos = start + i
			break
		}
	}
	s.word(start, s.pos, true)
}

func (s *scanner) word(start, end int, bare bool) {
	text := s.text[start:end]
	after := strings.TrimLeft(s.text[s.pos:], " \t")
	expectedKey := s.expectKey
	s.expectKey = false
	if (expectedKey || !bare && !namesSecret(s.key)) && (strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=")) &&
		Key(text) != Hidden {
		s.key, s.secretDue = text, namesSecret(text)
		from, to := mailbox(text)
		s.hide(start+from, start+to)
		return
	}
	s.secretDue = false
	const longestPlainNumber = 6
	isName := s.key == "$include" || s.isExpectations && slices.Contains(expectationKeys, s.key)
	switch {
	case slices.Contains(settingKeys, s.key) && isHarmless(text):
	case isName && !bare && !strings.Contains(Quoted(text), Hidden):
	case s.isExpectations && s.key == "script" && !bare && IsScript(text):
	case bare && (text == "true" || text == "false" || text == "null"):
	case bare && len(text) == 1 && (s.IsPublic == nil || !js.IsDigits(text)):
	case isDuration(text) && !namesSecret(s.key):
	case bare && js.IsDecimal(text) && len(text) <= longestPlainNumber && !namesSecret(s.key) && s.IsPublic == nil:
	default:
		from, to := brokenEscape(text)
		s.hide(start, start+from)
		s.hide(start+to, end)
	}
}
