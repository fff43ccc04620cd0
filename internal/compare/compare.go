// Package compare says what changes from one OpenClaw to another: whether it starts with the config, and what faults then do.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Comparison is what changes from the subject's target to another.
type Comparison struct {
	whatif.Subject
	To release.Claim `json:"to"`
	Acceptance
	Differs bool `json:"differs"`

	// With a script, Before and After are set; without, the rest.
	Before *whatif.Simulation `json:"before,omitempty"`
	After  *whatif.Simulation `json:"after,omitempty"`
	// Wholes are the differences for whole replies and turns, and Singles those for single sends and calls, each worst first.
	Wholes  []Difference `json:"stories,omitempty"`
	Singles []Difference `json:"faults,omitempty"`
	// WholesUnknown says why some reply or turn was not compared.
	WholesUnknown string `json:"stories_unknown,omitempty"`
	Unchanged     int    `json:"unchanged,omitempty"`
}

// Script plays a case's script on another target too.
func Script(k *whatif.Case, to string) (*Comparison, error) {
	other, err := k.On(to)
	if err != nil {
		return nil, err
	}
	c := newComparison([]*whatif.Case{k}, []*whatif.Case{other})
	if c.Before, err = k.Simulate(); err != nil {
		return nil, err
	}
	if c.After, err = other.Simulate(); err != nil {
		return nil, err
	}
	before, after := c.Before, c.After
	c.Differs = differ(before, after) || before.Then != nil && after.Then != nil && differ(before.Then, after.Then) ||
		before.ThenUnknown+after.ThenUnknown == "" && cmp.Or(before.Then, before).Outcome != cmp.Or(after.Then, after).Outcome
	return c, nil
}

func differ(a, b *whatif.Simulation) bool {
	return !whatif.SameEnd(a.Result, b.Result) || !slices.EqualFunc(a.Requests, b.Requests, sameRequest)
}

// sameRequest reports whether two requests look alike from the server.
func sameRequest(a, b sim.Request) bool {
	return a.AtMs == b.AtMs && a.Answer == b.Answer && a.WaitMs == b.WaitMs && a.StallMs == b.StallMs && a.Target == b.Target
}

func newComparison(before, after []*whatif.Case) *Comparison {
	to := whatif.SubjectOf(after)
	c := &Comparison{Subject: whatif.SubjectOf(before), To: to.OpenClaw, Acceptance: Accept(after[0].Config(), after[0].Target())}
	c.Warnings.Add(to.Warnings...)
	return c
}

// Faults plays the common faults on two targets: on the whole replies and turns of the config's channels and agents, and on
// single sends and calls where a target's whole is not known. With all, it plays them on each of these, and on the channels that
// the config does not have. An operation, reply or run, keeps to that kind.
func Faults(cfg *config.Config, in effective.Inputs, to string, all bool) (*Comparison, error) {
	senders, err := whatif.Senders(cfg, in)
	if err != nil {
		return nil, err
	}
	p, only := pairing{to: to}, in.Operation
	var turns []whatif.Group
	if only != channel.Reply {
		turns, p.unknown = whatif.Turns(cfg, in)
		turns = slices.DeleteFunc(turns, func(g whatif.Group) bool { return !p.add(g, g.Case, nil) })
	}
	first := senders[0]
	if !all {
		senders = whatif.InUse(senders, turns, p.unknown, in)
	}
	for _, g := range senders {
		isWholeKnown := len(turns) > 0
		if g.Channel().IsChat() && only != channel.Run {
			reply, err := g.Whole()
			isWholeKnown = p.add(g, reply, err)
		}
		if only == "" && (all || !isWholeKnown) {
			for _, single := range g.Singles() {
				p.add(g, single, nil)
			}
		}
	}
	if len(p.groups) == 0 && only == "" && p.add(first, first.Case, nil) {
		p.groups = nil // no fault can be played, but whether the release starts is still known
	}
	if len(p.before) == 0 || only != "" && p.unknown != nil {
		return nil, cmp.Or(p.unknown, fmt.Errorf("%s has no operation %s", first.Name(), only))
	}
	c, own := p.compare(), first.Target()
	if standIn := c.OpenClaw; standIn.Version != own.Version && only == "" {
		c.OpenClaw = own.Claim(release.Unrecorded)
		c.Warnings.Add(effective.Notice(effective.NotSimulated, "some figures are those of "+standIn.Version+": "+standIn.Remark))
	}
	c.Warnings.Add(whatif.LeftOut(cfg, in)...)
	return c, nil
}

// pairing holds cases, and the same inputs on the other target. So an account or an agent is only ever compared with itself.
type pairing struct {
	to            string
	groups        []whatif.Group
	before, after []*whatif.Case
	unknown       error
}

// add pairs a case of a group, unless getting it failed with err. It reports whether the case is known on both targets.
func (p *pairing) add(g whatif.Group, k *whatif.Case, err error) bool {
	var other *whatif.Case
	if err == nil {
		other, err = k.On(p.to)
	}
	if err != nil {
		p.unknown = cmp.Or(p.unknown, err)
		return false
	}
	p.groups, p.before, p.after = append(p.groups, g), append(p.before, k), append(p.after, other)
	return true
}

func (p *pairing) compare() *Comparison {
	made := make(chan *Comparison)
	go func() { made <- newComparison(p.before, p.after) }()
	before, after := whatif.EffectsOf(p.before, false), whatif.EffectsOf(p.after, true)
	c := <-made
	for i, g := range p.groups {
		for row, was := range before[i] {
			now := after[i][row]
			d := Difference{Channel: g.Name(), Accounts: g.Accounts, Agents: g.Agents, Operation: was.Operation, Before: was, After: now}
			d.Minor = !was.IsWhole() && was.Operation != g.Channel().DefaultOperation()
			c.add(d)
			if was.LongDiffers() || now.LongDiffers() {
				d.Long, d.Before, d.After = true, *was.Long, *now.Long
				d.Before.LateMs, d.After.LateMs = 0, 0 // it is mostly the number of requests
				c.add(d)
			}
		}
	}
	if p.unknown != nil {
		c.WholesUnknown = safetext.Escape(p.unknown.Error())
	}
	slices.SortStableFunc(c.Wholes, worstFirst)
	slices.SortStableFunc(c.Singles, worstFirst)
	c.Differs = len(c.Wholes)+len(c.Singles) > 0
	return c
}

// add lists a difference, or counts it if a user would see none.
func (c *Comparison) add(d Difference) {
	switch d.judge(); {
	case d.Before.IsLike(d.After) || d.Before.IsWhole() && d.Trend == Neutral:
		c.Unchanged++
	case d.Before.IsWhole():
		c.Wholes = append(c.Wholes, d)
	default:
		c.Singles = append(c.Singles, d)
	}
}
