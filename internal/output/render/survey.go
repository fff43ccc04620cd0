package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry/stainless"
)

// FaultsLegend says how to read a fault table.
const FaultsLegend = "Each fault lasts until OpenClaw gives up. \"Survives\" is the longest outage that is outlasted whatever the jitter."

// NotSimulated lists what lies outside the tables of single sends and calls.
const NotSimulated = "A single send or call is not the whole story: the delivery queue may replay a failed send, the bot's replies may ignore the block, " +
	"and a failed model call goes on to recovery and fallback models."

// StoryLegend says how to read a [StoryTable].
const StoryLegend = "\"Survives\" is the longest outage that is outlasted whatever the jitter and the queue's phase; for a turn, an outage of every model. " +
	"A reply's lateness is the worst in that outage. A bare 429 has no hint."

// Survey writes, for each channel and account and for the models, what the common faults lead to and the settings in force.
func Survey(w io.Writer, s *whatif.Survey, ink paint.Palette) {
	say := func(colour paint.Ink, text string) { fmt.Fprintln(w, Wrap(colour.On(text), ink)) }
	say(paint.Ink{}, ink.Strong.On(s.OpenClaw.String())+"; "+configName(s.Config))
	warnings(w, s.Warnings, ink)
	hasChats := s.Channels[0].Case.Channel().IsChat()
	if s.Fixed && hasChats {
		say(paint.Ink{}, "This release has no retry block: the timings of Telegram and Discord are built in.")
	}
	var providers []whatif.Sender
	for _, sender := range s.Channels {
		if sender.Case.Channel().IsChat() {
			chatSection(w, s, sender, ink)
		} else {
			providers = append(providers, sender)
		}
	}
	if len(providers) > 0 {
		modelSections(w, s, providers, ink)
	}
	fmt.Fprintln(w)
	hasReplies := s.Channels[0].Reply != nil
	if hasReplies || len(s.Turns) > 0 {
		say(ink.Faint, StoryLegend)
	} else {
		say(ink.Faint, FaultsLegend)
	}
	if hasChats && !hasReplies || len(providers) > 0 && len(s.Turns) == 0 {
		say(ink.Faint, NotSimulated)
	}
	if s.OpenClaw.Version == release.Documented {
		say(ink.Faint, "Name your release with --openclaw to see what becomes of a whole reply or turn.")
	}
}

const sectionIndent = "  "

func storySection(w io.Writer, story *whatif.Table, ink paint.Palette) {
	StoryTable(story, plain, ink).Text(w, sectionIndent, ink)
	for _, note := range StoryNotes(story, plain) {
		fmt.Fprintln(w, hang(sectionIndent+note, len(sectionIndent), ink))
	}
	fmt.Fprintln(w)
}

func chatSection(w io.Writer, s *whatif.Survey, sender whatif.Sender, ink paint.Palette) {
	name := SenderName(sender, s.OpenClaw.Evidence, plain)
	if sender.Reply != nil && sender.Reply.Evidence != sender.Evidence {
		name += " (replies " + string(sender.Reply.Evidence) + ")"
	}
	fmt.Fprintf(w, "\n%s\n", ink.Strong.On(name))
	if sender.Reply != nil {
		storySection(w, sender.Reply, ink)
	}
	if !sender.Case.Channel().HasBlock() {
		return
	}
	if !s.Fixed {
		SettingsTable(sender.Settings, plain).Text(w, sectionIndent, ink)
		fmt.Fprintln(w)
	}
	FaultTable(sender, s.Fixed, plain, ink).Text(w, sectionIndent, ink)
}

// RunName names a run by its agent, and its evidence if that is not the usual.
func RunName(run *whatif.Table, usualEvidence release.Evidence, quote func(string) string) string {
	name := "a whole turn of agent " + quote(human.List(safetext.Shown(run.Agents)))
	if primary := run.Chain.Models[0]; primary.Source == effective.ByDefault {
		name = "a whole turn on " + quote(primary.Provider)
	}
	if run.Evidence != usualEvidence {
		name += " (" + string(run.Evidence) + ")"
	}
	return name
}

