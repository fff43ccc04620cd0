package manual

import (
	"fmt"
	"io"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
)

// writeCoverage says which releases are recorded in which area.
func writeCoverage(w io.Writer) {
	var all []string
	targets := release.RecordedIn(release.Config)
	for _, t := range targets {
		all = append(all, t.Version)
	}
	fmt.Fprintf(w, "## What is recorded\n\nThe stable releases are %s. "+
		"A result about any other version or area says `inferred`, or that it is unknown.\n\n",
		strings.Join(all, ", "))

	table := render.Table{{"area", "releases", "which"}}
	add := func(area string, isRecorded func(release.Target) bool) {
		count, ranges := recordedRanges(targets, isRecorded)
		table.Add(area, fmt.Sprint(count), strings.Join(ranges, "; "))
	}
	in := func(area release.Area) func(release.Target) bool {
		return func(t release.Target) bool { return t.IsRecorded(area) }
	}
	add("Retry settings", in(release.Config))
	add("Telegram sends and replies", in(release.Telegram|release.Replies))
	add("Discord sends and replies", in(release.Discord|release.Replies))
	add("Model calls", in(release.ModelTurns|release.ModelRequests))
	add("Whole turns", in(release.ModelRuns))
	add("The whole config", func(t release.Target) bool { return keys.For(t).Exact })
	add("The start-up migration", func(t release.Target) bool { return fates.Release(t.Version).IsRecorded() })
	table.Markdown(w)
}

func recordedRanges(targets []release.Target, isRecorded func(release.Target) bool) (count int, ranges []string) {
	var run []string
	for i, t := range targets {
		if !isRecorded(t) {
			continue
		}
		count, run = count+1, append(run, t.Version)
		if i == len(targets)-1 || !isRecorded(targets[i+1]) {
			ranges, run = append(ranges, render.ReleaseRange(run)), nil
		}
	}
	return count, ranges
}
