package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// share never rounds a rare event to 0% or 100%.
func share(part, whole int) string {
	tenths := math.Round(1000 * float64(part) / float64(whole))
	switch {
	case tenths == 0 && part > 0:
		return "under 0.1%"
	case tenths == 1000 && part < whole:
		return "over 99.9%"
	}
	return human.Number(tenths/10) + "%"
}

// SampleSummary returns a sample's shares and percentiles, as three lines.
func SampleSummary(s *sim.Sample) []string {
	percentiles := func(d sim.Distribution, write func(int64) string) string {
		return fmt.Sprintf("min %s, median %s, p90 %s, p99 %s, max %s", write(d.Min), write(d.P50), write(d.P90), write(d.P99), write(d.Max))
	}
	return []string{
		joinPhrases(fmt.Sprintf("Over %s: %s delivered", human.Count(s.Runs, "seed"), share(s.Delivered, s.Runs)),
			phrase{s.Parked > 0, share(s.Parked, s.Runs) + " wait for a restart"},
			phrase{s.FellBack > 0, share(s.FellBack, s.Runs) + " ask a fallback"},
			phrase{true, share(s.MayDuplicate, s.Runs) + " may duplicate"},
			phrase{true, share(s.EarlyRetry, s.Runs) + " retry early"}),
		"time: " + percentiles(s.ElapsedMs, human.Exact),
		"requests: " + percentiles(s.Requests, func(n int64) string { return strconv.FormatInt(n, 10) }),
	}
}

// Sample writes a sample's summary, and a histogram of its times.
func Sample(p page.Page, s *sim.Sample) {
	const width = 30
	for i, line := range SampleSummary(s) {
		p.Indented(2*min(i, 1)).Say(page.Plain, line)
	}
	tallest := 0
	for _, bin := range s.ElapsedMs.Histogram {
		tallest = max(tallest, bin.Runs)
	}
	table := page.NewTable("time", "", "runs")
	for _, bin := range s.ElapsedMs.Histogram {
		cells := int(math.Ceil(width * float64(bin.Runs) / float64(tallest)))
		table.Add(page.Plain.On(human.Range(bin.From, bin.To)), page.Accent.On(strings.Repeat("█", cells)),
			page.Plain.On(share(bin.Runs, s.Runs)))
	}
	p.Indented(2).Table(table)
}
