package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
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
	causes, g := []Cause{}, x.gateway(summary.Release)
	for _, f := range summary.Findings {
		w := wordingOf(f)
		c := Cause{Finding: f, Severity: severity(f, summary.LacksWarnings), Text: w.text, Repair: w.repair, Command: w.command}
		c.When = when(f, summary)
		c.addFacts(summary, g)
		x.addFallback(&c, w, g, summary.Findings)
		if refusal != nil && f.Cause == logs.ConfigRefused {
			c.addRefusal(refusal)
		} else if f.Cause == logs.StartBlocked && c.Command == "" {
			c.Command = x.checkCommand(logs.Release{})
		}
		c.fillIn(len(summary.Files) > 1)
		c.Command = x.inProfile(c.Command)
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
		return []int{isUnknown, c.Severity.Rank(), isOver, wordingOf(c.Finding).rank, -c.Count}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return slices.Compare(rank(a), rank(b)) })
	return causes
}

// inProfile points one of OpenClaw's commands at the config's profile, so that it does not act on another gateway.
func (x *Explainer) inProfile(command string) string {
	if rest, isOpenClaws := strings.CutPrefix(command, "openclaw "); isOpenClaws && x.config.Profile() != "" {
		return "openclaw --profile " + safetext.Escape(safetext.ShellWord(x.config.Profile())) + " " + rest
	}
	return command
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
func (c *Cause) addFacts(summary logs.Summary, g gateway) {
	if c.Answer != "" && c.Answer != string(c.Cause) && c.Variant == "" {
		c.Text += " (" + c.Answer + ")"
	}
	end := summary.End
	locked, _ := c.Until.Since(summary.Now)
	slept, hasSlept := c.Wakes.Since(c.End)
	switch {
	case c.Shape != "":
		c.Text = strings.TrimPrefix("["+c.Subsystem+"] ", "[] ") + c.Shape
	case c.Resets != "":
		c.Text += ", and resets " + c.Resets
	case c.Limit > 0:
		c.Text += " after " + human.Rough(c.Limit.Milliseconds())
	case c.Partial:
		c.Text += ", and only its first part arrived"
	case locked > 0 && c.Ongoing && c.Cause == logs.Cooldown:
		c.Text += " until " + c.Until.Clock(end)
	case locked > 0 && c.Ongoing:
		c.Text += ", and OpenClaw will not ask it again until " + c.Until.Clock(end)
	case c.IsChat && c.Outcome == logs.Parked && c.Variant == "":
		c.Text, c.Repair = c.Text+", and waits in the queue", "OpenClaw sends it again once it can connect; look at the network"
	case c.IsChat && c.Outcome == logs.Failed && wordingOf(c.Finding).passes && c.Variant == "":
		c.Text += ", and may be lost"
	case hasSlept && c.Ongoing:
		c.Text += "; a turn was put to sleep until " + c.Wakes.Clock(end)
		c.Repair = "send /stop to free the chat"
	case hasSlept:
		c.Text += "; a turn was put to sleep for " + human.Rough(slept.Milliseconds())
	}
	if recovery := g.target.Recovery(); c.Cause == logs.Billing && recovery != nil {
		lockMs := recovery.Cooldown(release.Billing).Ms
		if age, _ := summary.Now.Since(c.End); locked > 0 || age.Milliseconds() < lockMs {
			c.Repair += ", then wait out OpenClaw's lock on the key, of up to " + human.Rough(lockMs)
		}
	} else if c.Cause == logs.StreamCut && logs.ErasOf(g.target.Version) == logs.Before8 {
		c.Repair = "this release does not retry that: upgrade"
	}
}

// addFallback says whether a fallback has helped, or would.
func (x *Explainer) addFallback(c *Cause, w wording, g gateway, all []logs.Finding) {
	switch {
	case c.Overcome == c.Count && w.passes:
		c.Repair = "nothing needs doing: each time a retry or a fallback got through"
	case c.Overcome == c.Count && !c.IsChat && c.Repair != "":
		c.Text += "; another model or key answered"
	case c.Pinned:
		c.Repair += "; that chat's /model has switched the fallbacks off, and /model default undoes it"
	case w.fallbackHelps && !c.HasFallback:
		add, command := x.newFallback(g, c.Finding, all)
		c.Command = command
		switch {
		case c.Wakes.String() != "":
			c.Repair = add + "; it is asked in place of a long wait"
		case !c.Ongoing && (c.Cause == logs.Overloaded || c.Cause == logs.ServerError):
			c.Repair = add // there is nothing left to wait for
		default:
			c.Repair += ", or " + add
		}
	}
}

// newFallback returns the advice to add a fallback, and the command for it, or else the key to set.
// Its model is of a provider that has not failed too.
func (x *Explainer) newFallback(g gateway, f logs.Finding, all []logs.Finding) (repair, command string) {
	repair = "add a fallback on another provider that you have a key for"
	var agents []config.Agent
	var inUse []string
	for _, agent := range g.config.Agents() {
		chain := g.models().Chain(agent)
		if !chain.IsNamed() || f.Channel != "" && chain.Models[0].Provider != string(f.Channel) {
			continue
		}
		agents, inUse = append(agents, agent), append(inUse, chain.Models[0].Provider)
	}
	// The command would rewrite the user's own file, even if its errors keep it out of the replays.
	if place, byCommand := whatif.FallbackPlace(x.config, agents); !byCommand {
		return repair + ", in " + place, ""
	}
	isKnown := f.Channel != "" || len(inUse) > 0
	for _, other := range all {
		inUse = append(inUse, string(other.Channel))
	}
	if spare := whatif.SpareModels(g.target, inUse...); len(spare) > 0 && isKnown {
		command = whatif.AddFallback + spare[0]
	}
	return repair, command
}

func (c *Cause) addRefusal(r *Refusal) {
	const mostNamed = 3
	var problems []string
	for _, p := range r.Problems {
		if p.Key == "" {
			problems = append(problems, p.Path+" has an error")
		} else {
			problems = append(problems, strings.TrimPrefix(p.Path+"."+p.Key, "<root>.")+" is no key")
		}
	}
	c.Command = r.Command
	if len(problems) > 0 {
		c.Text += ": " + human.Few(problems, mostNamed, "other problem")
	}
}

// fillIn replaces the wordings' placeholders. Where the log names no provider or channel, the sentence does without.
func (c *Cause) fillIn(namesFile bool) {
	who, model := string(c.Channel), strings.TrimSuffix(string(c.Channel)+"/"+c.Model, "/")
	c.Command = strings.ReplaceAll(c.Command, "{who}", cmp.Or(who, "NAME"))
	line := Place(logs.Span{File: cmp.Or(c.EndFile, c.File), Lines: [2]int{c.Lines[1], c.Lines[1]}}, namesFile)
	if c.Words != "" {
		line += ` ("` + strings.Trim(c.Words, " :;") + `")`
	}
	pairs := []string{"{who}", who, "{model}", model, "{line}", line}
	if who == "" {
		unnamed := map[bool]string{false: "the provider", true: "the channel"}[c.IsChat]
		pairs = append([]string{
			"the {who} ", "the ", "this {who} ", "this ", "a {who} ", "a ", "incoming {who} ", "incoming ", "{who}", unnamed, "{model}", "the model",
		}, pairs...)
	}
	names := strings.NewReplacer(pairs...)
	c.Text, c.Repair = names.Replace(c.Text), strings.TrimPrefix(names.Replace(c.Repair), "; ")
}
