package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry/stainless"
)

// SurveyView writes the parts of a survey. In Markdown its places have no line numbers, so that a kept page does not go stale.
type SurveyView struct {
	page.Page
	*whatif.Survey
	// said holds the notes that have been written, as many channels and agents share them.
	said map[string]bool
	// tables holds the tables that have been written, and whose each is.
	tables map[string]string
}

// NewSurveyView returns a view that writes s on p.
func NewSurveyView(p page.Page, s *whatif.Survey) SurveyView {
	return SurveyView{p, s, map[string]bool{s.OpenClaw.String(): true}, map[string]string{}}
}

// Survey writes a verdict on each channel and agent, and then what the common faults do to it and the settings in force.
func Survey(p page.Page, s *whatif.Survey) {
	v := NewSurveyView(p, s)
	for _, verdict := range v.Verdicts() {
		p.Line(verdict)
	}
	p.Say(page.Faint, s.OpenClaw.String()+"; "+configName(s.Config))
	p.Items(s.Warnings...)
	for _, sender := range s.Channels {
		v.Sender(sender)
	}
	for _, turn := range s.Turns {
		v.Turn(turn)
	}
	v.Closing()
}

// Verdicts returns a sentence or two on each agent and chat channel, and says once what holds for several.
// Where no turn is known, the providers stand in for the agents.
func (v SurveyView) Verdicts() (lines []page.Text) {
	type verdict struct {
		of, text string // of is a channel, or "" for turns
		style    page.Style
	}
	var verdicts []verdict
	names := map[verdict][]safetext.Name{}
	add := func(said verdict, whose []safetext.Name) {
		if !slices.Contains(verdicts, said) {
			verdicts = append(verdicts, said)
		}
		names[said] = append(names[said], whose...)
	}
	for _, t := range v.Turns {
		text, style := turnVerdict(t)
		add(verdict{"", text, style}, t.Agents)
	}
	if v.TurnsUnknown != "" {
		add(verdict{"A turn cannot be simulated", v.TurnsUnknown, page.Bad}, nil)
	}
	for _, s := range v.Channels {
		id := s.Case.Channel()
		noun, effects := "send", ofOperation(s.Faults, id.DefaultOperation())
		switch {
		case s.Reply != nil:
			noun, effects = "reply", s.Reply.Faults
		case id.IsChat():
		case len(v.Turns) > 0:
			continue
		default:
			noun = "call"
		}
		text, style := deliveryVerdict(noun, effects)
		add(verdict{channelName(s), text, style}, s.Accounts)
	}
	for _, said := range verdicts {
		name := said.of + accountList(names[said], whatif.Named)
		if said.of == "" {
			name = v.turnName(names[said], whatif.Named)
		}
		lines = append(lines, slices.Concat(page.Strong.On(name+":"), said.style.On(" "+said.text)))
	}
	return lines
}

// Sender writes the section of a chat channel's accounts, or of a provider's single calls.
func (v SurveyView) Sender(s whatif.Sender) {
	p, id := v.Indented(2), s.Case.Channel()
	if !id.IsChat() && len(v.Turns) > 0 && !slices.ContainsFunc(s.Faults, func(e whatif.Effect) bool { return e.Retried }) {
		return // the SDK retries nothing, so the whole turn says it all
	}
	heading := channelName(s) + accountList(s.Accounts, nameList)
	if s.DefaultAccount.Real() != "" && len(s.Case.Accounts().IDs()) > 1 && heading != channelName(s) {
		heading += "; a send that names none uses " + s.DefaultAccount.String()
	}
	if s.Reply == nil {
		v.heading(heading, s.Case.Claim())
	} else {
		v.heading(heading, s.Reply.Case.Claim())
		v.wholeTable(p, s.Reply, channelName(s)+accountList(s.Accounts, whatif.Named))
		v.delivery(p, s.Reply.Delivery)
		for _, note := range ReplyNotes(s.Reply) {
			v.once(p, page.Plain, note)
		}
		p.Gap()
	}
	if s.Case.IsTunable() {
		table := page.NewTable("retry block", "value", "from")
		for _, setting := range s.Settings {
			from := v.place(setting.Origin)
			if setting.Written != nil {
				from = from.And(", changed from " + human.Number(*setting.Written))
			}
			table.Add(page.Code.On(setting.Key), page.Plain.On(human.Number(setting.Value)), from)
		}
		p.Table(table)
		p.Gap()
	}
	SinglesTables(p, s)
}

