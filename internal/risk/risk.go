// Package risk finds the weak points of a config's agents and channels, each with a figure and a remedy that the simulator has proved.
package risk

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
)

// The topics of weak points, the worst first.
const (
	TurnFails    item.Topic = "turn-fails"    // an outage of one provider leaves every message unanswered
	ReplyLost    item.Topic = "reply-lost"    // a short outage loses a reply, and a setting would save it
	LateFallback item.Topic = "late-fallback" // a fallback answers, but only after a long wait
	Unavoidable  item.Topic = "unavoidable"   // no setting changes it
)

var worstFirst = []item.Topic{TurnFails, ReplyLost, LateFallback, Unavoidable}

// Point is a weak point.
type Point struct {
	item.Item
	// Channel is the chat channel or the model provider that fails, and Causes are the kinds of fault, as `explain` names them.
	Channel string
	Causes  []string
	// Case plays the fault on the settings in force.
	Case *whatif.Case

	agents []safetext.Name
}

// ofAgents stands in a point's text for the agents that have it, until all of them are known.
const ofAgents = "\x00"

// searchBudget keeps the search for each remedy to a few milliseconds. `tune` looks further.
const searchBudget = whatif.FullBudget / 50

// Options say what to look at.
type Options struct {
	// Inputs name the release, and perhaps an agent.
	effective.Inputs
	// Flags are what a command needs to name the same config and release.
	Flags []string
	// IsRefused says that the release will not start with the config.
	IsRefused bool
}

// Of returns the weak points of every agent and configured channel, worst first. unseen says what was not simulated, or only in part.
func Of(c *config.Config, o Options) (points []Point, unseen item.List) {
	groups, missing := whatif.Turns(c, o.Inputs)
	if o.IsRefused { // the model that was meant may be in a key that is refused
		groups = slices.DeleteFunc(groups, func(g whatif.Group) bool { return g.Chain().Models[0].Source == effective.ByDefault })
	}
	chats, err := whatif.ConfiguredChats(c, o.Inputs)
	groups = append(groups, chats...)

	found := make([][]Point, len(groups))
	var work sync.WaitGroup
	for i, g := range groups {
		work.Go(func() {
			if g.Channel().IsChat() {
				found[i] = ofReplies(subject{g, o.Flags})
			} else {
				found[i] = ofTurns(subject{g, o.Flags})
			}
		})
	}
	work.Wait()
	points = shared(slices.Concat(found...), len(c.Agents()))
	slices.SortStableFunc(points, func(a, b Point) int { return slices.Index(worstFirst, a.Topic) - slices.Index(worstFirst, b.Topic) })
	note := func(text string) { unseen.Add(item.Item{Kind: item.Uncovered, Severity: item.Note, Text: text}) }
	if _, isUnknown := errors.AsType[*models.UnknownProvider](missing); isUnknown { // the linter says which
		note("turns on an unknown provider are not simulated")
		missing = nil
	}
	if err = cmp.Or(err, missing); err != nil {
		note(safetext.Escape(err.Error()))
	}
	for _, g := range groups {
		if doubt := g.Doubt(); doubt != "" {
			note(doubt)
		}
	}
	if others := effective.OtherChannels(c); len(others) > 0 {
		note("replies on " + human.List(others) + " are not simulated")
	}
	return points, unseen
}

// shared makes one point of those that differ only in their agents, and names the agents.
func shared(all []Point, agentsInAll int) (points []Point) {
	for _, p := range all {
		isAlike := func(other Point) bool { return p.agents != nil && other.Text == p.Text && other.Repair == p.Repair }
		if i := slices.IndexFunc(points, isAlike); i >= 0 {
			points[i].agents = slices.Concat(points[i].agents, p.agents)
		} else {
			points = append(points, p)
		}
	}
	for i, p := range points {
		points[i].Text = strings.Replace(p.Text, ofAgents, whose("agent", p.agents, agentsInAll), 1)
	}
	return points
}

// subject is the agents or the accounts that a weak point is about.
type subject struct {
	whatif.Group
	flags []string
}

// point returns a weak point that a script shows. Those that no setting can change, and mere delays, are notes.
func (s subject) point(topic item.Topic, text, script string, faults []fault.Common) Point {
	p := Point{Channel: s.Name(), agents: s.Agents}
	p.Item = item.Item{Kind: item.Risk, Severity: item.Warning, Topic: topic, Text: text, Evidence: s.Claim().Evidence}
	if topic == Unavoidable || topic == LateFallback {
		p.Severity = item.Note
	}
	for _, f := range faults {
		if !slices.Contains(p.Causes, f.Cause) {
			p.Causes = append(p.Causes, f.Cause)
		}
	}
	p.Case, _ = s.WithScript(script) // it has been played already
	return p
}

// command returns a command line about the subject's first agent or account.
func (s subject) command(name string, arguments ...string) string {
	words := append([]string{name}, s.flags...)
	switch in := s.Inputs(); {
	case !s.Channel().IsChat() && in.Agent != "":
		words = append(words, "--agent", s.Agent().String())
	case s.Channel().IsChat():
		words = append(words, "--channel", s.Name())
		if len(s.Accounts) > 0 && s.DefaultAccount.Real() == "" {
			words = append(words, "--account", s.Account().String())
		}
	}
	return safetext.Command(append(words, arguments...)...)
}

// whose returns " of agent a" or " of accounts a and b", or "" where the config has no others to tell them from.
func whose(noun string, names []safetext.Name, inAll int) string {
	if len(names) == inAll || len(names) == 0 {
		return ""
	}
	return " of " + whatif.Named(noun, names)
}
