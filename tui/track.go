package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/sim"
)

// Each part of a timeline has its own shape, so none depends on colour.
const (
	glyphOK     = '●'
	glyphFailed = '×'
	glyphWait   = '━'
	glyphHeld   = '═'
	glyphQueued = '╍'
	glyphJitter = '░'
	glyphStall  = '~'
	glyphHint   = '▼'
	glyphOutage = '·'
	glyphWindow = '─'
	glyphEvent  = '▒'
)

type legendEntry struct {
	glyph       rune
	short, long string
}

var legend = []legendEntry{
	{glyphFailed, "failed", "failed request"}, {glyphOK, "ok", "success"}, {glyphWait, "wait", "backoff"},
	{glyphHeld, "held", "a wait that no setting governs"}, {glyphQueued, "queued", "in the delivery queue"},
	{glyphJitter, "jitter", "where jitter can end the wait"}, {glyphStall, "stall", "no answer yet"},
	{glyphHint, "hint", "the server's hint ends"}, {glyphOutage, "outage", "outage"},
	{glyphWindow, "retry window", "a model's retry window"}, {glyphEvent, "out of use", "a profile cools down, or the gateway restarts"},
}

func (m *model) glyphInk(glyph rune) paint.Ink {
	switch glyph {
	case glyphOK:
		return m.ink.Good
	case glyphFailed, glyphStall, glyphOutage:
		return m.ink.Bad
	case glyphWait, glyphJitter:
		return m.ink.Accent
	case glyphHeld, glyphQueued, glyphWindow, '├', '┤':
		return m.ink.Caution
	case glyphHint, glyphEvent:
		return m.ink.Hint
	}
	return paint.Ink{}
}

func (m *model) legendItem(glyph rune, text string) string {
	return m.glyphInk(glyph).On(string(glyph)) + "\u00a0" + m.ink.Faint.On(text)
}

// track is one line of the picture, against the axis.
type track struct {
	cells []rune
	scale render.Scale
}

func newTrack(width int, scale render.Scale) track {
	return track{slices.Repeat([]rune{' '}, width), scale}
}

func (t track) column(ms int64) int { return int(math.Round(t.scale.Place(ms))) }

func (t track) shows(ms int64) bool { return ms >= t.scale.Marks[0] && ms <= t.scale.End() }

// fill draws a stretch of time. One that outlasts the axis takes the last cell too.
func (t track) fill(fromMs, toMs int64, glyph rune) {
	end := t.column(toMs)
	if toMs > t.scale.End() && fromMs <= t.scale.End() {
		end = len(t.cells)
	}
	for i := t.column(fromMs); i < end; i++ {
		t.cells[i] = glyph
	}
}

func (t track) put(ms int64, glyph rune) {
	if t.shows(ms) {
		t.cells[t.column(ms)] = glyph
	}
}

// bracket marks the ends of a stretch, and names it if there is room.
func (t track) bracket(fromMs, toMs int64, name string) {
	t.put(fromMs, '├')
	t.put(toMs, '┤')
	if at := t.column(fromMs) + 2; at+len(name) < t.column(toMs) {
		copy(t.cells[at:], []rune(name))
	}
}

// outages draws those that strike a model, or with none, all.
func (t track) outages(outages []sim.Outage, model string) {
	for _, o := range outages {
		if model == "" || slices.Contains(o.Models, model) {
			t.fill(o.StartMs, o.EndMs, glyphOutage)
		}
	}
}

// wait draws the time from a request to the next.
func (t track) wait(r sim.Request) {
	answered, rest := r.AtMs+r.StallMs, glyphHeld
	if r.WaitLayer == sim.LayerQueue {
		rest = glyphQueued
	}
	t.fill(r.AtMs, answered, glyphStall)
	t.fill(answered, answered+r.WaitMs, rest)
	t.fill(answered, answered+min(r.BackoffMs, r.WaitMs), glyphWait)
}

// doubts draws where else the wait could end, and where the server asked it to.
func (t track) doubts(r sim.Request) {
	answered := r.AtMs + r.StallMs
	if r.WaitMinMs < r.WaitMaxMs {
		t.fill(answered+r.WaitMinMs, answered+r.WaitMaxMs, glyphJitter)
		t.put(answered+r.WaitMaxMs, glyphJitter)
	}
	if r.HintMs > 0 {
		t.put(answered+r.HintMs, glyphHint)
	}
}

func (t track) request(r sim.Request) {
	if r.OK {
		t.put(r.AtMs, glyphOK)
	} else {
		t.put(r.AtMs, glyphFailed)
	}
}

func (m *model) paintTrack(t track) string {
	var line strings.Builder
	for start := 0; start < len(t.cells); {
		end := start + 1
		for end < len(t.cells) && t.cells[end] == t.cells[start] {
			end++
		}
		line.WriteString(m.glyphInk(t.cells[start]).On(string(t.cells[start:end])))
		start = end
	}
	return line.String()
}
