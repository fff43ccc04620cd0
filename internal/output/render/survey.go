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
}

// NewSurveyView returns a view that writes s on p.
func NewSurveyView(p page.Page, s *whatif.Survey) SurveyView {
	return SurveyView{p, s, map[string]bool{s.OpenClaw.String(): true}}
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

// Verdicts returns a sentence or two on each agent and chat channel. Where no turn is known, the providers stand in for the agents.
func (v SurveyView) Verdicts() (verdicts []page.Text) {
	add := func(name, text string, style page.Style) {
		verdicts = append(verdicts, slices.Concat(page.Strong.On(name+":"), style.On(" "+text)))
	}
	for _, t := range v.Turns {
		text, style := turnVerdict(t)
		add(v.turnName(t), text, style)
	}
	if v.TurnsUnknown != "" {
		add("A turn cannot be simulated", v.TurnsUnknown, page.Bad)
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
		add(senderName(s), text, style)
	}
	return verdicts
}

// Sender writes the section of a chat channel's accounts, or of a provider's single calls.
func (v SurveyView) Sender(s whatif.Sender) {
	p, id := v.Indented(2), s.Case.Channel()
	if !id.IsChat() && len(v.Turns) > 0 && !slices.ContainsFunc(s.Faults, func(e whatif.Effect) bool { return e.Retried }) {
		return // the SDK retries nothing, so the whole turn says it all
	}
	heading := senderName(s)
	if s.DefaultAccount.Real() != "" && accountList(s.Accounts) != "" {
		heading += "; a send that names none uses " + s.DefaultAccount.String()
	}
	if s.Reply == nil {
		v.heading(heading, s.Case.Claim())
	} else {
		v.heading(heading, s.Reply.Case.Claim())
		WholeTable(p, s.Reply)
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
	v.heading(v.turnName(t), t.Case.Claim())
	WholeTable(p, t)
	for _, note := range TurnNotes(t) {
		v.once(p, page.Plain, note)
	}
	p.Gap()
	table := page.NewTable("setting", "value", "from")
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

func (v SurveyView) turnName(t *whatif.Table) string {
	if v.Config == "" {
		return "A turn"
	}
	return "Agent" + strings.TrimPrefix(nameList("agent", t.Agents), "agent")
}

func senderName(s whatif.Sender) string {
	if id := s.Case.Channel(); id.IsChat() {
		return id.Title() + accountList(s.Accounts)
	}
	return s.Channel.String()
}

// accountList returns ", account a" or ", accounts a and b", and "" for the default account alone.
func accountList(accounts []safetext.Name) string {
	if len(accounts) == 0 || len(accounts) == 1 && fromAccount(accounts[0].String()) == "" {
		return ""
	}
	return ", " + nameList("account", accounts)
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
		lines = append(lines, s.Channel.String()+accountList(s.Accounts)+": "+strings.Join(values, ", "))
	}
	if limit := summary.SDKCap; limit != nil {
		lines = append(lines, fmt.Sprintf("SDK wait cap: %s (%s)", limit.Value(), limit.Origin))
		if summary.CapUnused {
			lines[len(lines)-1] += capUnused
		}
	}
	return lines
}
