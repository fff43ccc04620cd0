// Package tables writes the manual's per-release tables from the data that the product uses.
// A page holds one between the lines <!-- table: NAME --> and <!-- end -->, and this package's test keeps it fresh.
package tables

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
)

// Table is rows of Markdown cells, of which the first has the headings.
type Table [][]string

// Markdown returns the table's lines.
func (t Table) Markdown() string {
	var lines []string
	for _, row := range t {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |\n")
	}
	return strings.Join(slices.Insert(lines, 1, strings.Repeat("|---", len(t[0]))+"|\n"), "")
}

// All returns the tables by name. root is the repository's.
func All(root string) (map[string]Table, error) {
	recorded, err := recordings(root)
	return map[string]Table{
		"queue":      byRelease(queueRow, "Replays", "Waits before sends 2 to 5", "Looks at the queue"),
		"previews":   byRelease(previewRow, "Default mode", "A 429, or no connection", "Another 4xx", "A 5xx, reset or timeout"),
		"recovery":   byRelease(recoveryRow, "Retries of one model", "Hints", "In a chat, once the chain has failed"),
		"cooldowns":  byRelease(cooldownRow, "Rate limit", "Timeout", "404", "Overload", "401, 403", "Billing"),
		"coverage":   coverage(),
		"traits":     traitChanges(),
		"recordings": recorded,
	}, err
}

// byRelease returns a table with one row for each run of releases that have the same cells. A release with no cells is left out.
func byRelease(cells func(release.Target) []string, headings ...string) Table {
	table := Table{append([]string{"Releases"}, headings...)}
	var run []string
	for _, target := range release.RecordedIn(release.Config) {
		row := cells(target)
		if row == nil {
			continue
		}
		if !slices.Equal(row, table[len(table)-1][1:]) {
			table, run = append(table, append([]string{""}, row...)), nil
		}
		run = append(run, target.Version)
		table[len(table)-1][0] = render.ReleaseRange(run)
	}
	return table
}
