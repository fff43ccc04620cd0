package render

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Verdicts writes a line for each test and, for each that fails, the run that broke it.
func Verdicts(p page.Page, verdicts []expect.Verdict) {
	failed, warned := 0, 0
	for _, v := range verdicts {
		writeVerdict(p, v)
		warned += len(v.Warnings)
		if !v.Passed {
			failed++
		}
	}
	tally := fmt.Sprintf("%d passed, %d failed", len(verdicts)-failed, failed)
	p.Say(page.Plain, joinPhrases(tally, phrase{warned > 0, human.Count(warned, "warning")}))
}

func writeVerdict(p page.Page, v expect.Verdict) {
	const labelWidth = len("FAIL ")
	below := p.Indented(labelWidth)
	if v.Passed {
		p.Labelled(page.Good.On("ok"), labelWidth, page.Plain.On(v.Name))
	} else {
		p.Labelled(page.Bad.On("FAIL"), labelWidth, page.Plain.On(v.Name), page.Faint.On(" ("+v.Place+")"))
		below.Say(page.Plain, WhyFailed(v))
	}
	below.Say(page.Faint, v.OpenClaw.String()+"; "+configName(v.Config)+fromAccount(v.Account.String()))
	below.Say(page.Faint, Outlook(v.Operation, v.Bounds)+".")
	for _, warning := range v.Warnings {
		below.Line(page.Caution.On("warning:").And(" " + warning.Text))
	}
	if v.Then != nil {
		below.Line(page.Hint.On("note:").And(" " + otherEnding(v.Then)))
	}
	if v.Timeline == nil {
		return
	}
	below.Say(page.Plain, "A run that breaks it: "+Verdict(v.Timeline)+".")
	joined := v.Timeline.Joined()
	requestRows(below, joined, Rows(joined))
	for _, caveat := range v.Timeline.Caveats {
		below.Say(page.Faint, caveat)
	}
	p.Gap()
}

// WhyFailed says in a sentence why a test did not pass.
func WhyFailed(v expect.Verdict) string {
	if len(v.Broken) == 0 && v.Bounds.Runtime != "" {
		return "Not proved: the model runs in " + v.Bounds.Runtime + ", which is not simulated."
	}
	if len(v.Broken) == 0 {
		return "Not proved: no seed breaks it, but the run can go too many ways to follow. Simplify the script."
	}
	return "Expected " + human.List(v.Broken) + "."
}

func otherEnding(whole *expect.Whole) string {
	return fmt.Sprintf("only %s was judged, and %s ends otherwise. %s. To test that, add operation: %q.",
		FirstPart(whole.Operation), WholeName(whole.Operation), Outlook(whole.Operation, whole.Bounds), whole.Operation)
}
