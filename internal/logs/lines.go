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
	switch start, _ := buffered.Peek(2); {
	case string(start) == "\x1f\x8b":
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		log = transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop))
	case len(start) > 0 && start[0] >= utf8.RuneSelf:
		log = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	blocks := bufio.NewScanner(log)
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

// scan hands on a log's lines in batches, counts them in file, and returns the time of the last.
func scan(log io.Reader, file *File, emit func([]parsedLine)) (end Time, err error) {
	const batchLines = 256
	blocks, err := blocksOf(log)
	if err != nil {
		return end, err
	}
	var batch []parsedLine
	flush := func() {
		emit(batch)
		batch = make([]parsedLine, 0, len(batch))
	}
	lines := joiner{emit: func(text string, number int) {
		if batch = append(batch, parsedLine{record: record{text: text}, number: file.before + number}); len(batch) == batchLines {
			flush()
		}
	}}
	defer flush()
	defer lines.flush()
	isBlank, isOpen := true, false // isOpen says that the last line has had no line feed yet
	for ; blocks.Scan(); flush() {
		block, err := textOf(blocks.Bytes())
		if err != nil {
			return end, err
		}
		if isBlank && strings.Trim(block, " \t\r\n\x00") != "" {
			if lines.layout, isBlank = layoutOf(block), false; lines.isReversed {
				return end, errors.New("its newest line comes first; turn it round, as in `tac FILE | retrylint explain -`")
			}
			file.CutAt = lines.width * count(lines.isCut)
		}
		isClean := strings.IndexByte(block, '\r') < 0 && strings.IndexByte(block, 0) < 0
		for line := range strings.Lines(block) {
			file.Lines += count(!isOpen)
			line, isOpen = strings.TrimSuffix(line, "\n"), !strings.HasSuffix(line, "\n")
			if text := unwrap(line); isClean && len(text) == len(line) {
				lines.add(line, file.Lines)
			} else {
				for part := range strings.FieldsFuncSeq(text, isBreak) {
					lines.add(part, file.Lines)
				}
			}
		}
		if at := LastTime(block); at.known && !at.precedes(end) {
			end = at
		}
	}
	switch err := blocks.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		const advice = "`cut -b -100000 FILE | retrylint explain -` reads past it"
		return end, fmt.Errorf("line %d is longer than the limit of 1 MiB; %s", file.Lines+1, advice)
	case err == nil && isBlank:
		return end, errors.New("it is empty")
	default:
		return end, err
	}
}

func isBreak(c rune) bool { return c == '\n' || c == '\r' || c == 0 }

// textOf returns a block with line feeds for its line ends. A hole of NULs, as a crash or a rotation leaves, is no error.
func textOf(block []byte) (string, error) {
	const mostHoles = 8
	if bytes.IndexByte(block, 0) >= 0 && len(bytes.FieldsFunc(block, func(c rune) bool { return c == 0 })) > mostHoles {
		return "", errors.New("it is binary, not text; of packed logs only gzip is read, so unpack it first")
	}
	if bytes.IndexByte(block, '\n') < 0 {
		return strings.ReplaceAll(string(block), "\r", "\n"), nil
	}
	return string(block), nil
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
		full, marked, wrapped, short := 0, 0, 0, 0
		for i, line := range lines {
			isWrapped := i+1 < len(lines) && l.goesOn(line, lines[i+1])
			full, wrapped, short = full+count(l.isFull(line)), wrapped+count(isWrapped), short+count(isWrapped && len(line)+1 < l.width)
			marked += count(l.isFull(line) && (strings.HasSuffix(line, ">") || strings.HasSuffix(line, "…"))) // by a pager, or by systemctl
		}
		l.isCut = full > 2*wrapped && (full >= 2 && isUsual || marked >= 2)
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
	return !strings.HasPrefix(next, "[") && (p == nil || p.role != step)
}

// joiner puts wrapped lines together again.
type joiner struct {
	layout
	parts        []string
	bytes, first int
	previous     string
	emit         func(text string, line int)
}

func (j *joiner) add(text string, line int) {
	previous := j.previous
	switch j.previous = text; {
	case j.isDoubled && text == previous:
		j.previous = ""
		return
	case len(j.parts) == 0 || j.bytes > maxLineBytes || !j.goesOn(j.parts[len(j.parts)-1], text):
		j.flush()
		j.first = line
		if j.isCut && j.isFull(text) {
			text = text[:max(strings.LastIndexByte(text, ' '), 0)] // its last word may be a part of one
		}
	case j.isUnsure && areTwoWords(previous[strings.LastIndexByte(previous, ' ')+1:], firstWord(text)):
		j.parts = append(j.parts, " ")
	case strings.HasSuffix(previous, " ") || j.isFull(previous) && (j.isMidWord || !strings.Contains(previous, " ")):
	default:
		j.parts = append(j.parts, " ")
	}
	j.parts, j.bytes = append(j.parts, text), j.bytes+len(text)
}

func areTwoWords(a, b string) bool {
	a, b = strings.ToLower(strings.TrimLeft(a, "(")), strings.ToLower(b)
	return vocabulary()[a] && vocabulary()[b] && !vocabulary()[a+b]
}

func (j *joiner) flush() {
	if len(j.parts) > 0 {
		j.emit(strings.Join(j.parts, ""), j.first)
	}
	j.parts, j.bytes = j.parts[:0], 0
}

// timeOf returns the time of a line in any form.
func timeOf(line string) Time {
	rec, _ := parseRecord(unwrap(line))
	return rec.time()
}

// LastTime returns the time of the last line in text that has one.
func LastTime(text string) Time {
	known.once.Do(loadPhrases)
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
