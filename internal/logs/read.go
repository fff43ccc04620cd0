package logs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"
	"time"
)

// An incident is held back while later lines may still change it, but no more than this many are.
const maxHeld = 1000

// File is one of the logs that were read.
type File struct {
	Name string `json:"file"`
	// Lines counts all lines, and Understood those that have a known shape.
	Lines      int `json:"lines"`
	Understood int `json:"understood"`
	// Background counts the failed model requests that no turn was waiting for.
	Background int `json:"background_failures"`
	// CutAt is the width at which its lines were cut, if they were.
	CutAt int `json:"-"`
	// before counts the lines of the files before it.
	before int
}

// Summary is what logs show besides their incidents.
type Summary struct {
	Files    []File
	Findings []Finding
	// Release is the one that wrote the last lines, and End their time.
	Release Release
	End     Time
	Refusal *Refusal
	// Repeats counts the lines that had been read before, and Skipped those that were too old.
	Repeats, Skipped int
	// JumpsBack is the first line that is older than the one before it, if any is.
	JumpsBack Span
	// LacksWarnings says that the log has none, as is so of standard output alone.
	LacksWarnings bool
}

// Reader streams logs in any mix of forms, oldest first, as one. Every list in it has a limit.
type Reader struct {
	since   time.Time
	summary Summary
	found   func(*Incident)
	// release is shared by the incidents of one gateway, so that a later clue helps the earlier ones.
	release *Release
	held    []held

	seen                 map[uint64]struct{} // the hashes of recent lines
	seed                 maphash.Seed
	latest               Time
	isRepeating, isEarly bool
	sawWarning, sawTurn  bool

	requests []event // failed model requests that no turn has claimed yet
	turns    []*turn
	asked    []event  // chats that are waiting for an answer
	pinned   []string // runs whose fallbacks are switched off
	answered Time     // the last success of a model

	replies []*reply          // those that are not yet tied to an entry of the queue
	queue   map[string]*reply // the others, by the entry's id

	findings              map[Subject]*Finding
	working               map[part]position // where each was last seen at work
	echo                  *event
	lastFailure, lastLane *event
	lastTrouble           position // that of the last failure or echo

	isRefusing bool // the last line was of a config's refusal
}

// held is a turn or a reply that has not been reported yet.
type held struct {
	turn    *turn
	reply   *reply
	release *Release
}

// NewReader returns a reader that calls found with each incident, oldest first. It leaves out the lines dated before since.
func NewReader(since time.Time, found func(*Incident)) *Reader {
	known.once.Do(loadPhrases)
	return &Reader{
		since: since, found: found, release: &Release{}, seen: map[uint64]struct{}{}, seed: maphash.MakeSeed(),
		lastFailure: &event{}, lastLane: &event{},
		queue: map[string]*reply{}, findings: map[Subject]*Finding{}, working: map[part]position{},
	}
}

func (r *Reader) file() *File { return &r.summary.Files[len(r.summary.Files)-1] }

// Read adds a log. If it stops at a bad line, what came before still counts.
func (r *Reader) Read(name string, log io.Reader) error {
	file := File{Name: name}
	if len(r.summary.Files) > 0 {
		file.before = r.file().before + r.file().Lines + nearLines
	}
	r.summary.Files, r.isRepeating, r.isEarly = append(r.summary.Files, file), false, false
	err := r.readBlocks(log)
	if errors.Is(err, bufio.ErrTooLong) {
		const advice = "`cut -b -100000 FILE | retrylint explain -` reads past it"
		err = fmt.Errorf("line %d is longer than the limit of 1 MiB; %s", r.file().Lines+1, advice)
	}
	if err != nil && r.file().Understood == 0 {
		r.summary.Files = r.summary.Files[:len(r.summary.Files)-1]
	}
	return err
}

func (r *Reader) readBlocks(log io.Reader) error {
	blocks, err := blocksOf(log)
	if err != nil {
		return err
	}
	file, lines, isBlank := r.file(), joiner{emit: r.readLine}, true
	defer lines.flush()
	isOpen := false // the last line has had no line feed yet
	for blocks.Scan() {
		block, err := textOf(blocks.Bytes())
		if err != nil {
			return err
		}
		if isBlank && strings.Trim(block, " \t\r\n\x00") != "" {
			if lines.layout, isBlank = layoutOf(block), false; lines.isReversed {
				return errors.New("its newest line comes first; turn it round, as in `tac FILE | retrylint explain -`")
			}
			file.CutAt = lines.width * count(lines.isCut)
		}
		isClean := strings.IndexByte(block, '\r') < 0 && strings.IndexByte(block, 0) < 0
		for line := range strings.Lines(block) {
			file.Lines += count(!isOpen)
			isOpen = line[len(line)-1] != '\n'
			line = strings.TrimSuffix(line, "\n")
			if text := unwrap(line); isClean && len(text) == len(line) {
				lines.add(line, file.before+file.Lines)
			} else {
				for part := range strings.FieldsFuncSeq(text, isBreak) {
					lines.add(part, file.before+file.Lines)
				}
			}
		}
		if at := LastTime(block); !at.precedes(r.summary.End) {
			r.summary.End = cmp.Or(at, r.summary.End)
		}
	}
	if blocks.Err() == nil && isBlank {
		return errors.New("it is empty")
	}
	return blocks.Err()
}

