package lsp

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
)

// word is a key or a scalar value. Words can be found in a text that does not parse, as most do while they are typed.
type word struct {
	raw        string
	start, end int
	isKey      bool
	hasColon   bool
	// path leads to a value, or to the object of a key. The next word reuses its memory.
	path []string
	// holder is the offset of the bracket around the word, or -1.
	holder int
	// isAtCursor marks the word that is being typed, which may be empty.
	isAtCursor bool
}

// quote is the word's opening quote, if it has one.
func (w word) quote() string {
	if strings.HasPrefix(w.raw, `"`) || strings.HasPrefix(w.raw, "'") {
		return w.raw[:1]
	}
	return ""
}

// text is the word without quotes and escapes.
func (w word) text() string {
	if !strings.Contains(w.raw, `\`) {
		return strings.Trim(w.raw, w.quote())
	}
	literal := w.raw
	if w.quote() == "" {
		literal = `"` + literal + `"`
	}
	f, _ := syntax.Parse(&syntax.File{Text: literal})
	return f.Root.AsString()
}

const noCursor = -1

// wordAt returns the word at the cursor. There is none in a comment.
func wordAt(text string, cursor int) (word, bool) {
	for w := range words(text, cursor) {
		if w.isAtCursor {
			return w, true
		}
	}
	return word{}, false
}

// words yields the words of a text in order.
func words(text string, cursor int) iter.Seq[word] {
	return func(yield func(word) bool) {
		s := scanner{text: text, cursor: cursor, brackets: []bracket{{at: -1, wantsValue: true}}}
		for s.pos < len(text) || s.pos == s.cursor {
			if w, found := s.next(); found && !yield(w) {
				return
			}
		}
	}
}

type scanner struct {
	text        string
	pos, cursor int
	brackets    []bracket // those that are open, after one that stands for the file
	path        []string  // to the innermost
}

type bracket struct {
	at                int
	isArray, isObject bool
	key               string // the last one
	items             int
	wantsValue        bool
}

// next moves past a word, a comment or one other character.
func (s *scanner) next() (w word, found bool) {
	token := syntax.Scan(s.text, s.pos)
	switch {
	case token.Kind == syntax.Word:
		return s.word(token.End), true
	case token.Kind == syntax.Quoted:
		return s.word(s.stringEnd(token)), true
	case s.pos == s.cursor:
		return s.word(s.pos), true
	case token.Kind == syntax.LineComment || token.Unclosed:
		s.dropCursorBefore(token.End + 1)
	case token.Kind == syntax.Mark:
		s.punctuate(s.text[s.pos])
	}
	s.pos = token.End
	return word{}, false
}

func (s *scanner) dropCursorBefore(offset int) {
	if s.cursor < offset {
		s.cursor = noCursor
	}
}

// stringEnd returns where a string ends. A quote that was only just opened must not swallow the rest of its line.
func (s *scanner) stringEnd(token syntax.Token) int {
	if s.cursor <= s.pos || s.cursor >= token.End {
		return token.End
	}
	if rest := s.text[s.cursor:token.End]; !token.Unclosed && !strings.ContainsAny(rest, "{}[],") && !strings.Contains(rest, ": ") {
		return token.End
	}
	if typed := syntax.Scan(s.text, s.cursor); typed.Kind == syntax.Word {
		return typed.End
	}
	return s.cursor
}

func (s *scanner) word(end int) word {
	in := &s.brackets[len(s.brackets)-1]
	w := word{raw: s.text[s.pos:end], start: s.pos, end: end, holder: in.at, path: s.path, isAtCursor: s.pos <= s.cursor && s.cursor <= end}
	w.hasColon = strings.HasPrefix(strings.TrimLeft(s.text[end:], " \t"), ":")
	// A missing comma or value must not turn the keys after it into values.
	w.isKey = in.isObject && (w.hasColon || !in.wantsValue)
	if w.isKey {
		in.key = w.text()
	} else {
		w.path = s.pathToValue()
	}
	in.wantsValue = false
	s.pos = end
	s.dropCursorBefore(end + 1)
	return w
}

func (s *scanner) pathToValue() []string {
	s.path = slices.Grow(s.path, 1)
	switch in := s.brackets[len(s.brackets)-1]; {
	case in.isArray:
		return append(s.path, strconv.Itoa(in.items))
	case in.isObject:
		return append(s.path, in.key)
	}
	return s.path
}

func (s *scanner) punctuate(r byte) {
	switch in := &s.brackets[len(s.brackets)-1]; r {
	case ':':
		in.wantsValue = true
	case ',':
		in.wantsValue = false
		in.items++
	case '{', '[':
		in.wantsValue = false
		s.path = s.pathToValue()
		s.brackets = append(s.brackets, bracket{at: s.pos, isArray: r == '[', isObject: r == '{'})
	case '}', ']':
		s.brackets = s.brackets[:max(1, len(s.brackets)-1)]
		s.path = s.path[:max(0, len(s.path)-1)]
	}
}
