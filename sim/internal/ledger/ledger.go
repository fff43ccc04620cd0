// Package ledger keeps account of what a chat holds, as a run goes on.
package ledger

import (
	"encoding/json"
	"slices"

	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Ledger tracks what a chat holds, and what else the server may have posted there.
// It lasts across sends, so a replay is judged with what came before.
type Ledger struct {
	// Chat has the messages that are surely there, oldest first.
	Chat   []wire.Step
	doubts []doubt
	sorted []wire.Step // room for [Ledger.Compare]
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

// Missing says what a chat lacks of a reply. Text is all of its words.
type Missing struct{ Start, Middle, End, Text, Media bool }

// Names lists the parts that are missing.
func (m Missing) Names() (names []string) {
	for i, isMissing := range []bool{m.Start, m.Middle, m.End, m.Text, m.Media} {
		if isMissing {
			names = append(names, []string{"start", "middle", "end", "text", "media"}[i])
		}
	}
	return names
}

// MarshalJSON writes the names.
func (m Missing) MarshalJSON() ([]byte, error) { return json.Marshal(m.Names()) }

// Compare says what the chat lacks of a reply of so many words, and perhaps a file, and whether it holds any of that twice.
func (l *Ledger) Compare(words int, hasFile bool) (lacks Missing, doubled bool) {
	l.sorted = append(l.sorted[:0], l.Chat...)
	slices.SortFunc(l.sorted, func(a, b wire.Step) int { return a.From - b.From })
	lacks, reached := Missing{Text: true, Media: hasFile}, 0
	for _, m := range l.sorted {
		if m.Operation == wire.Media {
			doubled, lacks.Media = doubled || !lacks.Media, false
		}
		if !m.HasText() {
			continue
		}
		lacks.Start = lacks.Start || lacks.Text && m.From > 0
		lacks.Middle = lacks.Middle || !lacks.Text && m.From > reached
		doubled = doubled || m.From < reached
		lacks.Text, reached = false, max(reached, m.To)
	}
	lacks.End = !lacks.Text && reached < words
	return lacks, doubled
}
