package logs

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 1 << 20
	blockBytes   = 64 << 10
)

// blocksOf unpacks and decodes a log, and cuts it into blocks of whole lines.
func blocksOf(log io.Reader) (*bufio.Scanner, error) {
	buffered := bufio.NewReader(log)
	log = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		var err error
		if log, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	blocks := bufio.NewScanner(transform.NewReader(log, unicode.BOMOverride(transform.Nop)))
	blocks.Buffer(make([]byte, 2*blockBytes), maxLineBytes+len("\r\n"))
	blocks.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.LastIndexByte(data, '\n') + 1
		switch {
		case atEOF:
			end = len(data)
		case len(data) < blockBytes:
			end = 0
		case end == 0:
			end = bytes.LastIndexAny(data[:len(data)-1], "\r\x00") + 1
		}
		if end == 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	})
	return blocks, nil
}

// splitter cuts a log into batches of lines, and puts wrapped lines together again.
type splitter struct {
	layout
	emit func([]parsedLine)
	// count is that of its lines so far, which are numbered on from before, and end the time of the last.
	before, count int
	// repeats counts the lines that it has left out as doubled.
	repeats int
	end     Time

	batch    []parsedLine
	previous string
	// isDue says that the batch has lines of an earlier block, which it keeps in memory.
	isDue bool
}

func (s *splitter) scan(log io.Reader) error {
	blocks, err := blocksOf(log)
	if err != nil {
		return err
	}
	defer func() { s.emit(s.batch) }()
	isBlank, isOpen := true, false // isOpen says that the last line has had no line feed yet
	for ; blocks.Scan(); s.isDue = true {
		block := blocks.Text()
		// A hole of NULs, as a crash or a rotation leaves, is no error.
		const mostHoles = 8
		hasHoles := strings.Contains(block, "\x00")
		if hasHoles && len(strings.FieldsFunc(block, func(c rune) bool { return c == 0 })) > mostHoles {
			return errors.New("it is binary, not text; of packed logs only gzip is read, so unpack it first")
		}
		if !strings.Contains(block, "\n") {
			block = strings.ReplaceAll(block, "\r", "\n")
		}
		if isBlank && strings.Trim(block, " \t\r\n\x00") != "" {
			if s.layout, isBlank = layoutOf(block), false; s.isReversed {
				return errors.New("its newest line comes first; turn it round, as in `tac FILE | retrylint explain -`")
			}
		}
		isClean := !hasHoles && !strings.Contains(block, "\r")
		for line := range strings.Lines(block) {
			s.count += count(!isOpen)
			line, isOpen = strings.TrimSuffix(line, "\n"), !strings.HasSuffix(line, "\n")
			if text := unwrap(line); isClean && len(text) == len(line) {
				s.add(line)
			} else {
				for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' || c == 0 }) {
					s.add(part)
				}
			}
		}
		s.end = later(s.end, LastTime(block))
	}
	switch err = blocks.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of 1 MiB; `cut -b -100000 FILE | retrylint explain -` reads past it", s.count+1)
	case err == nil && isBlank:
		return errors.New("it is empty")
	}
	return err
}

// add starts a line with text, or adds it to the last one.
func (s *splitter) add(text string) {
	const batchLines, longestJoined = 256, 16 << 10
	previous, last := s.previous, len(s.batch)-1
	s.previous = text
	switch {
	case s.isDoubled && text == previous || s.copyAfter > 0 && s.count > s.copyAfter:
		s.previous, s.repeats = "", s.repeats+count(text != "")
	case s.goesOn(previous, text) && len(s.batch[last].text) < longestJoined:
		s.batch[last].text += s.lostSpace(previous, text) + text
	default:
		if len(s.batch) == batchLines || s.isDue {
			s.emit(s.batch)
			s.batch, s.isDue = make([]parsedLine, 0, len(s.batch)), false
		}
		if s.isCut && s.isFull(text) {
			text = text[:max(strings.LastIndexByte(text, ' '), 0)] // its last word may be a part of one
		}
		s.batch = append(s.batch, parsedLine{record: record{text: text}, number: s.before + s.count})
	}
}

// unwrap returns the text in a record of Docker's json-file driver, `pm2 logs --json` or `journalctl -o json`, or else the line.
func unwrap(line string) string {
	var text, stamp string
	switch {
	case !strings.HasPrefix(line, "{") || strings.HasPrefix(line, `{"0":`):
		return line
	case strings.HasPrefix(line, `{"log":`):
		text, stamp = gjson.Get(line, "log").Str, gjson.Get(line, "time").Str
	case strings.Contains(line, `"app_name":`):
		text, stamp = gjson.Get(line, "message").Str, gjson.Get(line, "timestamp").Str
	case strings.Contains(line, `"__REALTIME_TIMESTAMP"`):
		message := gjson.Get(line, "MESSAGE")
		text, stamp = message.Str, time.UnixMicro(gjson.Get(line, "__REALTIME_TIMESTAMP").Int()).UTC().Format(time.RFC3339Nano)
		if message.IsArray() { // as the journal gives any text that has colours
			var raw []byte
			for _, b := range message.Array() {
				raw = append(raw, byte(b.Int()))
			}
			text = string(raw)
		}
	default:
		return line
	}
	if strings.HasPrefix(plain(text), "[") {
		return stamp + " " + text
	}
	return text
}

