package render

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/risk"
	"github.com/retrylint/retrylint/internal/status"
	"github.com/retrylint/retrylint/internal/text/human"
)

// StatusView writes what is wrong with a gateway.
type StatusView struct {
	// All lists every item, and not only those that fit one screen.
	All bool
	// AllCommand is the command that does so.
	AllCommand string
	// ConfigName is empty for a config in the usual place.
	ConfigName string
}

// Write writes the verdict, then each item with its repair and its command.
func (v StatusView) Write(p page.Page, r *status.Report) {
	shown := r.Items
	if !v.All {
		shown = v.firstScreen(r)
	}
	v.write(p, r, shown)
}

func (v StatusView) write(p page.Page, r *status.Report, shown []item.Item) {
	style, verdict := statusVerdict(r)
	p.Say(page.Strong|style, verdict)
	p.Line(page.Join("; ", page.Faint.On(r.OpenClaw.String()), page.Faint.On(v.ConfigName)))
	p.Gap()
	for i, it := range shown {
		if slices.ContainsFunc(shown[i+1:], func(later item.Item) bool { return later.Command == it.Command }) {
			it.Command = ""
		}
		if i+1 < len(shown) && shown[i+1].Topic == it.Topic && shown[i+1].Repair == it.Repair && it.Command == "" && !isBrief(p, it) {
			it.Repair = ""
		}
		statusItem(p, r, it)
	}
	isMissed := func(it item.Item) bool { return it.Topic != status.Remark && !slices.Contains(shown, it) }
	if left := len(r.Items) - len(shown); slices.ContainsFunc(r.Items, isMissed) {
		p.Labelled(page.Faint.On("more"), statusLabelWidth, page.Faint.On(human.Count(left, "other item")+": "), page.Code.On(v.AllCommand))
	}
}

// firstScreen returns the items that fit 80 columns and 24 lines, with the prompts around them.
// The worst of each kind has its place first, and then three of each topic, so that a long list hides nothing else.
func (v StatusView) firstScreen(r *status.Report) []item.Item {
	const columns, lines, ofEachTopic = 80, 22, 3
	isShown := make([]bool, len(r.Items))
	chosen := func() (shown []item.Item) {
		for i, it := range r.Items {
			if isShown[i] {
				shown = append(shown, it)
			}
		}
		return shown
	}
	isFull := map[item.Kind]bool{}
	offer := func(wanted func(i int, it item.Item) bool) {
		for i, it := range r.Items {
			if isShown[i] || isFull[it.Kind] || it.Topic == status.Remark || !wanted(i, it) {
				continue
			}
			isShown[i] = true
			var screen strings.Builder
			v.write(page.Terminal(&screen, paint.Palette{Columns: columns}), r, chosen())
			isShown[i] = i == 0 || strings.Count(screen.String(), "\n") <= lines
			isFull[it.Kind] = !isShown[i]
		}
	}
	isFirstOfKind := func(i int, it item.Item) bool { return i == 0 || r.Items[i-1].Kind != it.Kind }
	offer(func(i int, it item.Item) bool { return isFirstOfKind(i, it) && it.Severity == item.Error })
	offer(func(_ int, it item.Item) bool { return it.Kind == item.Uncovered && it.Severity == item.Warning }) // it puts the rest in doubt
	offer(func(_ int, it item.Item) bool { return it.Kind == item.Incident && it.Severity == item.Error })
	offer(func(i int, it item.Item) bool { return isFirstOfKind(i, it) && it.Severity == item.Warning })
	isFresh := func(_ int, it item.Item) bool {
		return len(slices.DeleteFunc(chosen(), func(shown item.Item) bool { return shown.Topic != it.Topic })) < ofEachTopic
	}
	offer(func(i int, it item.Item) bool { return isFresh(i, it) && it.Severity != item.Note })
	offer(isFresh)
	offer(func(int, item.Item) bool { return true })
	return chosen()
}

const statusLabelWidth = len("upgrade  ")

// isBrief reports whether an item's repair shares its line, as it does where nothing can be done.
func isBrief(p page.Page, it item.Item) bool {
	return it.Topic == risk.Unavoidable || it.Kind == item.Uncovered || p.IsMarkdown()
}

func statusItem(p page.Page, r *status.Report, it item.Item) {
	label := map[item.Kind]string{
		item.Start: "config", item.Incident: "failed", item.Risk: "risk", item.Upgrade: "upgrade", item.Uncovered: "note",
	}[it.Kind]
	if it.Kind == item.Incident && it.Severity == item.Error {
		label = "failing"
	}
	text, below := page.Plain.On(it.Text), p.Indented(statusLabelWidth)
	var asides []string
	if it.File != "" && it.Kind != item.Incident {
		asides = append(asides, fmt.Sprintf("%s:%d", filepath.Base(it.File), it.Line))
	}
	if it.Evidence == release.Inferred && r.OpenClaw.Evidence != release.Inferred {
		asides = append(asides, string(it.Evidence))
	}
	if len(asides) > 0 {
		text = slices.Concat(text, page.Faint.On(" ("+strings.Join(asides, ", ")+")"))
	}
	if isBrief(p, it) {
		text = page.Join("; ", text, page.Plain.On(it.Repair))
	}
	if p.IsMarkdown() {
		text = page.Join(": ", text, page.Code.On(it.Command))
	}
	p.Labelled(page.SeverityStyle(it.Severity).On(label), statusLabelWidth, text)
	if !isBrief(p, it) && it.Repair != "" {
		below.Labelled(page.Good.On("→ "), 0, page.Plain.On(it.Repair))
	}
	if it.Command != "" && !p.IsMarkdown() {
		below.Indented(2).Command(it.Command)
	}
}

// statusVerdict returns the report's first line: whether the gateway starts, what its log shows, and what could fail.
func statusVerdict(r *status.Report) (page.Style, string) {
	name := "OpenClaw " + r.OpenClaw.Version
	if r.OpenClaw.Version == release.Documented {
		name = "OpenClaw before " + release.FirstRetired
	}
	failing, failed := r.Count(item.Incident, item.Error), r.Count(item.Incident, item.Warning)
	risks := r.Count(item.Risk, item.Warning)
	var clauses []string
	style := page.Good
	if failed+risks > 0 || r.Start != lint.Starts {
		style = page.Caution
	}
	switch r.Start {
	case lint.Refuses:
		return page.Bad, name + " will not start with this config."
	case lint.MayNotStart:
		clauses = append(clauses, name+" may not start with this config")
	case lint.Unknown:
		clauses = append(clauses, name+" is older than any release that was recorded, so whether it starts is not known")
	case lint.Migrates:
		clauses = append(clauses, name+" should start, after it rewrites this config")
	case lint.Starts:
		if failing > 0 {
			return page.Bad, "The bot is failing: its log ends with " + human.Count(failing, "fault") + " still going on."
		}
		clauses = append(clauses, "The gateway should start")
		if r.OpenClaw.Source == release.FromDefault {
			clauses[0] = name + " should start"
		}
	}
	switch {
	case failing > 0:
		style, clauses = page.Bad, append(clauses, "its log ends with "+human.Count(failing, "fault")+" still going on")
	case failed > 0:
		clauses = append(clauses, "its log shows "+human.Count(failed, "fault"))
	case r.HasLog:
		clauses = append(clauses, "its log shows no lost answer")
	}
	if risks > 0 {
		clauses = append(clauses, human.Count(risks, "weak point"))
	}
	return style, strings.Join(clauses, "; ") + "."
}
