package render

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

// Timeline writes a simulation as a picture: a row for each request, then how
// it ended. If the whole story goes on from there, it follows below a divider.
func Timeline(w io.Writer, s *whatif.Simulation, ink paint.Palette) {
	fmt.Fprintln(w, Wrap(ink.Strong.On(title(s))+" on "+s.OpenClaw.String(), ink))
	timelineBody(w, s, conditions(s), Rows(s.Timeline), ink)
	if s.ThenUnknown != "" {
		fmt.Fprintln(w, Wrap(ink.Caution.On(sentence(s.ThenUnknown)), ink))
	}
	if then := s.Then; then != nil {
		fmt.Fprintf(w, "\n%s\n", divider(storyHeading(s), ink))
		timelineBody(w, then, storySettings(then), rowsAfter(then.Timeline, s.Timeline), ink)
	}
}

func timelineBody(w io.Writer, s *whatif.Simulation, conditions string, rows []Row, ink paint.Palette) {
	say := func(colour paint.Ink, text string) { fmt.Fprintln(w, Wrap(colour.On(text), ink)) }
	if conditions != "" {
		say(ink.Faint, conditions)
	}
	warnings(w, s.Warnings, ink)
	fmt.Fprintln(w)
	requestRows(w, s.Timeline, rows, "  ", ink)
	fmt.Fprintln(w)
	say(paint.Ink{}, Outcome(s.Timeline, ink))
	say(paint.Ink{}, Outlook(s.Operation, s.Bounds)+".")
	if s.Sample != nil {
		fmt.Fprintln(w)
		Sample(w, s.Sample, ink)
	}
	for _, caveat := range s.Caveats {
		say(ink.Faint, caveat)
	}
	if len(s.Elsewhere) > 0 {
		say(ink.Caution, departures(s.Elsewhere)+firstOnly(s))
	}
}

func divider(heading string, ink paint.Palette) string {
	const usualWidth = 80
	rest := min(usualWidth, cmp.Or(ink.Columns, usualWidth)) - ansi.StringWidth(heading) - len("--  ")
	return ink.Faint.On("── ") + ink.Strong.On(heading) + ink.Faint.On(" "+strings.Repeat("─", max(2, rest)))
}

// StoryName is what people call the whole story that an operation tells.
func StoryName(operation string) string {
	if operation == channel.Run {
		return "the whole turn"
	}
	return "the whole reply"
}

// FirstPart is what a whole story goes on from.
func FirstPart(operation string) string {
	if operation == channel.Run {
		return "the first call"
	}
	return "the first send"
}

// storyHeading introduces s.Then, with its evidence if that is not the same.
func storyHeading(s *whatif.Simulation) string {
	about := "--operation " + s.Then.Operation
	if evidence := s.Then.OpenClaw.Evidence; evidence != s.OpenClaw.Evidence {
		about += ", " + string(evidence)
	}
	return StoryName(s.Then.Operation) + " (" + about + ")"
}

