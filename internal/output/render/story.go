package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// StoryTable has a row for each set of faults that do the same to a whole reply or run.
func StoryTable(s *whatif.Table, quote func(string) string, ink paint.Palette) Table {
	table := Table{{"fault", "a reply survives", "and arrives", "else it", "longer with"}}
	if s.Operation == channel.Run {
		table = Table{{"fault", "first fallback", "a turn survives", "changed by"}}
	}
	for _, row := range mergeFaults(s.Faults, quote) {
		e, colour := row.Effect, paint.Ink{}
		if e.SurvivesMs == 0 {
			colour = ink.Bad
		}
		if s.Operation == channel.Run {
			table.Add(row.names, firstFallback(e, len(s.Chain.Models) > 1), colour.On(survival(e)), cmp.Or(strings.Join(e.Settings, ", "), "only the chain"))
			continue
		}
		helps := strings.Join(e.Settings, "; ")
		if !e.AtLeast {
			helps = cmp.Or(helps, "no setting")
		}
		table.Add(row.names, colour.On(survival(e)), arrival(e), beyond(e), helps)
	}
	return table.withoutEmptyColumns()
}

type faultRow struct {
	whatif.Effect
	names string
	width int
}

// mergeFaults starts another row where a list of names would grow too wide.
func mergeFaults(faults []whatif.Effect, quote func(string) string) []faultRow {
	const widest = 26
	var rows []faultRow
	for _, e := range faults {
		width := len(", ") + len(e.Fault)
		i := slices.IndexFunc(rows, func(row faultRow) bool {
			return row.IsLike(e) && slices.Equal(row.Settings, e.Settings) && row.width+width <= widest
		})
		if i < 0 {
			rows = append(rows, faultRow{e, quote(e.Fault), len(e.Fault)})
			continue
		}
		row := &rows[i]
		row.names, row.width = row.names+", "+quote(e.Fault), row.width+width
		row.SurvivesMs, row.LateMs = min(row.SurvivesMs, e.SurvivesMs), max(row.LateMs, e.LateMs)
		row.EarliestFallbackMs, row.LatestFallbackMs = min(row.EarliestFallbackMs, e.EarliestFallbackMs), max(row.LatestFallbackMs, e.LatestFallbackMs)
	}
	return rows
}

func survival(e whatif.Effect) string {
	text := human.BriefAtMost(e.SurvivesMs)
	switch {
	case e.SurvivesMs == 0:
		text = "no outage"
	case e.AtLeast:
		text += " or more"
	}
	if e.Sampled {
		text += " (sampled)"
	}
	return text
}

func arrival(e whatif.Effect) string {
	text := human.BriefAtLeast(e.LateMs) + " late"
	switch {
	case e.LateMs == 0:
		return ""
	case e.AtLeast && e.LateMs == e.SurvivesMs:
		text = "as it ends"
	case e.AtLeast:
		text = human.BriefAtLeast(e.LateMs-e.SurvivesMs) + " after its end"
	}
	return joinPhrases(text, phrase{e.MayDuplicate, "maybe twice"})
}

func beyond(e whatif.Effect) string {
	switch e.Beyond {
	case sim.Failed:
		return "is lost"
	case sim.Parked:
		return "waits for a restart"
	default:
		return ""
	}
}

func firstFallback(e whatif.Effect, hasFallback bool) string {
	when := "after " + human.BriefRange(e.EarliestFallbackMs, e.LatestFallbackMs)
	if e.LatestFallbackMs == 0 {
		when = "at once"
	}
	switch {
	case !hasFallback:
		return ""
	case !e.CanFallBack:
		return "never"
	case !e.AlwaysFallsBack:
		return when + ", or never"
	}
	return when
}

func originText(o effective.Origin, quote func(string) string) string {
	if o.File == "" {
		return o.String()
	}
	return quote(o.String())
}

// ChainTable lists a run's models, keys and settings, and where each came from.
func ChainTable(ch *effective.Chain, quote func(string) string) Table {
	table := Table{{"setting", "value", "from"}}
	for i, m := range ch.Models {
		role, name := "fallback", quote(m.Name)
		if i == 0 {
			role = "primary"
		}
		if m.Provider != string(m.API) {
			name += ", simulated as " + string(m.API)
		}
		table.Add(role, name, originText(m.Origin, quote))
	}
	if !ch.HasFallbacks {
		table.Add("fallback", "none", "")
	}
	var listed []string
	for _, m := range ch.Models {
		if slices.Contains(listed, m.Provider) {
			continue
		}
		listed = append(listed, m.Provider)
		for _, p := range m.Profiles {
			table.Add("auth profile", quote(p.ID), originText(p.Origin, quote))
		}
		if m.Timeout != nil {
			table.Add(quote(m.Timeout.Key), human.Number(m.Timeout.Value)+" for "+quote(m.Provider), originText(m.Timeout.Origin, quote))
		}
	}
	for _, knob := range ch.Settings {
		table.Add(quote(knob.Key.Name()), knobValue(knob.Value), originText(knob.Origin, quote))
	}
	return table
}

func knobValue(value *float64) string {
	if value == nil {
		return "not set"
	}
	return human.Number(*value)
}

// StoryNotes are the sentences that go below a [StoryTable].
func StoryNotes(s *whatif.Table, quote func(string) string) []string {
	var notes []string
	if d := s.Delivery; d != nil {
		notes = append(notes, fmt.Sprintf("Streaming is %s (%s).", d.Streaming, originText(d.StreamingFrom, quote)))
		if d.Webhook != nil {
			notes[0] += fmt.Sprintf(" Updates come by webhook (%s).", originText(*d.Webhook, quote))
		}
	}
	if s.WindowMs > 0 {
		spared := ""
		if s.WindowSparesRateLimits {
			spared = ", unless it is rate-limited"
		}
		notes = append(notes, fmt.Sprintf("However high maxRetries is, a model is retried for at most %s%s.", human.Spoken(s.WindowMs), spared))
	}
	if s.LongestHintMs > 0 {
		notes = append(notes, fmt.Sprintf("With a fallback, a rate-limit hint over %s (maxRetryDelayMs) is not waited out. "+
			"If the fallbacks are limited too, a turn fails that without them would have waited and succeeded.", human.Spoken(s.LongestHintMs)))
	}
	return notes
}
