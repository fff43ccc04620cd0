package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Cause is why messages went unanswered at one provider or chat channel, and what to do about it.
type Cause struct {
	logs.Finding
	Severity item.Severity `json:"severity"`
	// Text says what happened, and When how often and when. Each of them and Repair is a phrase with no full stop.
	Text    string `json:"text"`
	When    string `json:"-"`
	Repair  string `json:"repair,omitempty"`
	Command string `json:"command,omitempty"`
}

// Item returns the cause for a list of other things. Its topic is the name of the cause.
func (c Cause) Item() item.Item {
	return item.Item{
		Kind: item.Incident, Severity: c.Severity, Topic: item.Topic(c.Cause), Text: c.Text + " (" + c.When + ")",
		Repair: c.Repair, Command: c.Command, File: c.File, Line: c.Lines[0],
	}
}

// causes words a log's findings, and puts the worst and the ongoing first.
func (x *Explainer) causes(summary logs.Summary, refusal *Refusal) []Cause {
	causes := []Cause{}
	for _, f := range summary.Findings {
		w := wordingOf(f)
		c := Cause{Finding: f, Severity: severity(f, summary.LacksWarnings), Text: w.text, Repair: w.repair, Command: w.command}
		c.When = when(f, summary)
		c.addFacts(summary.End, x.gateway(summary.Release))
		c.addFallback(w)
		if refusal != nil && f.Cause == logs.ConfigRefused {
			c.addRefusal(refusal)
		} else if f.Cause == logs.StartBlocked && c.Command == "" {
			c.Command = x.checkCommand(logs.Release{})
		}
		c.fillIn(len(summary.Files) > 1)
		causes = append(causes, c)
	}
	rank := func(c Cause) []int {
		isUnknown, isOver := 0, 1
		if c.Cause == logs.UnknownCause {
			isUnknown = 1 + min(len(c.Shape), 1)
		}
		if c.Ongoing {
			isOver = 0
		}
		return []int{isUnknown, c.Severity.Rank(), isOver, slices.Index(logs.Causes, c.Cause), -c.Count}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return slices.Compare(rank(a), rank(b)) })
	return causes
}

// severity is an error only for a cause that is known to cost answers, and that has not been seen to end.
func severity(f logs.Finding, isInDoubt bool) item.Severity {
	switch {
	case f.Shape != "" || f.Overcome == f.Count && (!f.Ongoing || wordingOf(f).passes || f.IsChat):
		return item.Note
	case !f.Ongoing || f.Overcome == f.Count || isInDoubt || f.Cause == logs.NoReply || f.Cause == logs.UnknownCause:
		return item.Warning
	}
	return item.Error
}

func when(f logs.Finding, summary logs.Summary) string {
	words := []string{"once"}
	if f.Count > 1 {
		words[0] = human.Count(f.Count, "time")
	}
	first, last := f.Start.Clock(summary.End), f.End.Clock(f.Start)
	if f.End.Clock(summary.End) != first && last != "" {
		first += "–" + last
	}
	if first != "" {
		words = append(words, first)
	}
	switch {
	case first == "" || f.Cause == logs.UnknownCause:
		words = append(words, Place(f.Span, len(summary.Files) > 1))
	case f.Ongoing:
		words = append(words, "ongoing")
	default:
		words = append(words, "over")
	}
	return strings.Join(words, ", ")
}

// Place gives a span's lines in words, and their file if namesFile.
func Place(s logs.Span, namesFile bool) string {
	first, last := strconv.Itoa(s.Lines[0]), strconv.Itoa(s.Lines[1])
	place := "lines " + first + "–" + last
	switch {
	case s.EndFile != "":
		return "line " + first + " of " + s.File + " to line " + last + " of " + s.EndFile
	case first == last:
		place = "line " + first
	}
	if namesFile {
		place += " of " + s.File
	}
	return place
}

