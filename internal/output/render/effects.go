package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// SurvivesLegend says how to read a table of faults.
const SurvivesLegend = "\"Survives\" is the longest outage that always ends in delivery; for a turn, an outage of every model."

// NotSimulated says what lies outside the tables of single sends and calls.
const NotSimulated = "A send or a call is only a first step: the queue may send it again, the bot's replies may ignore the retry block, " +
	"and a failed call goes on to recovery and fallback models."

// faultRow is the faults that have the same effect, and the worst of their figures.
type faultRow struct {
	whatif.Effect
	faults []string
}

// mergeFaults starts another row where a list of faults would grow too wide.
func mergeFaults(effects []whatif.Effect) (rows []faultRow) {
	const widest = 24
	for _, e := range effects {
		i := slices.IndexFunc(rows, func(row faultRow) bool {
			return row.IsLike(e) && slices.Equal(row.Settings, e.Settings) && row.NoSettingHelps == e.NoSettingHelps &&
				longSurvival(row.Effect) == longSurvival(e) &&
				len(strings.Join(row.faults, ", ")+", "+e.Fault) <= widest
		})
		if i < 0 {
			rows = append(rows, faultRow{e, []string{e.Fault}})
			continue
		}
		row := &rows[i]
		row.faults, row.SurvivesMs, row.LateMs = append(row.faults, e.Fault), min(row.SurvivesMs, e.SurvivesMs), max(row.LateMs, e.LateMs)
		row.EarliestFallbackMs = min(row.EarliestFallbackMs, e.EarliestFallbackMs)
		row.LatestFallbackMs = max(row.LatestFallbackMs, e.LatestFallbackMs)
	}
	return rows
}

// codes lists names, such as faults, with commas.
func codes(names []string) page.Text {
	texts := make([]page.Text, len(names))
	for i, name := range names {
		texts[i] = page.Code.On(name)
	}
	return page.Join(", ", texts...)
}

// WholeTable writes what each common fault does to a whole reply or turn, and the notes that go with it.
func WholeTable(p page.Page, t *whatif.Table) {
	table := page.NewTable("fault", "survives", "a long one", "late by", "if longer", "what helps")
	if table.Spare = []int{3}; t.Chain != nil {
		table = page.NewTable("fault", "first fallback", "survives", "depends on")
		table.Spare = []int{3}
	}
	var doubled []string
	for _, row := range mergeFaults(t.Faults) {
		e, style := row.Effect, page.Plain
		if e.SurvivesMs == 0 {
			style = page.Bad
		}
		if e.MayDuplicate {
			doubled = append(doubled, row.faults...)
		}
		helps := strings.Join(e.Settings, "; ")
		if e.NoSettingHelps {
			helps = "no setting"
		}
		switch {
		case t.Chain == nil:
			table.Add(codes(row.faults), style.On(survival(e)), page.Caution.On(longSurvival(e)),
				page.Plain.On(lateBy(e)), page.Plain.On(ifLonger(e)), page.Plain.On(helps))
		case len(t.Chain.Models) == 1:
			table.Add(codes(row.faults), nil, style.On(survival(e)), page.Plain.On(helps))
		default:
			table.Add(codes(row.faults), page.Plain.On(firstFallback(e)), style.On(survival(e)), page.Plain.On(helps))
		}
	}
	p.Table(table)
	if doubled != nil {
		p.Line(page.Caution.On("It may arrive twice after "), codes(doubled).And("."))
	}
}

func survival(e whatif.Effect) string {
	text := human.BriefAtMost(e.SurvivesMs)
	switch {
	case e.SurvivesMs == 0:
		text = "0 s"
	case e.AtLeast || e.SurvivesMore:
		text += " or more"
	}
	if e.Sampled {
		text += " (sampled)"
	}
	return text
}

// lateBy returns how late a reply is in the longest outage that it survives.
func lateBy(e whatif.Effect) string {
	switch {
	case e.LateMs == 0:
		return ""
	case e.AtLeast && e.LateMs == e.SurvivesMs:
		return "the outage"
	case e.AtLeast:
		return "that + " + human.BriefAtLeast(e.LateMs-e.SurvivesMs)
	}
	return human.BriefAtLeast(e.LateMs)
}

// longSurvival is "" unless a long reply fares otherwise than a short one.
func longSurvival(e whatif.Effect) string {
	if !e.LongDiffers() {
		return ""
	}
	return survival(*e.Long)
}

var longLegend = "A long reply has " + shapeWords(whatif.LongReply) +
	". An outage can begin in the middle of it, and leave the reader a part."

const bothSidesOfStreaming = "Streaming off saves some replies, " + effective.StreamingOffCost + "."

func advisesStreamingOff(helps []string) bool {
	return slices.ContainsFunc(helps, func(name string) bool { return strings.HasPrefix(name, settings.Streaming.Called) })
}

