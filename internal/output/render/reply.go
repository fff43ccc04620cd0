package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// shapeWords describes a reply that is not short, to follow "has".
func shapeWords(s sim.Shape) string {
	return joinPhrases(human.Count(max(1, s.Chunks), "chunk"), phrase{s.StreamsMs > 0, "written in " + human.Spoken(s.StreamsMs)},
		phrase{s.Media, "with a file"}, phrase{s.Group, "to a group"})
}

// losses words the ways in which a reply can fail, given the word for losing all of it.
func losses(b sim.Bounds, lost string) string {
	switch {
	case b.CanLosePart && b.CanLoseAll && !b.CanPark:
		return "cut short or " + lost
	case b.CanLosePart:
		return "cut short"
	}
	return lost
}

// replyEnding says what the reader is left with, what it took, and why any of it is lost.
func replyEnding(t *sim.Timeline) string {
	effort := "after " + human.Count(t.RequestCount, "request")
	if t.Sends > 1 {
		effort += " in " + human.Count(t.Sends, "send")
	}
	if t.Outcome != sim.Delivered && t.ElapsedMs > 0 {
		effort += " and " + human.Spoken(t.ElapsedMs)
	}
	switch t.Outcome {
	case sim.Delivered:
		return joinPhrases(arrival(t)+", "+effort,
			phrase{t.Doubled, "with some of it there twice"}, phrase{t.MayDuplicate && !t.Doubled, "and may arrive twice"})
	case sim.Parked:
		return joinPhrases("waits for a restart, "+effort,
			phrase{t.Seen == sim.SeenPartial, "and until then " + remains(t)}, phrase{t.MayDuplicate, "and may then arrive twice"})
	case sim.Failed:
	}
	if t.Seen == sim.SeenPartial {
		return joinPhrases(remains(t)+", "+effort+": "+lossCauses[t.Loss], phrase{t.MayHaveArrived, "though more may have arrived"})
	}
	text := "lost for good " + effort + ": " + lossCauses[t.Loss]
	switch {
	case t.MayDuplicate:
		text += "; it may have arrived all the same, even twice"
	case t.MayHaveArrived:
		text += "; it may have arrived all the same"
	}
	return text
}

var lossCauses = map[sim.Loss]string{
	sim.LostUnproven:  "the queue does not replay a send that ends this way",
	sim.LostBudget:    "the queue has used up its sends",
	sim.LostInPreview: "it went out as a preview, which is never queued",
	sim.LostUnqueued:  "that send is not queued",
	sim.LostPartSent:  "once a part has arrived, the queue replays nothing",
	sim.LostUnnoticed: "OpenClaw takes it for sent",
}

// arrival says when a reply is whole, counted from the model's first word.
func arrival(t *sim.Timeline) string {
	switch {
	case t.Shape.IsShort():
		return "arrives " + lateness(t.WholeMs, t.WholeMs)
	case t.Freeze != nil:
		return "arrives whole at " + human.Spoken(t.WholeMs) + ", frozen for " + human.Spoken(t.Freeze.EndMs-t.Freeze.StartMs) +
			" from " + human.Spoken(t.Freeze.StartMs)
	}
	return "arrives whole at " + human.Spoken(t.WholeMs)
}

func lateness(earliestMs, latestMs int64) string {
	if latestMs == 0 {
		return "on time"
	}
	return human.SpokenRange(earliestMs, latestMs) + " late"
}

// remains says what the reader of a partial reply has.
func remains(t *sim.Timeline) string {
	lacks := strings.Replace(human.List(t.Missing.Names()), "media", "file", 1)
	text := "arrives with its " + lacks + " missing"
	if len(t.Chat) == 1 && t.Chat[0].Preview && t.Missing.End {
		text = fmt.Sprintf("leaves a stale preview with %d%% of the text", t.Chat[0].To)
	}
	return joinPhrases(text, phrase{t.Doubled, "and some of it twice"})
}

// partName names what a request carries of a reply, or is "" for a short text that goes out whole.
func partName(t *sim.Timeline, r sim.Request) string {
	switch {
	case r.Part == nil || t.Shape.IsShort() && r.Operation != sim.Delete:
		return ""
	case r.Operation == sim.Edit || r.Operation == sim.Delete:
		return r.Operation
	case r.Part.Media:
		return "file"
	case r.Part.Preview && r.Part.From > 0:
		return "next page"
	case r.Part.Preview:
		return "preview"
	case r.Steps > t.Shape.Chunks && t.Shape.Media: // the file is a step of its own
		return fmt.Sprintf("chunk %d/%d", r.Step-1, r.Steps-1)
	case r.Steps > 1:
		return fmt.Sprintf("chunk %d/%d", r.Step, r.Steps)
	}
	return "text"
}

// leastFolded is the fewest edits that share a row.
const leastFolded = 3

// foldedEdits counts the edits from request i on that share its row: those that succeed, each as soon as the last.
func foldedEdits(requests []sim.Request, i int) int {
	const briefMs = 2000
	n := slices.IndexFunc(requests[i:], func(r sim.Request) bool { return !r.OK || r.Operation != sim.Edit || r.WaitMs > briefMs })
	if n < 0 {
		n = len(requests) - i - 1 // the last request keeps its row
	}
	if n < leastFolded {
		return 1
	}
	return n
}

// Line is what a request's row shows. For a run of edits, its request stands for them all.
type Line struct {
	sim.Request
	// Number counts from 1, as in "2–19", and Step names a flow's step or a part of a reply.
	Number, Step string
	HasWait      bool
}

// LineOf returns the line of a request's row.
func LineOf(t *sim.Timeline, row Row) Line {
	r, last := t.Requests[row.Request], row.Request+row.Count-1
	l := Line{Request: r, Number: strconv.Itoa(row.Request + 1), Step: partName(t, r), HasWait: HasWait(t, row.Request)}
	if channel.IsFlow(t.Operation) {
		l.Step = strconv.Itoa(r.Step) + " " + r.Operation
	}
	if row.Count > 1 {
		l.Number, l.Step = l.Number+"–"+strconv.Itoa(last+1), human.Count(row.Count, "edit")
		l.WaitMs, l.WaitLayer = t.Requests[last+1].AtMs-r.AtMs, sim.LayerPreview
		l.WaitMinMs, l.WaitMaxMs, l.Reason = l.WaitMs, l.WaitMs, fmt.Sprintf("the preview grows to %d%%", t.Requests[last].Part.To)
	}
	return l
}

// ChatLine lists what the chat holds at the end, oldest first. It is "" where the verdict says it all.
func ChatLine(t *sim.Timeline) string {
	const mostListed = 6
	if len(t.Chat) == 0 || len(t.Chat) == 1 && t.Seen == sim.SeenWhole {
		return ""
	}
	var messages []string
	for _, m := range t.Chat {
		messages = append(messages, "["+messageName(m)+"]")
	}
	if len(messages) > mostListed {
		messages = slices.Replace(messages, mostListed-2, len(messages)-1, fmt.Sprintf("%d more", len(messages)-mostListed+1))
	}
	return "The chat holds: " + strings.Join(messages, " ")
}

// messageName names a message in a chat by its share of the text, as in "preview 0–40%".
func messageName(m sim.Message) string {
	share := fmt.Sprintf("%d–%d%%", m.From, m.To)
	switch {
	case m.Media && m.To == 0:
		return "file"
	case m.Media:
		return "file, text " + share
	case m.Preview:
		return "preview " + share
	}
	return "text " + share
}