// sentence gives a phrase a capital and a full stop.
func sentence(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." }

func outcomeInk(o sim.Outcome, ink paint.Palette) paint.Ink {
	switch o {
	case sim.Delivered:
		return ink.Good
	case sim.Parked:
		return ink.Caution
	default:
		return ink.Bad
	}
}

// Outcome says how a run ended, in its colour.
func Outcome(t *sim.Timeline, ink paint.Palette) string {
	return outcomeInk(t.Outcome, ink).On(sentence(Verdict(t)))
}

func title(s *whatif.Simulation) string {
	return subjectLine(cmp.Or(sim.Channel(s.Provider), s.Channel), s.Operation, s.Account.String())
}

func subjectLine(channel sim.Channel, operation, account string) string {
	text := string(channel) + " " + safetext.Escape(operation)
	if account != "" && account != config.DefaultAccountID {
		text += " from account " + account
	}
	return text
}

func configName(name string) string {
	if name == "" {
		return "no config, so built-in defaults"
	}
	return "config " + safetext.Escape(name)
}

func policyLine(p retry.Policy) string { return strings.Join(config.Describe(p), ", ") }

func conditions(s *whatif.Simulation) string {
	parts := []string{configName(s.Config), policyLine(s.Policy)}
	switch {
	case s.Chain != nil:
		parts[1] = storySettings(s)
	case s.SDKCap != nil:
		parts[1] = capLine(s.SDKCap)
	case s.Delivery != nil:
		parts = append(parts, storySettings(s))
	}
	if s.Draw != nil {
		parts = append(parts, "draw "+human.Number(*s.Draw))
	} else if s.Seed != nil {
		parts = append(parts, "seed "+strconv.FormatUint(*s.Seed, 10))
	}
	return strings.Join(parts, "; ")
}

func capLine(c *effective.Cap) string { return fmt.Sprintf("SDK cap %s (%s)", c.Value(), c.Origin) }

// storySettings names what shapes a reply or a run beyond its first send or call, with where each was set.
func storySettings(s *whatif.Simulation) string {
	var parts []string
	if d := s.Delivery; d != nil {
		parts = append(parts, fmt.Sprintf("streaming %s (%s)", d.Streaming, nearby(d.StreamingFrom, s.Config)))
		if d.Webhook != nil {
			parts = append(parts, fmt.Sprintf("a webhook (%s)", nearby(*d.Webhook, s.Config)))
		}
	}
	if s.Chain != nil {
		parts = chainSettings(s.Chain, s.Config)
		if s.SDKCap.Source != effective.ByDefault {
			parts = append(parts, capLine(s.SDKCap))
		}
	}
	return strings.Join(parts, "; ")
}

// nearby names a file from the config's folder, which the line above has given.
func nearby(o effective.Origin, configName string) effective.Origin {
	name, err := filepath.Rel(filepath.Dir(configName), o.File)
	if o.File != "" && err == nil && filepath.IsLocal(name) {
		o.File = filepath.ToSlash(name)
	}
	return o
}

func chainSettings(chain *effective.Chain, configName string) []string {
	at := func(text string, o effective.Origin) string {
		return fmt.Sprintf("%s (%s)", text, nearby(o, configName))
	}
	var models, settings []string
	for _, m := range chain.Models {
		models = append(models, at(m.Name, m.Origin))
		var own []string
		if len(m.Profiles) > 0 {
			own = append(own, at(human.Count(len(m.Profiles), "auth profile")+" of "+m.Provider, m.Profiles[0].Origin))
		}
		if m.Timeout != nil {
			own = append(own, at("timeoutSeconds "+human.Number(m.Timeout.Value)+" for "+m.Provider, m.Timeout.Origin))
		}
		settings = append(settings, slices.DeleteFunc(own, func(text string) bool { return slices.Contains(settings, text) })...)
	}
	for _, knob := range chain.Settings {
		if knob.Source != effective.ByDefault {
			settings = append(settings, at(knob.Key.Name()+" "+human.Number(*knob.Value), knob.Origin))
		}
	}
	line := strings.Join(models, ", then ")
	if !chain.HasFallbacks {
		line += ", with no fallback"
	}
	return append([]string{line}, settings...)
}

func warnings(w io.Writer, notices item.List, ink paint.Palette) {
	for _, notice := range notices {
		fmt.Fprintln(w, Wrap(ink.Caution.On("warning:")+" "+notice.Text, ink))
	}
}

func departures(elsewhere []whatif.Departure) string {
	parts := make([]string, len(elsewhere))
	for i, d := range elsewhere {
		parts[i] = "on " + ReleaseRange(d.Releases) + ", " + DepartureEnding(d)
	}
	return "Real releases differ (pick yours with --openclaw): " + strings.Join(parts, "; ") + "."
}

// firstOnly keeps a release's failed call or send from being read as the end of the story.
func firstOnly(s *whatif.Simulation) string {
	id := channel.ID(s.Channel)
	if s.Operation != id.DefaultOperation() || !slices.ContainsFunc(s.Elsewhere, func(d whatif.Departure) bool { return d.Outcome == sim.Failed }) {
		return ""
	}
	return " That is only " + FirstPart(id.Story()) + ": name a release to see " + StoryName(id.Story()) + "."
}

// footnotes are a simulation's warnings, then its caveats.
func footnotes(s *whatif.Simulation) []string {
	var notes []string
	for _, notice := range s.Warnings {
		notes = append(notes, notice.Text)
	}
	notes = append(notes, s.Caveats...)
	if s.ThenUnknown != "" {
		notes = append(notes, sentence(s.ThenUnknown))
	}
	return notes
}
