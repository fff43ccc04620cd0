package testkit

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// LogCase is an excerpt of a real gateway's log, with what the servers saw meanwhile.
type LogCase struct {
	ID, OpenClaw, File, Form string
	Text                     string
	Want                     struct {
		Incidents []LoggedIncident
		Refused   *struct{ Path, Key string } `json:"config_refused"`
	}
}

// LoggedIncident is the truth about one incident.
type LoggedIncident struct {
	Channel, Outcome, Script string
	Chat                     int
	// LogShows is script if the log names every fault, kind if only their sort, or else nothing.
	LogShows   string `json:"log_shows"`
	LogOutcome string `json:"log_outcome"`
	FailoverTo string `json:"failover_to"`
}

// Logged is the outcome as far as the log shows it.
func (i LoggedIncident) Logged() string { return cmp.Or(i.LogOutcome, i.Outcome) }

// Faults lists the script's failures, one for each request.
func (i LoggedIncident) Faults() []string {
	var faults []string
	for word := range strings.FieldsSeq(strings.TrimSuffix(i.Script, "ok")) {
		step, count, _ := strings.Cut(word, "x")
		times, _ := strconv.Atoi(count)
		faults = append(faults, slices.Repeat([]string{step}, max(times, 1))...)
	}
	return faults
}

// LogCases reads testdata/logs.
func LogCases(tb testing.TB) []LogCase {
	tb.Helper()
	cases := Cases[LogCase](tb, Path("testdata", "logs", "cases.jsonl"))
	for i := range cases {
		cases[i].Text = Read(tb, Path("testdata", "logs", cases[i].File))
	}
	return cases
}

// CauseCase is a log, with the causes that it shows.
type CauseCase struct {
	ID, File, Text string
	// Basis is recorded, source or pasted. Lines, if set, are the first and the last of the file that the case has.
	Basis string
	Lines []int
	// Each of Causes must be named, where "a|b" is either, and each of Also may be.
	Want struct{ Causes, Also []string }
}

// CauseCases reads testdata/logs/causes.jsonl.
func CauseCases(tb testing.TB) []CauseCase {
	tb.Helper()
	cases := Cases[CauseCase](tb, Path("testdata", "logs", "causes.jsonl"))
	for i, c := range cases {
		cases[i].Text = Read(tb, Path("testdata", "logs", c.File))
		if c.Lines != nil {
			cases[i].Text = strings.Join(strings.SplitAfter(cases[i].Text, "\n")[c.Lines[0]-1:c.Lines[1]], "")
		}
	}
	return cases
}

// OnLaterDays returns a log so many times over, each copy on a day of its own, so that none is taken for a repeat.
func OnLaterDays(log string, times int) string {
	parts := regexp.MustCompile(`\d{4}-\d\d-\d\dT`).Split(log, -1)
	var all strings.Builder
	for day := range times {
		all.WriteString(strings.Join(parts, time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC).Format("2006-01-02T")))
	}
	return all.String()
}
