package logs

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

// Finding is one cause at one provider or chat channel, over the whole log.
type Finding struct {
	Subject
	Span
	// Count is of turns, replies or bursts of lines. In Overcome of them a retry or a fallback got through.
	Count    int `json:"count"`
	Overcome int `json:"overcome"`
	// Ongoing says that the log does not show its end.
	Ongoing bool `json:"ongoing"`

	// The rest is of the latest time. Answer is the status or the code, and Words mark the last line, if the log has them.
	Model, Answer, Words string  `json:"-"`
	Outcome              Outcome `json:"-"`
	Facts                `json:"-"`

	first, last position
	chat        string
	// bursts counts the lines outside incidents, less those that follow another closely.
	bursts    int
	lastBurst position
}

// Subject is what tells findings apart.
type Subject struct {
	Class
	// Channel is a provider, or a chat channel if IsChat. It is empty if the cause has none, or the log names none.
	Channel channel.ID `json:"channel,omitempty"`
	IsChat  bool       `json:"-"`
	// Subsystem and Shape are those of an unknown line. Shape has only words that OpenClaw's own statements use.
	Subsystem string `json:"subsystem,omitempty"`
	Shape     string `json:"shape,omitempty"`
}

// OtherShapes is the shape of the unknown lines that came after the first mostFindings kinds.
const OtherShapes = "other lines"

const (
	mostFindings = 100
	// A failure's lines come within nearTime of each other or, if they have no times, within nearLines.
	nearTime, nearLines = 15 * time.Second, 10
	// A cause that would be logged again if it went on is over after this long.
	quietTime = 15 * time.Minute
)

// part is something that a line can show at work: a provider, a chat, a channel's sends. The name is empty for any.
type part struct{ kind, name string }

// The kinds of part, as the headings of phrases.txt spell them.
const (
	aProvider, aModel, aChat, aChannel = "provider", "model", "chat", "channel"
	sending, receiving                 = "send", "inbound"
	theGateway, theConfig              = "gateway", "config"
	starting, stopping                 = "start", "stop"
)

// position is where a line is, and what to know it by. Its number runs on from file to file.
type position struct {
	line int
	at   Time
	// words are those of phrases.txt that gave the line its cause, or the name of its error. They may be missing.
	words string
}

func (p position) isAfter(other position) bool {
	if gap, _ := p.at.Since(other.at); p.at.isDate && gap != 0 {
		return gap > 0
	}
	return p.line > other.line
}

func (p position) isNear(other position) bool {
	gap, known := p.at.Since(other.at)
	return other.line > 0 && (known && gap.Abs() <= nearTime || !known && p.line-other.line <= nearLines)
}

// finding returns the finding of a subject, widened to include the lines from first to last.
func (r *Reader) finding(s Subject, first, last position) *Finding {
	if s.Channel == Unnamed || s.Cause == InternalError {
		s.Channel = ""
	}
	key := s
	if s.isKnown() {
		key.Variant = "" // each cause is told once, with the repair of its latest variant
	}
	if r.findings[key] == nil && len(r.findings) >= mostFindings {
		key = Subject{Class: Class{Cause: s.Cause}, IsChat: s.IsChat && s.isKnown()}
		if !s.isKnown() {
			key.Shape = OtherShapes
		}
		s = key
	}
	f := r.findings[key]
	if f == nil {
		f = &Finding{Subject: s, first: first, last: last}
		r.findings[key] = f
	}
	if f.first.isAfter(first) {
		f.first = first
	}
	if last.isAfter(f.last) {
		if !last.isNear(f.last) {
			f.Variant, f.Facts = "", Facts{}
		}
		f.last, f.Variant = last, cmp.Or(s.Variant, f.Variant)
	}
	return f
}

// countIncident adds an incident that has been closed. isRepeat says that its turn has been counted under that cause.
func (r *Reader) countIncident(i *Incident, chat string, isRepeat bool) {
	last := cmp.Or(i.lastFailure, i.first)
	f := r.finding(Subject{Class: i.Class, Channel: i.Channel, IsChat: i.Turn == nil}, i.first, last)
	if !isRepeat {
		f.Count++
		if i.Outcome == Delivered || i.Turn != nil && i.Turn.Outcome == Delivered {
			f.Overcome++
		}
	}
	if f.last == last || last.isNear(f.last) {
		f.Model, f.chat, f.Answer = i.Model, chat, ""
		if answer := i.LastFault(); !answer.Guessed || answer.Status != 0 {
			f.Answer = answer.Name()
		}
		f.add(i.Facts)
		f.Outcome = i.Outcome
	}
}

// countLine adds a line that is part of no incident.
func (r *Reader) countLine(e *event) {
	f := r.finding(Subject{e.fault.Class, e.channel, e.isChat, e.subsystem, e.shape}, e.position, e.position)
	isStillStuck := f.Cause == Stuck && match(e.chat, f.chat) && e.at.follows(f.lastBurst.at, quietTime)
	if e.shape != "" || !e.isNear(f.lastBurst) && !isStillStuck {
		f.bursts, f.lastBurst = f.bursts+1, e.position
	}
	f.chat = cmp.Or(e.chat, f.chat)
	if !e.fault.Guessed {
		f.Answer = cmp.Or(e.fault.Name(), f.Answer)
	}
	f.add(e.facts)
}

