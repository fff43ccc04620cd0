package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Text writes the verdict, the findings, and what was checked.
func Text(w io.Writer, files []File, ink paint.Palette) {
	p := page.Terminal(w, ink)
	verdicts(p, files)
	shown := 0
	for _, file := range files {
		findings(p, file.Findings, ink.Columns)
		shown += len(file.Findings)
	}
	summary(p, files)
	const fitOnScreen = 4
	if shown > fitOnScreen { // the verdict has scrolled away
		verdicts(p, files)
	}
}

// Findings writes each finding above its source line, and a blank line after it.
func Findings(w io.Writer, all []Finding, ink paint.Palette) {
	if len(all) > 0 {
		findings(page.Terminal(w, ink), all, ink.Columns)
		fmt.Fprintln(w)
	}
}

func findings(p page.Page, all []Finding, columns int) {
	for _, f := range folded(all) {
		style, line := page.SeverityStyle(f.Severity), strconv.Itoa(f.Line)
		place := fmt.Sprintf("%s:%d:%d:", safetext.Line(f.File), f.Line, f.Column)
		p.Gap()
		p.Hanging(page.Join(" ", page.Strong.On(place), style.On(string(f.Severity)+":"), page.Plain.On(f.Message),
			page.Faint.On("["+f.Rule+"]")))
		margin := strings.Repeat(" ", len(line)+3)
		if e := f.excerpt.within(columns - len(margin) - len("| ")); e != (excerpt{}) {
			p.Unbroken(page.Faint.On("  "+line+" | "), page.Plain.On(e.before+e.at+e.after))
			p.Unbroken(page.Faint.On(margin+"| "), page.Plain.On(strings.Repeat(" ", ansi.StringWidth(e.before))),
				style.On(strings.Repeat("^", max(1, ansi.StringWidth(e.at)))))
		}
		if f.Help != "" {
			p.Indented(len(margin)).Labelled(page.Good.On("help: "), 0, page.Plain.On(f.Help))
		}
		if flags := map[string]string{"safe": "--fix", "unsafe": "--fix --unsafe-fixes"}[f.Fix]; flags != "" {
			p.Indented(len(margin)).Labelled(page.Good.On("fix: "), 0, page.Plain.On(flags+" "+f.fixDoes))
		}
		if len(f.alike) > 0 {
			p.Indented(len(margin)).Labelled(page.Good.On("also: "), 0, page.Plain.On("the same goes for lines "+human.List(f.alike)))
		}
		p.Gap()
	}
}

// folded returns the findings to show. Of many warnings or notes with one rule and repair, the first stands for the rest.
func folded(all []Finding) (shown []Finding) {
	const many = 4
	type kind struct{ file, rule, help string }
	lines, seen := map[kind][]string{}, map[kind]bool{}
	for _, f := range all {
		if k := (kind{f.File, f.Rule, f.Help}); f.Severity != lint.Error && f.Help != "" {
			lines[k] = append(lines[k], strconv.Itoa(f.Line))
		}
	}
	for _, f := range all {
		if k := (kind{f.File, f.Rule, f.Help}); f.Severity != lint.Error && len(lines[k]) >= many && lines[k][0] != lines[k][many-1] {
			if seen[k] {
				continue
			}
			seen[k], f.alike = true, slices.Compact(slices.Clone(lines[k][1:]))
		}
		shown = append(shown, f)
	}
	return shown
}

// within cuts an excerpt to a width, around what is underlined. A width below 1 is no limit.
func (e excerpt) within(width int) excerpt {
	if width < 1 || ansi.StringWidth(e.before+e.at+e.after) <= width {
		return e
	}
	e.at = ansi.Truncate(e.at, width*2/3, "…")
	room := width - ansi.StringWidth(e.at)
	if excess := ansi.StringWidth(e.before) - max(room/2, room-ansi.StringWidth(e.after)); excess > 0 {
		e.before = ansi.TruncateLeft(e.before, excess+1, "…")
	}
	e.after = ansi.Truncate(e.after, room-ansi.StringWidth(e.before), "…")
	return e
}

