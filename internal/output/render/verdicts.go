package render

import (
	"fmt"
	"io"

	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

const verdictIndent = "     "

// Verdicts writes a line for each test and, for each that fails, the run that broke it.
func Verdicts(w io.Writer, verdicts []expect.Verdict, ink paint.Palette) {
	failed, warned := 0, 0
	for _, v := range verdicts {
		writeVerdict(w, v, ink)
		warned += len(v.Warnings)
		if !v.Passed {
			failed++
		}
	}
	fmt.Fprintln(w, joinPhrases(fmt.Sprintf("%d passed, %d failed", len(verdicts)-failed, failed), phrase{warned > 0, human.Count(warned, "warning")}))
}

func writeVerdict(w io.Writer, v expect.Verdict, ink paint.Palette) {
	say := func(text string) { fmt.Fprintln(w, hang(verdictIndent+text, len(verdictIndent), ink)) }
	if v.Passed {
		fmt.Fprintln(w, ink.Good.On("ok  "), v.Name)
	} else {
		fmt.Fprintln(w, ink.Bad.On("FAIL"), v.Name, ink.Faint.On("("+v.Place+")"))
		say(WhyFailed(v))
	}
	say(ink.Faint.On(fmt.Sprintf("%s; %s%s", v.OpenClaw, configName(v.Config), accountList([]safetext.Name{v.Account}, plain))))
	say(ink.Faint.On(Outlook(v.Operation, v.Bounds) + "."))
	for _, warning := range v.Warnings {
		say(ink.Caution.On("warning:") + " " + warning.Text)
	}
	if v.Then != nil {
		say(ink.Hint.On("note:") + " " + otherEnding(v.Then))
	}
	if v.Timeline == nil {
		return
	}
	say("A run that breaks it: " + Verdict(v.Timeline) + ".")
	Requests(w, v.Timeline, verdictIndent+"  ", ink)
	for _, caveat := range v.Timeline.Caveats {
		say(ink.Faint.On(caveat))
	}
	fmt.Fprintln(w)
}

// WhyFailed says in a sentence why a test did not pass.
func WhyFailed(v expect.Verdict) string {
	if len(v.Broken) == 0 {
		return "Not proved: no seed breaks it, but the run can go too many ways to follow. Simplify the script."
	}
	return "Expected " + human.List(v.Broken) + "."
}

func otherEnding(story *expect.Story) string {
	return fmt.Sprintf("only %s was judged, and %s ends otherwise. %s. To test that, add operation: %q.",
		FirstPart(story.Operation), StoryName(story.Operation), Outlook(story.Operation, story.Bounds), story.Operation)
}
