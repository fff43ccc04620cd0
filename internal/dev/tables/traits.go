package tables

import (
	"cmp"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// traitChanges lists the traits that each release gains and loses.
func traitChanges() Table {
	table := Table{{"Release", "Against", "Changes"}}
	for _, c := range release.Changes() {
		var changes []string
		for _, trait := range c.Gains {
			changes = append(changes, trait.Description())
		}
		for _, trait := range c.Loses {
			changes = append(changes, "Not so: "+trait.Description())
		}
		table = append(table, []string{c.Version, c.Base, cmp.Or(strings.Join(changes, "<br>"), "None")})
	}
	return table
}