func modelSections(w io.Writer, s *whatif.Survey, providers []whatif.Sender, ink paint.Palette) {
	for _, run := range s.Turns {
		fmt.Fprintf(w, "\n%s\n", ink.Strong.On(RunName(run, s.OpenClaw.Evidence, plain)))
		storySection(w, run, ink)
		ChainTable(run.Chain, plain).Text(w, sectionIndent, ink)
	}
	if s.TurnsUnknown != "" {
		fmt.Fprintf(w, "\n%s\n", Wrap(ink.Caution.On("No table of whole turns: "+s.TurnsUnknown+"."), ink))
	}
	for _, sender := range providers {
		name := ink.Strong.On(SenderName(sender, s.OpenClaw.Evidence, plain))
		if len(s.Turns) > 0 && !slices.ContainsFunc(sender.Faults, func(c whatif.Effect) bool { return c.Retried }) {
			fmt.Fprintf(w, "\n%s: a single call is one request, which the SDK does not retry.\n", name)
			continue
		}
		fmt.Fprintf(w, "\n%s\n", name)
		FaultTable(sender, s.Fixed, plain, ink).Text(w, sectionIndent, ink)
	}
	// A cap that nothing sets and nothing heeds is not worth a line.
	switch {
	case !s.CapUnused:
		fmt.Fprintf(w, "\n%s %s (%s), set by %s\n", ink.Strong.On("SDK wait cap:"), s.SDKCap.Value(), s.SDKCap.Origin, stainless.CapVariable)
	case s.SDKCap.Source != effective.ByDefault:
		fmt.Fprintf(w, "\n%s %s (%s)%s\n", ink.Strong.On("SDK wait cap:"), s.SDKCap.Value(), s.SDKCap.Origin, capUnused)
	}
}

const capUnused = ", which this release does not use"

func plain(text string) string { return text }

// SenderName names a channel and its accounts, and its evidence if that is not the usual.
func SenderName(s whatif.Sender, usualEvidence release.Evidence, quote func(string) string) string {
	name := s.Channel.String() + accountList(s.Accounts, quote)
	if s.DefaultAccount.Real() != "" && accountList(s.Accounts, quote) != "" {
		name += "; a send that names none uses " + quote(s.DefaultAccount.String())
	}
	if s.Evidence != usualEvidence {
		name += " (" + string(s.Evidence) + ")"
	}
	return name
}

func accountList(names []safetext.Name, quote func(string) string) string {
	accounts := safetext.Shown(names)
	if len(accounts) == 0 || accounts[0] == "" || slices.Equal(accounts, []string{"default"}) {
		return ""
	}
	quoted := make([]string, len(accounts))
	for i, account := range accounts {
		quoted[i] = quote(account)
	}
	if len(accounts) == 1 {
		return ", account " + quoted[0]
	}
	return ", accounts " + human.List(quoted)
}

// SettingsTable lists the four values and where each came from.
func SettingsTable(settings []effective.Setting, quote func(string) string) Table {
	table := Table{{"setting", "value", "from"}}
	for _, s := range settings {
		from := originText(s.Origin, quote)
		if s.Written != nil {
			from += ", changed from " + human.Number(*s.Written)
		}
		table.Add(quote(s.Key), human.Number(s.Value), from)
	}
	return table
}

// FaultTable has a row for each fault, and a column for each operation.
func FaultTable(s whatif.Sender, fixed bool, quote func(string) string, ink paint.Palette) Table {
	operations := whatif.Operations(s.Case.Channel())
	table := Table{append([]string{"fault"}, operations...)}
	for row := range slices.Chunk(s.Faults, len(operations)) {
		cells := []string{quote(row[0].Fault)}
		for _, c := range row {
			text := Behaviour(c)
			// Where no setting exists at all, that is said once above.
			if c.NoSettingHelps && (s.Case.Channel().IsChat() && !fixed || !s.Case.Channel().IsChat() && !c.Retried) {
				text += ": no setting helps"
			}
			cells = append(cells, consequenceInk(c, ink).On(text))
		}
		table.Add(cells...)
	}
	return table
}

func consequenceInk(c whatif.Effect, ink paint.Palette) paint.Ink {
	switch {
	case !c.Retried:
		return ink.Bad
	case c.MayDuplicate || c.EarlyRetry:
		return ink.Caution
	}
	return paint.Ink{}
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
		lines = append(lines, s.Channel.String()+accountList(s.Accounts, plain)+": "+strings.Join(values, ", "))
	}
	if limit := summary.SDKCap; limit != nil {
		lines = append(lines, fmt.Sprintf("SDK wait cap: %s (%s)", limit.Value(), limit.Origin))
		if summary.CapUnused {
			lines[len(lines)-1] += capUnused
		}
	}
	return lines
}