func (r *Reader) readLine(line string, number int) {
	rec, p := parseRecord(line)
	var build Release
	if p != nil && p.role == step || r.release.Version == "" {
		build = buildOf(line)
		r.learn(build)
	}
	if r.isRefusing && (p == nil || p.role == failure || p.role == harmless) && r.readProblems(rec.text) || p == nil {
		return
	}
	r.isRefusing = false
	r.sawWarning = r.sawWarning || !p.isInfo && p.role != harmless || rec.logger != ""
	if p.role == harmless {
		return
	}
	e := &event{position: position{number, rec.time()}, eras: p.eras, build: build, fault: Fault{Class: p.class}}
	then := p.then
	if p.read != nil && !p.read(&rec, e) {
		// A failure that is not in the form that its words promise is still one.
		if e = (&event{position: e.position}); p.role != step || !strings.Contains(p.words, "failed") || !readUnknown(&rec, e) {
			return
		}
		then = (*Reader).echoed
	}
	e.trace, e.facts.Pinned = rec.trace(), e.run != "" && slices.Contains(r.pinned, e.run)
	r.file().Understood += count(p.role != failure)
	r.learn(Release{Version: e.version, Eras: e.eras})
	if then == nil || r.isLeftOut(&rec, e) {
		return
	}
	then(r, e)
	if e.text = ""; e.fault.Cause != "" && !e.isEcho {
		r.failed(e)
	}
}

// isLeftOut reports whether a line is too old, or has been read before.
func (r *Reader) isLeftOut(rec *record, e *event) bool {
	const mostRemembered = 1 << 17
	if e.at.isDate {
		r.isEarly = e.at.at.Before(r.since)
	}
	r.summary.Skipped += count(r.isEarly)
	if r.isEarly || !e.at.known {
		return r.isEarly || r.isRepeating
	}
	// A time without a date is in whole seconds, within which two chats can fail in the very same words.
	hash := maphash.String(r.seed, rec.after) ^ maphash.String(r.seed, rec.fields[:min(len(rec.fields), 200)]+e.trace)>>1 ^
		maphash.Comparable(r.seed, struct {
			at    int64
			words string
		}{e.at.at.UnixMilli(), rec.words})
	_, isSeen := r.seen[hash]
	isBack := e.at.precedes(r.latest)
	if r.isRepeating = isSeen && (isBack || r.isRepeating || e.at.isDate); r.isRepeating {
		r.summary.Repeats++
		return true
	}
	if len(r.seen) == mostRemembered {
		clear(r.seen)
	}
	r.seen[hash], r.latest = struct{}{}, e.at
	if isBack && r.summary.JumpsBack.File == "" {
		r.summary.JumpsBack = r.span(e.position, e.position)
	}
	return false
}

// span gives the lines from first to last by their files.
func (r *Reader) span(first, last position) Span {
	s := Span{Start: first.at, End: last.at}
	for _, f := range r.summary.Files {
		if first.line > f.before {
			s.File, s.Lines[0] = f.Name, first.line-f.before
		}
		if last.line > f.before {
			s.EndFile, s.Lines[1] = f.Name, last.line-f.before
		}
	}
	if s.EndFile == s.File {
		s.EndFile = ""
	}
	return s
}

func (r *Reader) hold(h held) {
	h.release = r.release
	r.held = append(r.held, h)
	if len(r.held) > maxHeld {
		r.reportOldest()
	}
}

func (r *Reader) reportOldest() {
	h := r.held[0]
	r.held[0], r.held = held{}, r.held[1:]
	var incidents []*Incident
	if h.turn != nil {
		incidents = r.closeTurn(h.turn)
	} else {
		incidents = r.closeReply(h.reply)
	}
	for _, incident := range incidents {
		incident.Release, incident.Span = *h.release, r.span(incident.first, incident.last)
	}
	for _, incident := range incidents {
		r.found(incident)
	}
}

// Close reports the last incidents. now, if it is not zero, is a time until which the gateway is known to have logged no more.
func (r *Reader) Close(now time.Time) Summary {
	if len(r.summary.Files) == 0 {
		return r.summary
	}
	r.endTurns()
	for len(r.held) > 0 {
		r.reportOldest()
	}
	end := r.summary.End
	if end.isDate && now.After(end.at) {
		end.at = now
	}
	r.summary.Release, r.summary.Findings, r.summary.LacksWarnings = *r.release, r.closeFindings(end), !r.sawWarning
	return r.summary
}

// gatewayStarted ends what does not survive a restart. The queue does.
func (r *Reader) gatewayStarted(*event) {
	r.endTurns()
	r.asked = nil
	for _, p := range r.replies {
		p.restarted = true
	}
	for _, p := range r.queue {
		p.restarted = true
	}
}

// IsLog reports whether text, which failed to parse as a config, looks like an OpenClaw log. It reads only the start.
func IsLog(text string) bool {
	known.once.Do(loadPhrases)
	for line := range strings.Lines(text[:min(len(text), blockBytes)]) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || line == "{" {
			return false // a config, whose comments may quote a log
		}
		rec, p := parseRecord(unwrap(line))
		if p != nil && slices.Contains([]role{step, statement}, p.role) || rec.json != "" || startsLikeLogLine(rec.text) {
			return true
		}
	}
	return false
}

// appendBounded drops the oldest item when the list is full.
func appendBounded[T any](list []T, item T, limit int) []T {
	if len(list) == limit {
		list = list[1:]
	}
	return append(list, item)
}
