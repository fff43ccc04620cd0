package manual

import (
	"io"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Releases writes where each recorded release departs from the documented policy.
func Releases(w io.Writer) error {
	p := page.Markdown(w)
	p.Line(page.Plain.On("With the default settings; "), page.Strong.On("bold").And(
		" marks what differs from the documented policy. Only recorded releases are listed. "+render.SurvivesLegend+" "+render.NotSimulated))
	for _, channel := range sim.Channels() {
		for _, operation := range whatif.Operations(channel) {
			if err := writeOtherEnds(p, channel, operation); err != nil {
				return err
			}
		}
	}
	return nil
}

// column is one behaviour, and the releases that share it.
type column struct {
	releases []string
	cells    []string
}

func writeOtherEnds(p page.Page, channel sim.Channel, operation string) error {
	documented, err := whatif.Resolve(config.Loader{}.Defaults(), effective.Inputs{Channel: channel, Operation: operation})
	if err != nil {
		return err
	}
	var faults []string
	behaviours := func(k *whatif.Case) (cells []string) {
		faults = nil
		for _, e := range k.Effects() {
			faults, cells = append(faults, e.Fault), append(cells, render.Behaviour(e))
		}
		return cells
	}
	promised := behaviours(documented)
	var columns []column
	for _, target := range release.RecordedIn(documented.Area()) {
		k, err := documented.On(target.Version)
		if err != nil {
			return err
		}
		if cells, last := behaviours(k), len(columns)-1; last >= 0 && slices.Equal(cells, columns[last].cells) {
			columns[last].releases = append(columns[last].releases, target.Version)
		} else {
			columns = append(columns, column{[]string{target.Version}, cells})
		}
	}

	table := page.NewTable("fault", release.Documented)
	for _, c := range columns {
		table.Headings = append(table.Headings, render.ReleaseRange(c.releases))
	}
	for i, fault := range faults {
		row := []page.Text{page.Code.On(fault), page.Plain.On(promised[i])}
		for _, c := range columns {
			if c.cells[i] == promised[i] {
				row = append(row, page.Plain.On("the same"))
			} else {
				row = append(row, page.Strong.On(c.cells[i]))
			}
		}
		table.Add(row...)
	}
	p.Heading(2, page.Plain, string(channel)+" "+operation)
	p.Table(table)
	return nil
}
