package journal

import (
	"slices"

	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Ledger tracks what a chat holds, and what else the server may have posted there.
// It lasts across sends, so a replay is judged with what came before.
type Ledger struct {
	// Chat has the messages that are surely there, oldest first.
	Chat   []wire.Step
	doubts []doubt
	sorted []wire.Step // room for [Ledger.Gaps]
}

// doubt is a post whose answer left open whether the server acted.
type doubt struct {
	wire.Step
	send int
}

// Clear forgets everything.
func (l *Ledger) Clear() { l.Chat, l.doubts = l.Chat[:0], l.doubts[:0] }

// Apply carries out a step that has succeeded. An edit or a delete is of the latest preview.
func (l *Ledger) Apply(s wire.Step) {
	if s.Operation.IsSend() {
		l.Chat = append(l.Chat, s)
		return
	}
	at := len(l.Chat) - 1
	for !l.Chat[at].Preview {
		at--
	}
	if s.Operation == wire.Edit {
		l.Chat[at].To = s.To
	} else {
		l.Chat = slices.Delete(l.Chat, at, at+1)
	}
}

// Doubt notes a failed post of one of a reply's sends, which the server may have acted on.
func (l *Ledger) Doubt(s wire.Step, send int) {
	if d := (doubt{s, send}); len(l.doubts) == 0 || l.doubts[len(l.doubts)-1] != d {
		l.doubts = append(l.doubts, d)
	}
}

// MayDuplicate reports whether a post repeats one that is in doubt. A nonce guards one step of one send, and no preview.
func (l *Ledger) MayDuplicate(s wire.Step, send int, hasNonce bool) bool {
	return slices.ContainsFunc(l.doubts, func(d doubt) bool { return d.Repeats(s) && (!hasNonce || s.Preview || d != doubt{s, send}) })
}

// MayHoldMore reports whether a post is in doubt that has something which the chat surely lacks.
func (l *Ledger) MayHoldMore() bool {
	return slices.ContainsFunc(l.doubts, func(d doubt) bool {
		return !slices.ContainsFunc(l.Chat, func(m wire.Step) bool { return m.Repeats(d.Step) && m.To >= d.To })
	})
}

// Gaps is how a chat differs from the reply that it should hold.
type Gaps struct{ Start, Middle, End, Text, File, Doubled bool }

// IsWhole reports whether nothing is missing.
func (g Gaps) IsWhole() bool { return g == Gaps{Doubled: g.Doubled} }

// Gaps compares the chat with a reply of so many words, and perhaps a file.
func (l *Ledger) Gaps(words int, hasFile bool) Gaps {
	l.sorted = append(l.sorted[:0], l.Chat...)
	slices.SortFunc(l.sorted, func(a, b wire.Step) int { return a.From - b.From })
	g, reached := Gaps{Text: true, File: hasFile}, 0
	for _, m := range l.sorted {
		if m.Operation == wire.Media {
			g.Doubled, g.File = g.Doubled || !g.File, false
		}
		if !m.HasText() {
			continue
		}
		g.Start = g.Start || g.Text && m.From > 0
		g.Middle = g.Middle || !g.Text && m.From > reached
		g.Doubled = g.Doubled || m.From < reached
		g.Text, reached = false, max(reached, m.To)
	}
	g.End = !g.Text && reached < words
	return g
}
