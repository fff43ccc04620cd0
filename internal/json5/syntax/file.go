// Package syntax reads JSON5 exactly as OpenClaw's parser does, and keeps the
// place of every key and value.
package syntax

import (
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// File is a text and its name.
type File struct {
	Name string // as shown to the user
	Path string // where it was read from; empty for standard input
	Text string
	// IncludedAt leads to the place in a config that first includes the file, and IncludedBy is the name in the main file that led there.
	IncludedAt []string
	IncludedBy Span
	// Root and Comments are set in the file that [Parse] returns; Root is nil after an error.
	Root     *Node
	Comments []Span

	index      sync.Once
	lineStarts []int
	// charsBefore[i] counts the characters before byte i*blockSize, so that a
	// column on a very long line costs no more than one on a short line.
	charsBefore []int
}

const blockSize = 256

// Span is a range of bytes in a file.
type Span struct {
	File       *File
	Start, End int
}

// Text returns the bytes of the span as written.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// Position counts from 1. A column counts characters, a leading BOM not among
// them. As in OpenClaw, only LF starts a line.
type Position struct{ Line, Column int }

// Position locates a byte offset.
func (f *File) Position(offset int) Position {
	line, start, _ := f.Line(offset)
	return Position{Line: line, Column: max(0, f.chars(offset)-f.chars(start)) + 1}
}

// Line returns the number and extent of the line that holds offset, without its line end.
func (f *File) Line(offset int) (number, start, end int) {
	f.index.Do(f.buildIndex)
	number = sort.SearchInts(f.lineStarts, offset+1)
	start, end = f.lineStarts[number-1], len(f.Text)
	if number < len(f.lineStarts) {
		end = f.lineStarts[number] - 1
	}
	if number == 1 && strings.HasPrefix(f.Text, byteOrderMark) {
		start = len(byteOrderMark)
	}
	if end > start && f.Text[end-1] == '\r' {
		end--
	}
	return number, start, end
}

func (f *File) buildIndex() {
	f.lineStarts = []int{0}
	count := 0
	for i := range len(f.Text) + 1 {
		if i%blockSize == 0 {
			f.charsBefore = append(f.charsBefore, count)
		}
		if i < len(f.Text) && utf8.RuneStart(f.Text[i]) {
			count++
			if f.Text[i] == '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	}
}

func (f *File) chars(offset int) int {
	count := f.charsBefore[offset/blockSize]
	for i := offset - offset%blockSize; i < offset; i++ {
		if utf8.RuneStart(f.Text[i]) {
			count++
		}
	}
	return count
}

// CommentsIn returns the comments that lie within a range.
func (f *File) CommentsIn(start, end int) []Span {
	first := sort.Search(len(f.Comments), func(i int) bool { return f.Comments[i].Start >= start })
	last := sort.Search(len(f.Comments), func(i int) bool { return f.Comments[i].End > end })
	return f.Comments[first:max(first, last)]
}
