package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Incidents writes what some logs show: the causes with their repairs, and then the last incidents with their replays.
func Incidents(p page.Page, r *explain.Report) {
	logHeading(p, r)
	p.Gap()
	causes(p, r.Causes)
	p.Gap()
	for _, note := range r.Notes {
		p.Labelled(page.Caution.On("note: "), 0, page.Plain.On(note))
	}
	if len(r.Causes) == 0 {
		p.Gap()
		p.Say(page.Plain, "That does not mean that nothing went wrong. OpenClaw never logs:")
		for _, hidden := range r.NeverLogged {
			p.Indented(2).Bullet(page.Plain.On(hidden))
		}
	}
	if len(r.Recent) == 0 {
		return
	}
	title := human.Count(r.Total, "incident")
	if r.Total > len(r.Recent) {
		title = fmt.Sprintf("The last %d of %s (--last N shows more)", len(r.Recent), title)
	}
	p.Heading(2, page.Plain, title)
	p.Say(page.Faint, releaseLine(r.OpenClaw))
	p.Say(page.Faint, "Replays: "+configName(r.Config))
	told := map[string]bool{}
	for _, i := range r.Recent {
		incident(p, i, r, told)
	}
}

func logHeading(p page.Page, r *explain.Report) {
	lines, source := 0, human.Count(len(r.Logs), "log")
	for _, log := range r.Logs {
		lines += log.Lines
	}
	if len(r.Logs) == 1 {
		source = r.Logs[0].Name
	}
	found := "No failure found"
	if known := len(slices.DeleteFunc(slices.Clone(r.Causes), isUnknownLine)); known > 0 {
		found = human.Count(known, "cause")
	} else if len(r.Causes) > 0 {
		found = "No known cause"
	}
	since := ""
	if !r.Since.IsZero() {
		since = ", since " + r.Since.Format("Jan 2 15:04")
	}
	p.Line(page.Strong.On(found).And(" in " + source + " (" + human.Count(lines, "line") + ")" + since))
}

func isUnknownLine(c explain.Cause) bool { return c.Shape != "" }

// CauseTitle returns a cause's name, what happened and when.
func CauseTitle(c explain.Cause) page.Text {
	name := (page.Strong | page.SeverityStyle(c.Severity)).On(string(c.Cause))
	return page.Join(" ", name.And(": "+c.Text+"."), page.Faint.On(page.Sentence(c.When)))
}

// CauseRepair writes what to do about a cause.
func CauseRepair(p page.Page, c explain.Cause) {
	// A setting's name keeps its case.
	if first, _, _ := strings.Cut(c.Repair, " "); strings.Contains(first, ".") {
		p.Say(page.Plain, c.Repair+".")
	} else {
		p.Say(page.Plain, page.Sentence(c.Repair))
	}
	if c.Command != "" {
		p.Command(c.Command)
	}
}

func causes(p page.Page, all []explain.Cause) {
	const mostUnknown = 5
	unknown, told := 0, map[string]bool{}
	for i, c := range all {
		if isUnknownLine(c) {
			if unknown++; unknown > mostUnknown {
				p.Say(page.Faint, human.Count(len(all)-i, "more kind")+" of unknown line; --format json lists them.")
				return
			}
		}
		p.Line(CauseTitle(c))
		if told[c.Command] {
			c.Command = ""
		}
		told[c.Command] = true
		CauseRepair(p.Indented(2), c)
	}
}

func releaseLine(r explain.Release) string {
	if r.Guessed {
		r.Remark = strings.TrimSuffix("a guess, so name yours with --openclaw; "+r.Remark, "; ")
	}
	return r.String()
}

// incident leaves out the notes and the advice that are in told, and adds its own.
func incident(p page.Page, i explain.Incident, r *explain.Report, told map[string]bool) {
	subject := i.Target()
	if i.Kind != logs.ModelCall {
		subject += " " + string(i.Kind)
	} else if i.Channel == logs.Unnamed {
		subject = "a model"
	}
	if i.Chat != "" {
		subject += ", chat " + i.Chat
	}
	p.Gap()
	p.Line(page.Join("  ", page.Strong.On(i.Start.Short()), page.Strong.On(subject), page.Faint.On(explain.Place(i.Span, len(r.Logs) > 1))))
	const labelWidth = len("delivered  ")
	row := func(style page.Style, label, text string) {
		p.Indented(2).Labelled(cmp.Or(style, page.Faint).On(label), labelWidth, page.Plain.On(text))
	}
	row(page.Faint, "cause", string(i.Cause))
	switch {
	case i.Script == "":
	case len(i.Alike) > 0:
		row(page.Caution, "guessed", i.Script+" (these print the same: "+strings.Join(i.Alike, ", ")+")")
	case !i.IsStated:
		row(page.Caution, "guessed", i.Script)
	default:
		row(page.Faint, "answers", i.Script)
	}
	styles := map[logs.Outcome]page.Style{logs.Delivered: page.Good, logs.Failed: page.Bad}
	row(cmp.Or(styles[i.Outcome], page.Caution), string(i.Outcome), i.Ending)
	if i.OpenClaw.Version != r.OpenClaw.Version {
		row(page.Faint, "note", "this was on "+releaseLine(i.OpenClaw))
	}
	for _, note := range i.Notes {
		if !told[note] {
			row(page.Faint, "note", note)
		}
		told[note] = true
	}
	if i.Command == "" || i.Continues {
		return
	}
	if !told[i.Command] {
		label := "next"
		for _, advice := range i.Next {
			row(page.Faint, label, advice.Text)
			label = ""
		}
	}
	told[i.Command] = true
	p.Indented(2).Command(i.Command)
}
