package logs

import (
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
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
	// Now is the present, if the log is still being written, and else End.
	Now     Time
	Refusal *Refusal
	// Repeats counts the lines that had been read before, and Skipped those that were too old.
	Repeats, Skipped int
	// JumpsBack is the first line that is older than the one before it, if any is.
	JumpsBack Span
	// Stopped is the line at which the gateway was told to stop, if it has not started since.
	Stopped Span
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
	// held has what reports each turn or reply that later lines may still change.
	held []func()

	seen                 map[uint64]struct{} // the hashes of recent lines
	seed                 maphash.Seed
	latest               Time
	isRepeating, isEarly bool
	sawWarning, sawTurn  bool

	requests []event // failed model requests that no turn has claimed yet
	turns    []*turn
	asked    []event   // chats that are waiting for an answer
	locking  *Incident // the last call that failed on its key or its credit
	pinned   []string  // runs whose fallbacks are switched off
	answered Time      // the last success of a model

	replies []*reply          // those that are not yet tied to an entry of the queue
	queue   map[string]*reply // the others, by the entry's id

	findings              map[Subject]*Finding
	working               map[part]position // where each was last seen at work
	echo                  *event
	lastFailure, lastLane *event
	lastTrouble           position // that of the last failure or echo

	isRefusing bool // the last line was of a config's refusal
}

// NewReader returns a reader that calls found with each incident, oldest first. It leaves out the lines dated before since.
func NewReader(since time.Time, found func(*Incident)) *Reader {
	loadPhrases()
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

	// Parsing is most of the work and needs no state, so a few batches of lines are parsed at once, and then taken in order.
	batches := make(chan func() []parsedLine, 4)
	lines := splitter{before: file.before, emit: func(batch []parsedLine) {
		parsed := sync.OnceValue(func() []parsedLine {
			for i := range batch {
				batch[i].parse(i == 0)
			}
			return batch
		})
		batches <- parsed
		go parsed()
	}}
	var err error
	go func() {
		err = lines.scan(log)
		close(batches)
	}()
	for parsed := range batches {
		for i := range parsed() {
			r.take(&parsed()[i])
		}
	}

	r.file().Lines, r.file().CutAt = lines.count, lines.width*count(lines.isCut)
	r.summary.End, r.summary.Repeats = later(r.summary.End, lines.end), r.summary.Repeats+lines.repeats
	if err != nil && r.file().Understood == 0 {
		r.summary.Files = r.summary.Files[:len(r.summary.Files)-1]
	}
	return err
}

// parsedLine is a line, and what it says by itself.
type parsedLine struct {
	record
	number int
	phrase *phrase
	build  Release
	// event is nil if the line says nothing of use. then is what it does.
	event *event
	then  func(*Reader, *event)
}

// parse reads the line's text. The build is looked for in a line that has a phrase, or else if isSample.
func (l *parsedLine) parse(isSample bool) {
	line := l.text
	if l.record, l.phrase = parseRecord(line); l.phrase != nil || isSample {
		l.build = buildOf(line)
	}
	p := l.phrase
	if p == nil || p.role == harmless {
		return
	}
	e := new(p.says)
	e.position, e.build, l.then = position{line: l.number, at: l.time()}, l.build, p.then
	if p.read != nil && !p.read(&l.record, e) {
		// A failure that is not in the form that its words promise is still one.
		*e, l.then = event{position: e.position}, (*Reader).echoed
		if !strings.Contains(p.words, "failed") || !readUnknown(&l.record, e) {
			return
		}
	} else if differ(p.only, e.channel) {
		l.then = nil
	}
	e.trace, l.event = name(valueOf(l.json, "traceId").Str), e
}

func (r *Reader) take(l *parsedLine) {
	p, e := l.phrase, l.event
	r.learn(l.build)
	if r.isRefusing && (p == nil || p.role == failure || p.role == harmless) && r.readProblems(l.text) || p == nil {
		return
	}
	r.isRefusing, r.sawWarning = false, r.sawWarning || !p.isInfo && p.role != harmless || l.logger != ""
	if e == nil {
		return
	}
	r.file().Understood += count(p.role != failure)
	r.learn(Release{Version: e.version, Eras: e.eras})
	if l.then == nil || r.isLeftOut(&l.record, e) {
		return
	}
	e.facts.Pinned = e.run != "" && slices.Contains(r.pinned, e.run)
	l.then(r, e)
	e.text = ""
	if e.fault.Cause != "" && !e.isEcho {
		r.failed(e)
	}
}

// lineKey is what makes a line the same as another, whatever its prefix.
type lineKey struct {
	at                          int64
	words, after, fields, trace string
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
	hash := maphash.Comparable(r.seed, lineKey{e.at.at.UnixMilli(), rec.words, rec.after, rec.fields, e.trace})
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

// hold puts off the closing of a turn or a reply, and the report of its incidents.
func (r *Reader) hold(closeIt func() []*Incident) {
	release := r.release
	r.held = append(r.held, func() {
		for _, incident := range closeIt() {
			incident.Release, incident.Span = *release, r.span(incident.first, incident.last)
			r.found(incident)
		}
	})
	r.reportHeld(maxHeld)
}

// reportHeld reports the oldest of what is held, until no more than keep are.
func (r *Reader) reportHeld(keep int) {
	for len(r.held) > keep {
		r.held[0]()
		r.held[0], r.held = nil, r.held[1:]
	}
}

// Close reports the last incidents. now, if it is not zero, is a time until which the gateway is known to have logged no more.
func (r *Reader) Close(now time.Time) Summary {
	if len(r.summary.Files) == 0 {
		return r.summary
	}
	r.endTurns()
	r.reportHeld(0)
	if stop := r.working[part{kind: stopping}]; stop.isAfter(r.working[part{kind: theGateway}]) {
		r.summary.Stopped = r.span(stop, stop)
	}
	r.summary.Now = r.summary.End
	if r.summary.End.isDate && now.After(r.summary.End.at) {
		r.summary.Now.at = now.In(r.summary.End.at.Location())
	}
	r.summary.Release, r.summary.Findings, r.summary.LacksWarnings = *r.release, r.closeFindings(r.summary.Now), !r.sawWarning
	return r.summary
}

// gatewayStarted ends what does not survive a restart. The queue does.
func (r *Reader) gatewayStarted(e *event) {
	r.atWork(starting, "", e)
	r.endTurns()
	r.asked = nil
	for _, p := range slices.AppendSeq(slices.Clone(r.replies), maps.Values(r.queue)) {
		p.restarted = true
	}
}

// IsLog reports whether text, which failed to parse as a config, looks like an OpenClaw log. It reads only the start.
func IsLog(text string) bool {
	loadPhrases()
	for line := range strings.Lines(text[:min(len(text), blockBytes)]) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || line == "{" {
			return false // a config, whose comments may quote a log
		}
		rec, p := parseRecord(unwrap(line))
		if p != nil && (p.role.isStep() || p.role == statement) || rec.json != "" || startsWithTime(rec.text) {
			return true
		}
	}
	return false
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// appendBounded drops the oldest item when the list is full.
func appendBounded[T any](list []T, item T, limit int) []T {
	if len(list) == limit {
		list = list[1:]
	}
	return append(list, item)
}