// echoed holds back a line that may only repeat a failure, until the lines near it show whether it does.
func (r *Reader) echoed(e *event) {
	e.isEcho = true
	switch held := r.echo; {
	case e.isNear(r.lastFailure.position) && !differ(e.chat, r.lastFailure.chat) && !r.isAskedSinceFailure(e.chat):
	case held == nil || !e.isNear(held.position) || differ(e.chat, held.chat):
		r.countEcho()
		r.echo = e
	case !held.fault.isKnown() && (e.fault.isKnown() || e.shape == ""):
		e.chat, r.echo = cmp.Or(e.chat, held.chat), e
	default:
		held.chat, held.channel = cmp.Or(held.chat, e.chat), cmp.Or(held.channel, e.channel)
	}
	r.lastTrouble = e.position
}

// isAskedSinceFailure reports whether a chat still waits on a message that came after the last failure.
func (r *Reader) isAskedSinceFailure(chat string) bool {
	return slices.ContainsFunc(r.asked, func(ask event) bool { return ask.chat == chat && ask.line > r.lastFailure.line })
}

func (r *Reader) countEcho() {
	if r.echo != nil {
		r.countLine(r.echo)
	}
	r.echo = nil
}

// failed notes a line that shows a failure by itself, which makes the echoes near it needless.
func (r *Reader) failed(e *event) {
	if r.echo != nil && e.isNear(r.echo.position) && !differ(e.chat, r.echo.chat) {
		r.echo = nil
	}
	r.lastFailure, r.lastTrouble = e, e.position
}

func (r *Reader) atWork(kind, name string, e *event) {
	const most = 4096
	if len(r.working) >= most {
		maps.DeleteFunc(r.working, func(p part, at position) bool { return p.kind == aChat || e.line-at.line >= most/2 })
	}
	for _, p := range [...]part{{kind, name}, {kind, ""}} {
		if e.isAfter(r.working[p]) {
			r.working[p] = e.position
		}
	}
}

// isOngoing reports whether a log that goes on until end shows no end to a cause.
func (r *Reader) isOngoing(f *Finding, end Time) bool {
	seen := func(kind, name string) bool { return r.working[part{kind, name}].isAfter(f.last) }
	name := string(f.Channel)
	// A channel that has only just been started again may be about to fail again.
	up, _ := end.Since(r.working[part{aChannel, name}].at)
	restarted := seen(aChannel, name) && up >= time.Minute
	quiet, _ := end.Since(f.last.at)
	answered := seen(aProvider, name) && !f.IsChat || f.chat != "" && seen(aChat, f.chat)
	asleep, _ := f.Wakes.Since(end)
	cooling, _ := f.Until.Since(end)
	if asleep > 0 && !seen(theGateway, "") && !seen(stopping, "") || cooling > 0 && !answered {
		return true
	}
	switch f.Cause {
	case ConfigRefused, StartBlocked:
		if f.Variant == reloadVariant {
			return !seen(theGateway, "") && !seen(theConfig, "")
		}
		return !seen(theGateway, "") && !seen(receiving, "")
	case CrashLoop, TokenRevoked:
		return !restarted && !seen(receiving, name)
	case ChannelDown, PollingStall:
		return !restarted && !seen(receiving, name) && (f.Variant != "" || quiet < quietTime)
	case SecondPoller:
		return quiet < quietTime // each poller gets some of the messages
	case NoKey, LoginExpired, KeyRefused, Billing, UsageLimit:
		return !answered
	case UnknownModel:
		return !seen(aModel, name+"/"+f.Model) && (f.chat == "" || !seen(aChat, f.chat))
	default:
		return quiet < quietTime && !answered && (!f.IsChat || !seen(sending, name))
	}
}

// closeFindings returns the findings in the order of their first lines.
func (r *Reader) closeFindings(end Time) []Finding {
	r.countEcho()
	all := slices.SortedFunc(maps.Values(r.findings), func(a, b *Finding) int {
		return cmp.Or(a.first.line-b.first.line, cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Channel, b.Channel))
	})
	findings := []Finding{}
	for _, f := range all {
		// Lines that name no provider or channel are taken to be of the one that has the same cause.
		isNamed := func(other *Finding) bool {
			return other.Cause == f.Cause && other.IsChat == f.IsChat && other.Channel != ""
		}
		if at := slices.IndexFunc(all, isNamed); at >= 0 && f.Channel == "" && f.isKnown() {
			named := r.finding(all[at].Subject, f.first, f.last)
			named.Count, named.Overcome, named.bursts = named.Count+f.Count, named.Overcome+f.Overcome, named.bursts+f.bursts
			f.Count, f.bursts = 0, 0
		}
	}
	for _, f := range all {
		if f.Count = max(f.Count, f.bursts); f.Count > 0 {
			f.Span, f.Words, f.Ongoing = r.span(f.first, f.last), f.last.words, r.isOngoing(f, end)
			findings = append(findings, *f)
		}
	}
	return findings
}
