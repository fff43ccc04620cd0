package manual

import (
	"fmt"
	"io"

	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
)

// Scripts writes a section for each of a user's own tests: its timeline, and whether the expectation holds.
func Scripts(w io.Writer, tests []expect.Test, gallery *Gallery) error {
	p := page.Markdown(w)
	for _, t := range tests {
		verdict, err := t.Check()
		if err != nil {
			return err
		}
		s, err := simulateAtMiddleDraw(t.Case)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Place, err)
		}
		p.Heading(2, page.Plain, t.Name)
		result := page.Plain.On("The expectation holds.")
		if !verdict.Passed {
			result = page.Strong.On("The test fails.").And(" " + render.WhyFailed(verdict))
		}
		subject := page.Code.On(t.Case.Name() + " " + s.Operation).And(" on " + s.OpenClaw.String() + ", with the script ")
		p.Line(subject, page.Code.On(s.Script).And(". "), result)
		p.Items(verdict.Warnings...)
		if len(s.Requests) > longestScript {
			p.Say(page.Plain, render.Outlook(s.Operation, s.Bounds)+".")
			continue
		}
		gallery.timeline(p, t.Name, s)
	}
	return nil
}

func simulateAtMiddleDraw(k *whatif.Case) (*whatif.Simulation, error) {
	in := k.Inputs()
	in.Draw = new(middleDraw)
	k, err := whatif.Resolve(k.Config(), in)
	if err != nil {
		return nil, err
	}
	return k.Simulate()
}

// longestScript is the most requests that are worth a table.
const longestScript = 100