// addFacts puts in what the log says of this failure beside its cause.
func (c *Cause) addFacts(end logs.Time, g gateway) {
	if c.Answer != "" && c.Answer != string(c.Cause) && c.Variant == "" {
		c.Text += " (" + c.Answer + ")"
	}
	locked, _ := c.Until.Since(end)
	switch {
	case c.Shape != "":
		c.Text = strings.TrimPrefix("["+c.Subsystem+"] ", "[] ") + c.Shape
	case c.Resets != "":
		c.Text += ", and resets " + c.Resets
	case c.Limit > 0:
		c.Text += " at " + human.Rough(c.Limit.Milliseconds())
	case c.Partial:
		c.Text += ", and only its first part arrived"
	case locked > 0 && c.Ongoing:
		c.Text += ", and its key is locked until " + c.Until.Clock(end)
	case c.IsChat && c.Outcome == logs.Parked && c.Variant == "":
		c.Text, c.Repair = c.Text+", and waits in the queue", "OpenClaw sends it again once it can connect; look at the network"
	case c.IsChat && c.Outcome == logs.Failed && wordingOf(c.Finding).passes && c.Variant == "":
		c.Text += ", and is lost unless it arrived"
	case c.Wakes.Clock(end) != "":
		c.Text += "; a turn was put to sleep until " + c.Wakes.Clock(end)
		c.Repair = "send /stop to free the chat"
	}
	switch recovery := g.target.Recovery(); {
	case c.Cause == logs.Billing && recovery != nil:
		c.Repair += ", then wait out OpenClaw's lock on the key, of up to " + human.Rough(recovery.Cooldown(release.Billing).Ms)
	case c.Cause == logs.StreamCut && logs.ErasOf(g.target.Version) == logs.Before8:
		c.Repair = "this release does not retry that: upgrade"
	case c.Cause == logs.LoginExpired && c.Channel == "claude-cli":
		c.Command = "claude auth login"
	}
}

// addFallback says whether a fallback has helped, or would.
func (c *Cause) addFallback(w wording) {
	switch {
	case c.Overcome == c.Count && w.passes:
		c.Repair = "nothing needs doing: each time a retry or a fallback got through"
	case c.Overcome == c.Count && !c.IsChat && c.Repair != "":
		c.Text += "; another model or key answered"
	case c.Pinned:
		c.Repair += "; that chat's /model has switched the fallbacks off, and /model default undoes it"
	case w.fallbackHelps && !c.HasFallback:
		c.Repair, c.Command = c.Repair+", or add a fallback on another provider", addFallback
		if c.Wakes.String() != "" {
			c.Repair = "add a fallback on another provider, which is asked in place of a long wait"
		}
	}
}

func (c *Cause) addRefusal(r *Refusal) {
	const mostNamed = 3
	var problems []string
	for _, p := range r.Problems[:min(len(r.Problems), mostNamed)] {
		if p.Key == "" {
			problems = append(problems, p.Path+" has a wrong value")
		} else {
			problems = append(problems, strings.TrimPrefix(p.Path+"."+p.Key, "<root>.")+" is no key")
		}
	}
	if c.Command = r.Command; len(problems) > 0 {
		c.Text += ": " + human.List(problems)
	}
}

// fillIn replaces the wordings' placeholders. Where the log names no provider or channel, the sentence does without.
func (c *Cause) fillIn(namesFile bool) {
	who, model := string(c.Channel), strings.TrimSuffix(string(c.Channel)+"/"+c.Model, "/")
	c.Command = strings.ReplaceAll(c.Command, "{who}", cmp.Or(who, "NAME"))
	last := logs.Span{File: cmp.Or(c.EndFile, c.File), Lines: [2]int{c.Lines[1], c.Lines[1]}}
	pairs := []string{"{who}", who, "{model}", model, "{line}", Place(last, namesFile)}
	if who == "" {
		unnamed := map[bool]string{false: "the provider", true: "the channel"}[c.IsChat]
		pairs = append([]string{
			"the {who} ", "the ", "this {who} ", "this ", "a {who} ", "a ", "incoming {who} ", "incoming ", "{who}", unnamed, "{model}", "the model",
		}, pairs...)
	}
	names := strings.NewReplacer(pairs...)
	c.Text, c.Repair = names.Replace(c.Text), strings.TrimPrefix(names.Replace(c.Repair), "; ")
}
