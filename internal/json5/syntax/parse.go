package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deeply values may nest.
const MaxDepth = 1000

// Expectation says what could have stood in the place of an error.
type Expectation string

// The expectations that callers tell apart.
const (
	AValue          Expectation = "a value"
	ADigit          Expectation = "a digit"
	AColon          Expectation = "a colon after the key"
	ACommaOrBrace   Expectation = "a comma or }"
	ACommaOrBracket Expectation = "a comma or ]"
	LessNesting     Expectation = "less nesting" // the text passes MaxDepth, and may well be valid
)

// Error is the first character that cannot belong.
type Error struct {
	Span
	// Expected says what could have stood there.
	Expected Expectation
	// Key is that of the member being read, and ValueStart where its value began, if it had.
	Key        string
	ValueStart int
	// Unclosed is the bracket, quote or comment that is still open, if any.
	Unclosed *Span
}

func (e *Error) Error() string {
	at := e.File.Position(e.Start)
	return fmt.Sprintf("%s:%d:%d: expected %s", e.File.Name, at.Line, at.Column, e.Expected)
}

// Parse returns a copy of source that has its Root and Comments. Every span
// points into the copy, an error's too.
func Parse(source *File) (*File, *Error) {
	f := &File{Name: source.Name, Path: source.Path, Text: source.Text}
	p := &parser{file: f, text: f.Text}
	p.checkDepth()
	root := p.value()
	if p.skip(); p.pos < len(p.text) {
		p.fail("the end of the file")
	}
	if p.err == nil {
		f.Root = root
	}
	return f, p.err
}

// checkDepth fails at a bracket that nests too deeply. It goes first, so that refusing a huge text costs less than building its tree.
func (p *parser) checkDepth() {
	if strings.Count(p.text, "{")+strings.Count(p.text, "[") <= MaxDepth {
		return
	}
	for i, depth := 0, 0; i < len(p.text) && p.err == nil; i++ {
		switch p.text[i] {
		case '"', '\'', '/':
			i = Scan(p.text, i).End - 1
		case ']', '}':
			depth--
		case '[', '{':
			if depth++; depth > MaxDepth {
				p.pos = i
				p.fail(LessNesting)
			}
		}
	}
}

// parser descends recursively. On the first error it jumps to the end of the
// text, which ends every loop.
type parser struct {
	file *File
	text string
	pos  int
	err  *Error

	open       []int // where the unclosed brackets, quote or comment began
	key        string
	valueStart int

	nodes   []Node   // allocated in batches
	members []Member // of the open objects
}

const endOfText = -1

func (p *parser) peek() rune {
	if p.pos >= len(p.text) {
		return endOfText
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.pos:])
	return r
}

func (p *parser) advance() {
	_, size := utf8.DecodeRuneInString(p.text[p.pos:])
	p.pos += size
}

func (p *parser) accept(r rune) bool {
	found := p.peek() == r
	if found {
		p.advance()
	}
	return found
}

func (p *parser) acceptAll(class func(rune) bool) bool {
	start := p.pos
	p.pos = len(p.text) - len(strings.TrimLeftFunc(p.text[start:], class))
	return p.pos > start
}

func (p *parser) since(start int) Span { return Span{p.file, start, p.pos} }

func (p *parser) fail(expected Expectation) {
	if p.err == nil {
		start := p.pos
		p.advance()
		p.err = &Error{Span: p.since(start), Expected: expected, Key: p.key, ValueStart: p.valueStart}
		if n := len(p.open); n > 0 {
			p.err.Unclosed = &Span{p.file, p.open[n-1], p.open[n-1] + 1}
		}
	}
	p.pos = len(p.text)
}

func (p *parser) enter() {
	p.open = append(p.open, p.pos)
	p.pos++
}

func (p *parser) leave() { p.open = p.open[:len(p.open)-1] }

// skip passes white space and comments.
func (p *parser) skip() {
	for p.acceptAll(IsSpace); p.peek() == '/'; p.acceptAll(IsSpace) {
		start, comment := p.pos, Scan(p.text, p.pos)
		if p.enter(); comment.Kind == Word {
			p.fail("/ or * to start a comment")
		} else if p.pos = comment.End; comment.Unclosed {
			p.fail("*/ to end the comment")
		}
		p.leave()
		p.file.Comments = append(p.file.Comments, p.since(start))
	}
}

