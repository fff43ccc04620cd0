// Package explain says what happened in a log. It words each cause that package logs finds, with its repair. For each incident it
// works out the simulation that replays it, and asks the simulator what would have changed it.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Report is what some logs show.
type Report struct {
	// Causes has the worst and the ongoing first.
	Causes []Cause `json:"causes"`
	// Since is the time before which lines were left out, if any were.
	Since time.Time `json:"since,omitzero"`
	// OpenClaw is the release at the end of the last log. Each incident has its own.
	OpenClaw Release `json:"openclaw"`
	// Config is the name of the one used for replays, or "" for the built-in defaults.
	Config  string      `json:"config"`
	Logs    []logs.File `json:"logs"`
	Total   int         `json:"total"`
	Summary []Tally     `json:"summary"`
	Refusal *Refusal    `json:"config_refused,omitempty"`
	Notes   []string    `json:"notes,omitempty"`
	// NeverLogged is what can go wrong on this release without leaving a line.
	NeverLogged []string `json:"never_logged"`
	// Recent are the last incidents, oldest first.
	Recent []Incident `json:"-"`

	end  time.Time
	stop *item.Item // set if the logs end with the gateway stopped
}

// Tally counts the incidents that began and ended alike.
type Tally struct {
	Target           string       `json:"target"`
	Cause            string       `json:"cause"`
	Outcome          logs.Outcome `json:"outcome"`
	FallbackAnswered bool         `json:"fallback_answered"`
	Count            int          `json:"count"`
}

// Refusal is a config that the gateway refused, with the command that checks it.
type Refusal struct {
	*logs.Refusal
	Command string `json:"command"`
}

// Options say what to read, and what to keep of it.
type Options struct {
	// Release is the one that the user named, if any.
	Release string
	// Since leaves out older lines. Now is set for logs that are still being written, so that their silence counts.
	Since, Now time.Time
	// Keep is how many of the last incidents the report has. Each, if not nil, gets every one as it is found.
	Keep int
	Each func(Incident)
}

// Explainer reads logs against one config. Its memory does not grow with them.
type Explainer struct {
	*logs.Reader
	config  *config.Config
	options Options

	recent  []*logs.Incident
	total   int
	tallies map[Tally]int

	gateways map[logs.Release]gateway
	replays  map[string]Incident
	// advised counts the replays that have next steps, and limited says that some incident went without either.
	advised int
	limited bool
}

// New returns an explainer. The names of the logs that it reads must be fit to print.
func New(c *config.Config, o Options) *Explainer {
	x := &Explainer{config: c, options: o, tallies: map[Tally]int{}, gateways: map[logs.Release]gateway{}, replays: map[string]Incident{}}
	x.Reader = logs.NewReader(o.Since, func(found *logs.Incident) {
		x.count(found)
		x.recent = append(x.recent, found)
		x.recent = x.recent[max(0, len(x.recent)-o.Keep):]
		if o.Each != nil {
			o.Each(x.explain(found))
		}
	})
	return x
}

func (x *Explainer) count(found *logs.Incident) {
	const mostKinds = 200
	kind := Tally{Target: found.Target(), Cause: decidingFault(found), Outcome: found.Outcome}
	kind.FallbackAnswered = found.Turn != nil && found.Outcome == logs.Failed && found.Turn.Outcome == logs.Delivered
	if x.tallies[kind] == 0 && len(x.tallies) >= mostKinds {
		kind.Target, kind.Cause = "others", "various"
	}
	x.tallies[kind]++
	x.total++
}

// Report ends the reading. It words the causes, explains the last incidents, and sums up all.
func (x *Explainer) Report() *Report {
	summary := x.Close(x.options.Now)
	g := x.gateway(summary.Release)
	r := &Report{
		OpenClaw: g.release, Config: g.config.Name(), Logs: summary.Files, Total: x.total, Summary: []Tally{},
		NeverLogged: neverLogged(g.release, g.config), end: summary.End.Date(),
	}
	if summary.Skipped > 0 {
		r.Since = x.options.Since
	}
	if seen := summary.Refusal; seen != nil {
		r.Refusal = &Refusal{seen, x.checkCommand(seen.Release)}
	}
	r.Causes = x.causes(summary, r.Refusal)
	for kind, count := range x.tallies {
		kind.Count = count
		r.Summary = append(r.Summary, kind)
	}
	slices.SortFunc(r.Summary, func(a, b Tally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))) })
	// The latest matter most, so they are the first to draw on the limits.
	r.Recent = make([]Incident, len(x.recent))
	for i, seen := range slices.Backward(x.recent) {
		r.Recent[i] = x.explain(seen)
	}
	if at := summary.Stopped; at.File != "" {
		r.stop = &item.Item{
			Kind: item.Incident, Severity: item.Error, Topic: "stopped", File: at.File, Line: at.Lines[0],
			Text: "the gateway was told to stop at " + cmp.Or(at.Start.Clock(summary.End), Place(at, len(summary.Files) > 1)) +
				", and the log shows no start after that",
			Repair: "start it, unless it is meant to be off", Command: x.inProfile("openclaw gateway restart"),
		}
		r.Notes = []string{r.stop.Text}
	}
	r.Notes = append(r.Notes, x.notes(summary, g)...)
	return r
}

// notes returns what is wrong with the logs or the config, and makes the report less than whole.
func (x *Explainer) notes(summary logs.Summary, g gateway) (notes []string) {
	note := func(applies bool, format string, values ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, values...))
		}
	}
	understood, background := 0, 0
	for _, f := range summary.Files {
		understood, background = understood+f.Understood, background+f.Background
		note(f.CutAt > 0, "the lines of %s are cut at %d columns, so causes may be missing or vague; save it whole, as with `> FILE`",
			f.Name, f.CutAt)
	}
	note(understood == 0 && len(summary.Findings) == 0, "no line is one that OpenClaw prints about a message; is this the gateway's log?")
	note(understood > 0 && summary.LacksWarnings,
		"the log has no warning at all; OpenClaw writes those to standard error, so if this is standard output alone, add 2>&1")
	note(summary.Repeats > 0, "the log is doubled: %s that came again counted once", human.Count(summary.Repeats, "line"))
	note(summary.JumpsBack.File != "", "the times go back at %s, as where logs are joined out of order; an incident there may be split",
		Place(summary.JumpsBack, len(summary.Files) > 1))
	note(!x.options.Since.IsZero() && summary.End.Date().IsZero() && understood > 0, "the lines have no dates, so all of them were read")
	note(background > 0, "left out: %s that no turn waited for, as OpenClaw also calls models in the background",
		human.Count(background, "failed model request"))
	note(g.config != x.config && x.total > 0, "the config has errors, which `retrylint check` lists, so the replays use the built-in defaults")
	note(x.limited, "there are so many different incidents that some have no replay or no next step; --since gives them a shorter log")
	return notes
}