// wholeTable writes a table of faults, or names the section above that has the same one.
func (v SurveyView) wholeTable(p page.Page, t *whatif.Table, whose string) {
	var text strings.Builder
	WholeTable(page.Markdown(&text), t)
	if first, isWritten := v.tables[text.String()]; isWritten {
		p.Say(page.Plain, "Each fault ends as for "+first+".")
		return
	}
	v.tables[text.String()] = whose
	WholeTable(p, t)
}

func (v SurveyView) delivery(p page.Page, d *effective.Delivery) {
	if d == nil {
		return
	}
	text := slices.Concat(page.Plain.On("Streaming is "+d.Streaming+" ("), v.place(d.StreamingFrom)).And(").")
	if d.Blocks != nil {
		text = slices.Concat(text.And(" Block streaming is on ("), v.place(*d.Blocks)).And("), so there is no preview.")
	}
	if d.Webhook != nil {
		text = slices.Concat(text.And(" Messages come in by webhook ("), v.place(*d.Webhook)).And(").")
	}
	p.Line(text)
}

// Turn writes the section of the agents that share a chain of models.
func (v SurveyView) Turn(t *whatif.Table) {
	p := v.Indented(2)
	v.heading(v.turnName(t.Agents, nameList), t.Case.Claim())
	v.wholeTable(p, t, whatif.Named("agent", t.Agents))
	for _, note := range TurnNotes(t) {
		v.once(p, page.Plain, note)
	}
	p.Gap()
	table := page.NewTable("setting", "value", "from")
	table.Spare = []int{2}
	if len(t.Agents) > 1 {
		table.Headings[2] = "for " + t.Agents[0].String() + ", from"
	}
	add := func(name page.Text, value page.Text, o effective.Origin) { table.Add(name, value, v.place(o)) }
	role := "primary"
	for _, m := range t.Chain.Models {
		add(page.Plain.On(role), page.Code.On(m.Name), m.Origin)
		role = "fallback"
	}
	for i, m := range t.Chain.Models {
		if slices.ContainsFunc(t.Chain.Models[:i], func(earlier effective.Model) bool { return earlier.Provider == m.Provider }) {
			continue
		}
		for _, profile := range m.Profiles {
			add(page.Plain.On("auth profile"), page.Code.On(profile.ID.String()), profile.Origin)
		}
		if m.Timeout != nil {
			add(page.Code.On(m.Timeout.Key), page.Plain.On(human.Number(m.Timeout.Value)+" for "+m.Provider), m.Timeout.Origin)
		}
	}
	for _, setting := range t.Chain.Settings {
		add(page.Code.On(setting.Key.Name()), page.Plain.On(cmp.Or(t.Case.Value(setting.Key), "not set")), setting.Origin)
	}
	p.Table(table)
}

// TurnNotes returns the sentences that go below a turn's table.
func TurnNotes(t *whatif.Table) (notes []string) {
	if t.Chain != nil {
		notes = append(notes, t.Chain.Notes...)
	}
	if t.WindowMs > 0 {
		notes = append(notes, joinPhrases("However high maxRetries is, a model is retried for at most "+human.Spoken(t.WindowMs),
			phrase{t.WindowSparesRateLimits, "unless it is rate-limited"})+".")
	}
	if t.LongestHintMs > 0 && len(t.Chain.Models) > 1 {
		notes = append(notes, "A rate limit of over "+human.Spoken(t.LongestHintMs)+" (maxRetryDelayMs) goes to the fallback at once, "+
			"and fails the turn if that is limited too.")
	}
	return notes
}

