// Package status ranks what the other packages know of one gateway, the worst first. It analyses nothing itself.
package status

import (
	"slices"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/risk"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Options say what to look at.
type Options struct {
	// Release is the one that the user named, if any.
	Release string
	// Since leaves out older lines of the log. If it is zero, the log's last day is read.
	Since, Now time.Time
	// Flags name the same config and release in another command.
	Flags []string
}

// Report is what is wrong with a gateway, and what could be.
type Report struct {
	OpenClaw release.Claim `json:"openclaw"`
	Config   string        `json:"config"`
	Start    lint.Verdict  `json:"start"`
	// Items are in the order of their kinds: start, incident, risk, upgrade, uncovered.
	Items []item.Item `json:"items"`
	// HasLog says that a log was read, so that having no incident means something.
	HasLog bool `json:"-"`
}

// Remark is the topic of an item that asks for nothing to be done, and so is listed only on request.
const Remark item.Topic = "remark"

// Of returns the report on a config, its gateway's log and its weak points.
func Of(c *config.Config, o Options) (*Report, error) {
	checked, err := check.Config(c, check.Options{Release: o.Release})
	if err != nil {
		return nil, err
	}
	r := &Report{OpenClaw: checked.Claim(), Config: c.Name(), Start: checked.Verdict(), Items: []item.Item{}}
	start, doubts := findings(checked, o.Flags)
	causes, unread := r.readLog(c, o)
	points, unplayed := weakPoints(checked, o)

	r.Items = append(r.Items, start...)
	for _, cause := range causes {
		r.Items = append(r.Items, cause.Item)
	}
	r.Items = append(r.Items, rankRisks(points, append(doubts, risk.SwitchedOff(c)...), causes)...)
	r.Items = append(r.Items, compare.UpgradeItems(c, checked.Target, o.Flags...)...)
	r.Items = slices.Concat(r.Items, guessedRelease(checked), unread, unplayed)
	return r, nil
}

// Count returns how many items of a kind have a severity.
func (r *Report) Count(kind item.Kind, severity item.Severity) (n int) {
	for _, it := range r.Items {
		if it.Kind == kind && it.Severity == severity {
			n++
		}
	}
	return n
}

// findings splits the linter's into those that bear on a start and, as risks, the rest.
func findings(checked check.Result, flags []string) (start, rest []item.Item) {
	for i, it := range checked.Items() {
		it = withFlags(it, flags)
		switch {
		case it.Kind == item.Upgrade: // compare says it better
		case it.Severity == item.Error || checked.Findings[i].MayStop():
			start = append(start, it)
		case it.Severity == item.Note:
			it.Kind, it.Topic = item.Risk, Remark
			rest = append(rest, it)
		default:
			it.Kind = item.Risk
			rest = append(rest, it)
		}
	}
	slices.SortStableFunc(start, bySeverity)
	return start, rest
}

func bySeverity(a, b item.Item) int { return a.Severity.Rank() - b.Severity.Rank() }

// withFlags makes the linter's command name the same config and release.
func withFlags(it item.Item, flags []string) item.Item {
	if it.Command != "" {
		it.Command += strings.TrimPrefix(safetext.Command(flags...), safetext.Command())
	}
	return it
}

// readLog returns the causes in the gateway's log, and items for what could not be read.
func (r *Report) readLog(c *config.Config, o Options) ([]explain.Seen, []item.Item) {
	if !c.IsLive() && c.Root.Get("logging", "file") == nil {
		return nil, uncovered("no log was read, as this machine's OpenClaw does not load this config")
	}
	causes, err := explain.LiveCauses(c, explain.Options{Release: o.Release, Since: o.Since, Now: o.Now})
	r.HasLog = causes != nil && err == nil
	// A log cannot show that its config has since been mended.
	for i, cause := range causes {
		if cause.Topic == item.Topic(logs.ConfigRefused) && r.Start == lint.Starts {
			causes[i].Severity, causes[i].Command = item.Warning, "openclaw gateway restart"
			causes[i].Repair = "the file shows no error now; start the gateway, if you have not"
		}
	}
	slices.SortStableFunc(causes, func(a, b explain.Seen) int { return a.Severity.Rank() - b.Severity.Rank() })
	if err == nil {
		return causes, nil
	}
	unread := uncovered(err.Error())
	if len(causes) > 0 { // they may be out of date
		unread[0].Severity = item.Warning
	}
	return causes, unread
}

// weakPoints returns the simulator's, and items for what it could not play.
func weakPoints(checked check.Result, o Options) (points []risk.Point, unplayed item.List) {
	c := checked.Config
	if checked.IsRefused() && len(lint.Blockers(c, checked.Target)) > 0 {
		return nil, uncovered("outages are not simulated until the config's errors are mended")
	}
	return risk.Of(c, risk.Options{Inputs: effective.Inputs{Release: o.Release}, Flags: o.Flags, IsRefused: checked.Verdict() == lint.Refuses})
}

// rankRisks puts first the weak points that the log has just shown, and then the rest by severity.
func rankRisks(points []risk.Point, doubts []item.Item, causes []explain.Seen) []item.Item {
	var shown, rest []item.Item
	hasUnavoidable := false
	for _, p := range points {
		if p.Topic == risk.Unavoidable && hasUnavoidable {
			p.Topic = Remark
		}
		hasUnavoidable = hasUnavoidable || p.Topic == risk.Unavoidable
		wasSeen := slices.ContainsFunc(causes, func(c explain.Seen) bool {
			return c.Channel == p.Channel && slices.Contains(p.Causes, string(c.Topic))
		})
		if wasSeen && p.Topic != risk.Unavoidable && p.Topic != Remark {
			p.Severity = item.Warning
			shown = append(shown, p.Item)
		} else {
			rest = append(rest, p.Item)
		}
	}
	rest = append(rest, doubts...)
	slices.SortStableFunc(rest, bySeverity)
	return append(shown, rest...)
}

// guessedRelease says that nothing named the release. That is a warning where the guess has led to a refusal.
func guessedRelease(checked check.Result) []item.Item {
	if checked.Target.Source != release.FromDefault {
		return nil
	}
	guess := uncovered("your release is not known")
	if guess[0].Repair = "name it with --openclaw VERSION"; checked.IsRefused() && checked.Config.Root != nil {
		guess[0].Severity = item.Warning
	}
	return guess
}

func uncovered(text string) []item.Item {
	return []item.Item{{Kind: item.Uncovered, Severity: item.Note, Text: text}}
}
