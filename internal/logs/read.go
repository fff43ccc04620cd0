package logs

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 1 << 20
	// An incident is held back while later lines may still change it, but no more than this many are.
	maxHeld = 1000
)

// Summary is what a log shows besides its incidents.
type Summary struct {
	// Lines counts all lines, and Understood those that have a known shape.
	Lines, Understood int
	// Background counts failed model requests that no turn was waiting for.
	Background int
	// Release is the one that wrote the end of the log.
	Release Release
	Refusal *Refusal
}

// Read streams a log in any mix of forms, and calls found with each incident, oldest first.
// If it stops at a bad line, what came before is still reported.
func Read(log io.Reader, found func(*Incident)) (Summary, error) {
	r := &reader{found: found, release: &Release{}, queue: map[string]*reply{}}
	lines := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(log, 256<<10), unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLineBytes+len("\r\n"))
	blank := true
	for lines.Scan() {
		line := lines.Text()
		if strings.IndexByte(line, 0) >= 0 {
			const advice = "unpack a compressed log first, as in `zcat FILE | retrylint explain -`"
			return r.finish(), fmt.Errorf("line %d is binary, not text; %s", r.Lines+1, advice)
		}
		r.Lines++
		blank = blank && strings.TrimSpace(line) == ""
		r.readLine(line)
	}
	err := lines.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		err = fmt.Errorf("line %d is longer than the limit of 1 MiB; `cut -b -100000 FILE | retrylint explain -` reads past it", r.Lines+1)
	case err == nil && blank:
		err = errors.New("it is empty")
	}
	return r.finish(), err
}

// reader is the state between lines. Every list in it has a limit.
type reader struct {
	Summary
	found func(*Incident)
	// release is shared by the incidents of one gateway, so that a later clue helps the earlier ones.
	release *Release
	held    []held

	requests []event // failed model requests that no turn has claimed yet
	turns    []*turn
	asked    []event // chats that are waiting for an answer
	answered Time    // the last success of a model

	replies []*reply          // those that are not yet tied to an entry of the queue
	queue   map[string]*reply // the others, by the entry's id

	refusalLine int // the last line of a config's refusal, while more may follow
}

// held is a turn or a reply that has not been reported yet.
type held struct {
	turn    *turn
	reply   *reply
	release *Release
}

func (r *reader) readLine(line string) {
	rec, s := parseRecord(line)
	var build Release
	if s != nil || r.release.Version == "" {
		build = buildOf(line)
		r.learn(build)
	}
	if s == nil {
		r.readProblems(rec.text)
		return
	}
	e := &event{line: r.Lines, eras: s.eras, build: build}
	if s.read != nil && !s.read(&rec, e) {
		return
	}
	e.at, e.trace = rec.time(), rec.trace()
	r.Understood++
	r.learn(Release{Version: e.version, Eras: e.eras})
	if s.then != nil {
		s.then(r, e)
	}
}

func (r *reader) hold(s held) {
	s.release = r.release
	r.held = append(r.held, s)
	if len(r.held) > maxHeld {
		r.reportOldest()
	}
}

func (r *reader) reportOldest() {
	s := r.held[0]
	r.held[0], r.held = held{}, r.held[1:]
	var incidents []*Incident
	if s.turn != nil {
		incidents = r.closeTurn(s.turn)
	} else {
		incidents = r.closeReply(s.reply)
	}
	for _, incident := range incidents {
		incident.Release = *s.release
		r.found(incident)
	}
}

func (r *reader) finish() Summary {
	r.endTurns()
	for len(r.held) > 0 {
		r.reportOldest()
	}
	r.Release = *r.release
	return r.Summary
}

// gatewayStarted ends what does not survive a restart. The queue does.
func (r *reader) gatewayStarted(*event) {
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
	const looked = 64 << 10
	for line := range strings.Lines(text[:min(len(text), looked)]) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || line == "{" {
			return false // a config, whose comments may quote a log
		}
		rec, s := parseRecord(line)
		if s != nil || rec.json != "" || startsLikeLogLine(rec.text) {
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