// eachGroup calls f for each set of files that share a key, in order, with their names or their number.
func eachGroup[K comparable](files []File, keyOf func(File) K, f func(key K, which string)) {
	var order []K
	names := map[K][]string{}
	for _, file := range files {
		key := keyOf(file)
		if names[key] == nil {
			order = append(order, key)
		}
		names[key] = append(names[key], safetext.Line(file.Name))
	}
	for _, key := range order {
		const listed = 3
		if len(names[key]) > listed {
			f(key, human.Count(len(names[key]), "file"))
		} else {
			f(key, human.List(names[key]))
		}
	}
}

// sentence is a verdict with a %s for the files that it is about.
type sentence struct {
	style  page.Style
	format string
}

func verdicts(p page.Page, files []File) {
	eachGroup(files, File.verdict, func(s sentence, which string) { p.Say(page.Strong|s.style, strings.Replace(s.format, "%s", which, 1)) })
	eachGroup(files, func(f File) bool { return f.LatestRefusesBlock }, func(refuses bool, _ string) {
		if refuses {
			p.Labelled(page.Caution.On("warning: "), 0,
				page.Plain.On(release.FirstRetired+" and later refuse a file with a retry block: name your release with --openclaw."))
		}
	})
}

func (f File) verdict() sentence {
	name := "OpenClaw " + f.OpenClaw.Version
	if f.OpenClaw.Version == release.Documented {
		name = "OpenClaw as documented"
	}
	switch hasError := Count([]File{f}, lint.Error) > 0; {
	case !f.Whole && !hasError:
		return sentence{page.Good, "The retry settings of %s are valid."}
	case f.Verdict == lint.Migrates && f.comments > 0:
		return sentence{page.Caution, name + " should start, after it rewrites %s and erases " + human.Count(f.comments, "comment") + "."}
	case f.Verdict == lint.Migrates:
		return sentence{page.Caution, name + " should start, after it rewrites %s as plain JSON."}
	case hasError:
		return sentence{page.Bad, name + " refuses %s."}
	case f.Verdict == lint.Refuses:
		return sentence{page.Bad, name + " refuses %s, for a finding that is switched off."}
	case f.Verdict == lint.Unknown:
		return sentence{page.Caution, "Whether " + name + " starts with %s is not known: it is older than any release that was recorded."}
	case f.Verdict == lint.MayNotStart:
		return sentence{page.Caution, name + " may not start with %s."}
	case f.runsGateway:
		return sentence{page.Good, name + " should start with %s."}
	}
	return sentence{page.Good, name + " accepts %s."}
}

func summary(p page.Page, files []File) {
	claimOf := func(f File) release.Claim { return f.OpenClaw }
	eachGroup(files, claimOf, func(claim release.Claim, which string) {
		p.Say(page.Plain, "Checked "+which+" against "+claim.String()+".")
	})
	fixed, unshown := 0, 0
	for _, file := range files {
		fixed, unshown = fixed+file.Fixed, unshown+file.WholeErrors
		for _, line := range file.InForce {
			p.Indented(2).Hanging(page.Plain.On(line))
		}
	}
	if len(files) == 0 {
		return
	}
	var counts []string
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if n := Count(files, severity); n > 0 {
			counts = append(counts, human.Count(n, string(severity)))
		}
	}
	sentences := []page.Text{nil, page.Good.On("No findings."), page.Plain.On(scope(files))}
	if fixed > 0 {
		sentences[0] = page.Plain.On("Fixed " + human.Count(fixed, "finding") + ".")
	}
	if len(counts) > 0 {
		sentences[1] = page.Strong.On(strings.Join(counts, ", ") + ".")
	}
	if unshown > 0 {
		sentences = append(sentences, page.Caution.On("--whole finds "+human.Count(unshown, "error")+" elsewhere."))
	}
	p.Line(page.Join(" ", sentences...))
}
