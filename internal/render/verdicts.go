package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/human"
	"github.com/retrylint/retrylint/internal/paint"
	"github.com/retrylint/retrylint/internal/whatif"
)

// Verdicts writes a line for each test and, for each that fails, the run that broke it.
func Verdicts(w io.Writer, verdicts []expect.Verdict, ink paint.Palette) {
	const indent = "     "
	failed := 0
	for _, v := range verdicts {
		about := fmt.Sprintf("[%s, %s]", v.OpenClaw.Version, v.OpenClaw.Evidence)
		if v.Passed {
			fmt.Fprintln(w, ink.Good.On("ok  "), v.Name, ink.Faint.On(about))
		} else {
			failed++
			fmt.Fprintln(w, ink.Bad.On("FAIL"), v.Name, ink.Faint.On("("+v.Place+")"))
			fmt.Fprintf(w, "%sExpected %s on %s.\n", indent, human.List(v.Broken), v.OpenClaw)
		}
		if !v.Passed || v.Bounds.Sampled {
			fmt.Fprintf(w, "%s%s.\n", indent, whatif.Spread(v.Bounds))
		}
		for _, warning := range v.Warnings {
			fmt.Fprintln(w, indent+ink.Caution.On("warning:"), warning)
		}
		if v.Timeline != nil {
			fmt.Fprintf(w, "%sThis run %s:\n", indent, strings.Replace(whatif.Ending(v.Timeline.Result), "delivered", "was delivered", 1))
			Requests(w, v.Timeline, indent+"  ", ink)
			for _, caveat := range v.Timeline.Caveats {
				fmt.Fprintln(w, indent+ink.Faint.On(caveat))
			}
			fmt.Fprintln(w)
		}
	}
	fmt.Fprintf(w, "%d passed, %d failed\n", len(verdicts)-failed, failed)
}
