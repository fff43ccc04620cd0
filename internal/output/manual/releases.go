package manual

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Releases writes where each recorded release departs from the documented policy.
func Releases(w io.Writer) error {
	fmt.Fprintf(w, "With the default settings; **bold** marks a departure. Only recorded releases are listed. %s %s\n\n",
		render.SurvivesLegend, render.NotSimulated)
	for _, channel := range sim.Channels() {
		for _, operation := range whatif.Operations(channel) {
			if err := writeDepartures(w, channel, operation); err != nil {
				return err
			}
		}
	}
	writeCoverage(w)
	writeChanges(w)
	return nil
}

// column is one behaviour, and the releases that share it.
type column struct {
	releases []string
	cells    []string
}

func writeDepartures(w io.Writer, channel sim.Channel, operation string) error {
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

	table := render.Table{{"fault", release.Documented}}
	for i, fault := range faults {
		table.Add(render.Code(fault), promised[i])
	}
	for _, c := range columns {
		table[0] = append(table[0], render.ReleaseRange(c.releases))
		for i, cell := range c.cells {
			shown := "the same"
			if cell != promised[i] {
				shown = "**" + cell + "**"
			}
			table[i+1] = append(table[i+1], shown)
		}
	}
	fmt.Fprintf(w, "## %s %s\n\n", channel, operation)
	table.Markdown(w)
	return nil
}

func writeChanges(w io.Writer) {
	fmt.Fprint(w, "## What changes with each release\n\nA release that is not listed behaves like the nearest earlier one on its line. "+
		"[Replies](replies.md) and [whole turns](fallback.md) have tables of their own.\n\n")
	table := render.Table{{"release", "against", "changes"}}
	for _, c := range release.Changes() {
		var changes []string
		for _, trait := range c.Gains {
			changes = append(changes, trait.Description())
		}
		for _, trait := range c.Loses {
			changes = append(changes, "Not so: "+trait.Description())
		}
		table.Add(c.Version, c.Base, cmp.Or(strings.Join(changes, "<br>"), "None"))
	}
	table.Markdown(w)
}