// ReplyNotes returns the sentences that go below a reply's table.
func ReplyNotes(t *whatif.Table) (notes []string) {
	if shape := t.Case.Scenario().Shape; !shape.IsShort() {
		notes = append(notes, "The reply has "+shapeWords(shape)+", and an outage can begin anywhere in it.")
	}
	if slices.ContainsFunc(t.Faults, whatif.Effect.LongDiffers) {
		notes = append(notes, longLegend)
	}
	if slices.ContainsFunc(t.Faults, func(e whatif.Effect) bool { return advisesStreamingOff(e.Settings) }) {
		notes = append(notes, bothSidesOfStreaming)
	}
	if remark := t.Case.Channel().Evidence(); remark != "" {
		notes = append(notes, remark)
	}
	return notes
}

func ifLonger(e whatif.Effect) string {
	if e.CutShort && e.Beyond == sim.Failed {
		return "is cut short"
	}
	return map[sim.Outcome]string{sim.Failed: "is lost", sim.Parked: "needs restart"}[e.Beyond]
}

func firstFallback(e whatif.Effect) string {
	when := "after " + human.BriefRange(e.EarliestFallbackMs, e.LatestFallbackMs)
	if e.LatestFallbackMs == 0 {
		when = "at once"
	}
	switch {
	case !e.CanFallBack:
		return "never"
	case !e.AlwaysFallsBack:
		return when + ", or never"
	}
	return when
}

// SinglesTables writes what each common fault does to a sender's single sends or calls, with a table for each operation.
func SinglesTables(p page.Page, s whatif.Sender) {
	// Where no setting exists at all, that is said once elsewhere.
	isTunable, isChat := s.Case.IsTunable(), s.Case.Channel().IsChat()
	for _, operation := range whatif.Operations(s.Case.Channel()) {
		table := page.NewTable("fault", "one "+operation)
		for _, row := range mergeFaults(ofOperation(s.Faults, operation)) {
			text, style := Behaviour(row.Effect), page.Plain
			if row.NoSettingHelps && (isTunable || !isChat && !row.Retried) {
				text += ": no setting helps"
			}
			if !row.Retried {
				style = page.Bad
			} else if row.MayDuplicate || row.EarlyRetry {
				style = page.Caution
			}
			table.Add(codes(row.faults), style.On(text))
		}
		if table.Len() > 0 {
			p.Table(table)
			p.Gap()
		}
	}
}

func ofOperation(effects []whatif.Effect, operation string) []whatif.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e whatif.Effect) bool { return e.Operation != operation })
}

// deliveryVerdict sums up the effects on a reply, a send or a call: its worst, and how it fares with the network down.
func deliveryVerdict(noun string, effects []whatif.Effect) (string, page.Style) {
	var fatal []string
	for _, e := range effects {
		if e.SurvivesMs == 0 {
			fatal = append(fatal, e.Fault)
		}
	}
	worst := slices.MinFunc(effects, func(a, b whatif.Effect) int { return cmp.Compare(a.SurvivesMs, b.SurvivesMs) })
	text, style := "a "+noun+" survives "+survival(worst)+" of "+worst.Fault+", at worst.", page.Plain
	if fatal != nil {
		text, style = "a "+noun+" can be lost to even a brief "+human.Either(fatal)+".", page.Caution
	}
	if down, found := effectOf(effects, fault.Named(fault.Refused)); found && down.SurvivesMs > worst.SurvivesMs {
		long := phrase{down.LongDiffers(), "a long one " + longSurvival(down)}
		text += " With the network down it survives " + joinPhrases(survival(down), long) + "."
	} else if worst.LongDiffers() {
		text += " A long one survives " + longSurvival(worst) + "."
	}
	return text, style
}

// turnVerdict says what an overload at the primary's provider does to a turn.
func turnVerdict(t *whatif.Table) (string, page.Style) {
	e, _ := effectOf(t.Faults, fault.Overload)
	provider := t.Chain.Models[0].Provider
	failure := "a turn fails after " + survival(e) + " of overload"
	if e.SurvivesMs == 0 {
		failure = "a turn fails in any overload"
	}
	switch runtime := t.Case.Runtime(); {
	case runtime.IsCertain():
		return "its model runs in " + runtime.Name + ", which retries by itself, so the times below may be far out.", page.Caution
	case len(t.Chain.Models) == 1:
		return "there is no fallback, so " + failure + " at " + provider + ".", page.Caution
	case !slices.ContainsFunc(t.Chain.Models, func(m effective.Model) bool { return m.Provider != provider }):
		return "every model is at " + provider + ", so " + failure + " there.", page.Caution
	}
	return "in an overload at " + provider + ", a fallback is asked " + firstFallback(e) + ".", page.Plain
}

func effectOf(effects []whatif.Effect, f fault.Step) (e whatif.Effect, found bool) {
	if i := slices.IndexFunc(effects, func(e whatif.Effect) bool { return e.Fault == f.String() }); i >= 0 {
		return effects[i], true
	}
	return e, false
}