func (p *parser) value() *Node {
	p.skip()
	if len(p.nodes) == 0 {
		p.nodes = make([]Node, min(128, len(p.text)/16+1))
	}
	n, start := &p.nodes[0], p.pos
	p.nodes, p.valueStart = p.nodes[1:], start
	switch p.peek() {
	case '{':
		n.kind, n.contents = Object, &contents{members: p.object()}
	case '[':
		n.kind, n.contents = Array, &contents{items: p.array()}
	case '"', '\'':
		n.kind = String
		p.string()
	case 'n':
		n.kind = Null
		p.word("null")
	case 't':
		n.kind = Bool
		p.word("true")
	case 'f':
		n.kind = Bool
		p.word("false")
	default:
		n.kind = Number
		p.number()
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) list(closer rune, commaOrCloser Expectation, element func()) {
	p.enter()
	for p.skip(); p.err == nil && !p.accept(closer); p.skip() {
		element()
		if p.skip(); !p.accept(',') && p.peek() != closer {
			p.fail(commaOrCloser)
		}
		p.key = ""
	}
	p.leave()
}

func (p *parser) array() (items []*Node) {
	p.list(']', ACommaOrBracket, func() { items = append(items, p.value()) })
	return items
}

func (p *parser) object() []Member {
	first := len(p.members)
	p.key = ""
	p.list('}', ACommaOrBrace, func() {
		m := p.memberKey()
		if p.skip(); !p.accept(':') {
			p.fail(AColon)
		}
		p.key = m.Key
		m.Value = p.value()
		p.members = append(p.members, m)
	})
	members := append([]Member(nil), p.members[first:]...)
	p.members = p.members[:first]
	return members
}

func (p *parser) memberKey() Member {
	start, quotes := p.pos, 0
	if r := p.peek(); r == '"' || r == '\'' {
		quotes = 1
		p.string()
	} else if !p.nameChar(startsName) {
		p.fail("a key or }")
	}
	for quotes == 0 && p.nameChar(continuesName) {
		p.acceptAll(continuesName)
	}
	if p.err != nil {
		return Member{}
	}
	return Member{Key: unquote(p.text[start+quotes : p.pos-quotes]), KeySpan: p.since(start)}
}

// nameChar takes one character of an unquoted key, which may be a \u escape.
func (p *parser) nameChar(allowed func(rune) bool) bool {
	start := p.pos
	if r := p.peek(); r != '\\' {
		return r != endOfText && allowed(r) && p.accept(r)
	}
	if p.advance(); !p.accept('u') {
		p.fail(`u, as only \u escapes may stand in an unquoted key`)
	}
	if p.hexDigits(4); p.err == nil {
		if code, _ := strconv.ParseUint(p.text[p.pos-4:p.pos], 16, 16); !allowed(rune(code)) {
			p.pos = start
			p.fail("an escape for a letter")
		}
	}
	return p.err == nil
}

func (p *parser) hexDigits(count int) {
	for range count {
		if r := p.peek(); !isHexDigit(r) || !p.accept(r) {
			p.fail("a hexadecimal digit")
		}
	}
}

func (p *parser) string() {
	quote, literal := p.peek(), Scan(p.text, p.pos)
	for p.enter(); p.pos < literal.End; {
		if p.text[p.pos] == '\\' {
			p.escape()
		} else {
			p.pos++
		}
	}
	if literal.Unclosed {
		p.fail(Expectation(quote) + " to end the string")
	}
	p.leave()
}

func (p *parser) escape() {
	p.advance()
	switch r := p.peek(); {
	case p.accept('x'):
		p.hexDigits(2)
	case p.accept('u'):
		p.hexDigits(4)
	case p.accept('\r'):
		p.accept('\n')
	case p.accept('0') && !isDigit(p.peek()):
	case isDigit(r):
		p.fail("an escape that is not a digit")
	default:
		p.advance()
	}
}

func (p *parser) word(word string) {
	for _, r := range word {
		if !p.accept(r) {
			p.fail(AValue)
		}
	}
}

func (p *parser) number() {
	_ = p.accept('+') || p.accept('-')
	start := p.pos
	switch r := p.peek(); {
	case r == 'I':
		p.word("Infinity")
		return
	case r == 'N':
		p.word("NaN")
		return
	case p.accept('0'):
		if p.accept('x') || p.accept('X') {
			p.hexDigits(1)
			p.acceptAll(isHexDigit)
			return
		}
	case !p.acceptAll(isDigit) && r != '.':
		p.fail(AValue)
	}
	if hasWhole := p.pos > start; p.accept('.') && !p.acceptAll(isDigit) && !hasWhole {
		p.fail(ADigit)
	}
	if p.accept('e') || p.accept('E') {
		if _ = p.accept('+') || p.accept('-'); !p.acceptAll(isDigit) {
			p.fail(ADigit)
		}
	}
}