// layout is what was done to a log's lines on their way here, as its start shows.
type layout struct {
	// width is that at which lines were wrapped or cut, if they were. A wrap may come in the middle of a word.
	width            int
	isCut, isMidWord bool
	// isUnsure says that too few lines were wrapped to show how.
	isUnsure bool
	// hasTimes says that a line without one continues the line before.
	hasTimes bool
	// isDoubled says that each line comes twice.
	isDoubled, isReversed bool
	// copyAfter is the line after which a short log without times comes again, if it does.
	copyAfter int
}

func layoutOf(block string) layout {
	const mostLines = 400
	lines := slices.DeleteFunc(strings.SplitN(block, "\n", mostLines), func(line string) bool { return strings.TrimSpace(line) == "" })
	lines = lines[:min(len(lines), mostLines-2)]
	l := layout{isDoubled: len(lines) >= 2}
	var last Time
	backward, forward := 0, 0
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], "\r")
		l.width = max(l.width, utf8.RuneCountInString(lines[i]))
		l.isDoubled = l.isDoubled && (i%2 == 0 || lines[i] == lines[i-1])
		if at := timeOf(lines[i]); at.known {
			if gap, _ := at.Since(last); gap < 0 {
				backward++
			} else if gap > 0 {
				forward++
			}
			last, l.hasTimes = at, true
		}
	}
	// Two failures can have the same words, but hardly the same run or duration.
	middle := len(strings.TrimSpace(block)) / 2
	first, second := strings.TrimSpace(block[:middle]), strings.TrimSpace(block[middle:])
	if !l.hasTimes && len(block) < blockBytes && first == second && (strings.Contains(first, "Ms=") || strings.Contains(first, "runId=")) {
		l.copyAfter = strings.Count(first, "\n") + 1
	}
	l.isReversed = backward > max(forward, 1)
	l.findWrapping(lines)
	return l
}

// findWrapping keeps the width of the widest line only if lines were wrapped or cut at it.
func (l *layout) findWrapping(lines []string) {
	const widest = 250
	longest, usual := l.width, []int{80, 100, 120, 132}
	at, isUsual := slices.BinarySearch(usual, longest)
	for _, l.width = range append(usual[at:min(at+1, len(usual))], longest) {
		// Wrapping seldom leaves a record's last line full, and a cut record of several lines seldom goes on after one.
		var full, marked, wrapped, short, endedFull, longRecords int
		wasWrapped := false
		for i, line := range lines {
			isFull, isWrapped := l.isFull(line), i+1 < len(lines) && l.goesOn(line, lines[i+1])
			full, wrapped, short = full+count(isFull), wrapped+count(isWrapped), short+count(isWrapped && len(line)+1 < l.width)
			marked += count(isFull && (strings.HasSuffix(line, ">") || strings.HasSuffix(line, "…"))) // by a pager, or by systemctl
			endedFull, longRecords = endedFull+count(isFull && !isWrapped), longRecords+count(isWrapped && !wasWrapped)
			wasWrapped = isWrapped
		}
		l.isCut = endedFull > longRecords && (full >= 2 && isUsual || marked >= 2)
		l.isMidWord, l.isUnsure = full > 0 && 10*short < wrapped, wrapped <= 2
		isWrapped := wrapped > 0 && slices.Contains(usual, l.width) || wrapped >= 3 && l.hasTimes
		if l.width <= widest && (l.isCut || isWrapped) {
			return
		}
		l.isCut, l.isMidWord = false, false
	}
	l.width = 0
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (l *layout) isFull(line string) bool { return l.width > 0 && len(line) >= l.width }

// goesOn reports whether next is the rest of line.
func (l *layout) goesOn(line, next string) bool {
	if l.isCut || line == "" || strings.TrimSpace(next) == "" {
		return false
	}
	if !strings.HasSuffix(line, " ") {
		word, _, _ := strings.Cut(strings.TrimLeft(next, " "), " ")
		if l.width == 0 || len(line)+1+len(word) <= l.width || l.isMidWord && len(line)+1 < l.width {
			return false
		}
	}
	isJSON := slices.ContainsFunc([]string{`{"0":`, `{"time":`, `{"type":"log"`}, func(s string) bool { return strings.HasPrefix(next, s) })
	if isJSON || startsWithTime(next) {
		return false
	}
	if l.hasTimes {
		return true
	}
	_, p := parseRecord(next)
	return !strings.HasPrefix(next, "[") && (p == nil || !p.role.isStep())
}

// lostSpace returns the space that was dropped where line was wrapped, if one was.
func (l *layout) lostSpace(line, next string) string {
	a, b := strings.ToLower(strings.TrimLeft(line[strings.LastIndexByte(line, ' ')+1:], "(")), strings.ToLower(firstWord(next))
	areTwoWords := l.isUnsure && vocabulary()[a] && vocabulary()[b] && !vocabulary()[a+b]
	if !areTwoWords && (strings.HasSuffix(line, " ") || l.isFull(line) && (l.isMidWord || !strings.Contains(line, " "))) {
		return ""
	}
	return " "
}

// timeOf returns the time of a line in any form.
func timeOf(line string) Time {
	rec, _ := parseRecord(unwrap(line))
	return rec.time()
}

// LastTime returns the time of the last line in text that has one.
func LastTime(text string) Time {
	loadPhrases()
	const mostLines = 50
	for range mostLines {
		start := strings.LastIndexByte(text, '\n')
		if at := timeOf(text[start+1:]); at.known || start < 0 {
			return at
		}
		text = text[:start]
	}
	return Time{}
}
