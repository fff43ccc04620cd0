package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
)

// encoding is the unit in which the editor counts columns.
type encoding string

const (
	inUTF8  encoding = "utf-8"
	inUTF16 encoding = "utf-16"
	inUTF32 encoding = "utf-32"
)

func (e encoding) isKnown() bool { return e == inUTF8 || e == inUTF16 || e == inUTF32 }

func (e encoding) width(r rune) uint32 {
	switch e {
	case inUTF8:
		return uint32(utf8.RuneLen(r))
	case inUTF32:
		return 1
	default:
		return uint32(utf16.RuneLen(r))
	}
}

// lines converts between byte offsets and the protocol's positions, for which LF, CRLF and CR each end a line.
type lines struct {
	text   string
	unit   encoding
	starts []int
	// The last answer is kept, so that many findings on one long line cost one pass.
	lastOffset int
	last       position
}

// newLines indexes text, whose first line starts at offset first.
func newLines(text string, first int, unit encoding) *lines {
	l := &lines{text: text, unit: unit, starts: []int{first}, lastOffset: first}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			l.starts = append(l.starts, i+1)
		}
	}
	return l
}

// end is where a line's text ends.
func (l *lines) end(line int) int {
	if line+1 == len(l.starts) {
		return len(l.text)
	}
	return l.starts[line] + len(strings.TrimRight(l.text[l.starts[line]:l.starts[line+1]], "\r\n"))
}

func (l *lines) position(offset int) position {
	offset = max(offset, l.starts[0])
	line := sort.SearchInts(l.starts, offset+1) - 1
	offset = min(offset, l.end(line))
	if l.last.Line != uint32(line) {
		l.lastOffset, l.last = l.starts[line], position{Line: uint32(line)}
	}
	if offset < l.lastOffset {
		l.last.Character -= l.width(offset, l.lastOffset)
	} else {
		l.last.Character += l.width(l.lastOffset, offset)
	}
	l.lastOffset = offset
	return l.last
}

func (l *lines) width(start, end int) (units uint32) {
	for _, r := range l.text[start:end] {
		units += l.unit.width(r)
	}
	return units
}

func (l *lines) between(start, end int) textRange {
	return textRange{l.position(start), l.position(end)}
}

// offset takes a column past the end of its line, or a line past the last, for that end, as the protocol asks.
func (l *lines) offset(p position) int {
	if uint64(p.Line) >= uint64(len(l.starts)) {
		return len(l.text)
	}
	start, end := l.starts[p.Line], l.end(int(p.Line))
	var units uint32
	for i, r := range l.text[start:end] {
		units += l.unit.width(r)
		if units > p.Character {
			return start + i
		}
	}
	return end
}

func (l *lines) offsets(r textRange) (start, end int, err error) {
	if start, end = l.offset(r.Start), l.offset(r.End); end < start {
		err = jsonrpc2.NewError(jsonrpc2.InvalidParams, "the range ends before it starts")
	}
	return start, end, err
}