// Closing writes the SDK's cap, if it matters, and how to read the tables.
func (v SurveyView) Closing() {
	v.Gap()
	hasModels := len(v.Turns) > 0 || slices.ContainsFunc(v.Channels, func(s whatif.Sender) bool { return !s.Case.Channel().IsChat() })
	if limit := v.SDKCap; hasModels && !v.CapUnused || limit.Source != effective.ByDefault {
		about := "), set by " + stainless.CapVariable + "."
		if v.CapUnused {
			about = ")" + capUnused + "."
		}
		v.Line(page.Strong.On("SDK wait cap:"), page.Plain.On(" "+limit.Value()+" ("), v.place(limit.Origin).And(about))
	}
	v.Say(page.Faint, SurvivesLegend)
	if slices.ContainsFunc(v.Channels, func(s whatif.Sender) bool { return s.Reply == nil }) && len(v.Turns) == 0 && v.TurnsUnknown == "" {
		v.Say(page.Faint, NotSimulated+" Name your release with --openclaw to see the rest.")
	}
	if v.Fixed && slices.ContainsFunc(v.Channels, func(s whatif.Sender) bool { return s.Case.Channel().HasBlock() }) {
		v.Say(page.Faint, "This release has no retry block: a channel's timings are built in.")
	}
}

const capUnused = ", which this release does not use"

// heading starts a section, and says what it rests on if that is not what the page does.
func (v SurveyView) heading(name string, claim release.Claim) {
	if claim.Evidence != v.OpenClaw.Evidence {
		name += " (" + string(claim.Evidence) + ")"
	}
	v.Heading(2, page.Plain, name)
	if claim.Remark != "" {
		v.once(v.Indented(2), page.Faint, claim.String())
	}
}

func (v SurveyView) once(p page.Page, style page.Style, note string) {
	if !v.said[note] {
		v.said[note] = true
		p.Say(style, note)
	}
}

func (v SurveyView) place(o effective.Origin) page.Text {
	if o.File == "" {
		return page.Plain.On(o.String())
	}
	return page.Code.On(nearby(o, v.Config, v.IsMarkdown()).String())
}

// naming is [nameList], which has every name, or [whatif.Named], which shortens a long list.
type naming func(noun string, names []safetext.Name) string

func (v SurveyView) turnName(agents []safetext.Name, named naming) string {
	if v.Config == "" {
		return "A turn"
	}
	return named("Agent", agents)
}

func channelName(s whatif.Sender) string {
	if id := s.Case.Channel(); id.IsChat() {
		return id.Title()
	}
	return s.Channel.String()
}

// accountList returns ", account a" or ", accounts a and b", and "" for the default account alone.
func accountList(accounts []safetext.Name, named naming) string {
	if len(accounts) == 0 || len(accounts) == 1 && fromAccount(accounts[0].String()) == "" {
		return ""
	}
	return ", " + named("account", accounts)
}

func nameList(noun string, names []safetext.Name) string {
	if len(names) > 1 {
		noun += "s"
	}
	return noun + " " + human.List(safetext.Shown(names))
}

// InForce sums up, in a line each, the settings of the chat channels and the SDK cap if it is set.
func InForce(summary whatif.Summary) []string {
	var lines []string
	for _, s := range summary.Senders {
		values := make([]string, len(s.Settings))
		for i, setting := range s.Settings {
			values[i] = setting.Key + " " + human.Number(setting.Value)
			if setting.File == "" {
				values[i] += " (default)"
			}
		}
		lines = append(lines, s.Channel.String()+accountList(s.Accounts, nameList)+": "+strings.Join(values, ", "))
	}
	if limit := summary.SDKCap; limit != nil {
		lines = append(lines, fmt.Sprintf("SDK wait cap: %s (%s)", limit.Value(), limit.Origin))
		if summary.CapUnused {
			lines[len(lines)-1] += capUnused
		}
	}
	return lines
}
