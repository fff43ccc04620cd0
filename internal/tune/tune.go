// Package tune answers "what should I set?": it turns a user's goal into scripts, searches for the
// mildest settings that get through them, and says what else those settings would do.
package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

// Trial is a policy and how it fares.
type Trial struct {
	Policy retry.Policy `json:"policy"`
	Bounds sim.Bounds   `json:"bounds"`
}

// GoalResult is how one script fares.
type GoalResult struct {
	Script string     `json:"script"`
	Before sim.Bounds `json:"before"`
	// After is null unless the proposal meets the goal on this script.
	After *sim.Bounds `json:"after"`
	// Long is how a long, streamed reply fares under the proposal, where After is that of a short one.
	Long *sim.Bounds `json:"long,omitempty"`
	// Reason is set if no setting meets the goal on this script, even alone. Advice is a change to make by hand.
	Reason string `json:"reason,omitempty"`
	Advice string `json:"advice,omitempty"`

	// isCommon says that the script is one of the common kinds of outage, which the user did not name.
	isCommon bool
}

// Tuning is the answer to "what should I set?".
type Tuning struct {
	whatif.Subject
	Channel   string          `json:"channel"`
	Account   safetext.Name   `json:"account,omitzero"`
	Agents    []safetext.Name `json:"agents,omitempty"`
	Operation string          `json:"operation"`
	// Script is the first of Goals that is met, or else the first. Before and After are its trials.
	Script string      `json:"script"`
	Goal   whatif.Goal `json:"goal"`
	Before Trial       `json:"before"`
	// After is null if no settings will do, and Reason then says why.
	After  *Trial `json:"after"`
	Reason string `json:"reason,omitempty"`
	// Conflict says that the settings which get through some of the goals fail others.
	Conflict bool `json:"-"`
	// Cautions are the risks of After, and the linter's warnings about it.
	Cautions  item.List         `json:"cautions,omitempty"`
	Elsewhere []whatif.OtherEnd `json:"elsewhere,omitempty"`

	// Met says that every one of Goals is. After may be set without it, for the common kinds of outage that can be survived.
	Met     bool            `json:"met"`
	Goals   []GoalResult    `json:"goals"`
	Changes []whatif.Change `json:"changes"`
	Caveats item.List       `json:"caveats,omitempty"`

	// Survive is what was asked for, and Proposal the case under the changes. It is nil if After is.
	Survive  []string     `json:"-"`
	Proposal *whatif.Case `json:"-"`
}

// For finds the settings closest to those in force that meet the goal on each script of survive. A duration stands for
// every common kind of outage of that length. With none, the outages are long ones of a turn's primary alone.
//
// On a real release the goal is that of the whole reply or turn, unless the user named a single send.
func For(k *whatif.Case, goal whatif.Goal, survive ...string) (*Tuning, error) {
	if k.IsFirstPart() && (k.Inputs().Operation == "" || !k.Channel().IsChat()) {
		if whole, err := k.Whole(); err == nil { // where it is not known, the caveats say that the rest is left out
			k = whole
		}
	}
	k = k.AsAsked()
	if goal.FallbackWithinMs > 0 && k.Chain() == nil {
		return nil, errors.New("only a whole turn has a fallback: use the operation run, on a model provider")
	}
	t := &Tuning{
		Subject: k.Subject(), Channel: k.Name(), Account: k.Account(), Operation: k.Scenario().Operation,
		Goal: goal, Goals: goalsOf(k, survive), Changes: []whatif.Change{}, Survive: survive,
	}
	if k.Chain() != nil {
		t.Agents = []safetext.Name{k.Agent()}
	}
	for i := range t.Goals {
		g := &t.Goals[i]
		scripted, err := k.WithScript(g.Script)
		if err == nil {
			g.Before, err = scripted.Simulator.Bounds()
		}
		if err != nil {
			return nil, err
		}
		t.Warnings.Add(scripted.Notices()...)
	}
	if remedy := t.search(k); remedy != nil {
		t.Met, t.Proposal, t.Changes = true, remedy.Case, remedy.Changes()
	}
	t.replay(cmp.Or(t.Proposal, k))
	shown := t.Goals[max(0, slices.IndexFunc(t.Goals, func(g GoalResult) bool { return g.After != nil }))]
	t.Script, t.Before = shown.Script, Trial{k.Simulator.Policy(), shown.Before}
	if t.Proposal != nil {
		t.After, t.Cautions = &Trial{t.Proposal.Simulator.Policy(), *shown.After}, slices.Concat(t.longReply(t.Proposal), t.cautions(k))
		if scripted, err := t.Proposal.WithScript(t.Script); err == nil {
			t.Elsewhere = scripted.Elsewhere()
		}
	}
	return t, nil
}

// ForAgents is [For] for the whole turn of every agent. Those that share their settings share a tuning.
func ForAgents(c *config.Config, in effective.Inputs, goal whatif.Goal, survive ...string) (tunings []*Tuning, err error) {
	groups, err := whatif.Turns(c, in)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		t, err := For(g.Case, goal, survive...)
		if err != nil {
			return nil, fmt.Errorf("agent %s: %w", g.Agent(), err)
		}
		t.Agents, tunings = g.Agents, append(tunings, t)
	}
	return tunings, nil
}

// Proposed returns the inputs to write, which are one for each agent. There are none if no settings will do.
func (t *Tuning) Proposed() (inputs []effective.Inputs) {
	if t.Proposal == nil {
		return nil
	}
	inputs = []effective.Inputs{t.Proposal.Inputs()}
	for _, agent := range t.Agents[min(1, len(t.Agents)):] {
		in := t.Proposal.Inputs()
		in.Agent = agent.Real()
		inputs = append(inputs, in)
	}
	return inputs
}

func goalsOf(k *whatif.Case, survive []string) (goals []GoalResult) {
	add := func(script string, isCommon bool) {
		if !slices.ContainsFunc(goals, func(g GoalResult) bool { return g.Script == script }) {
			goals = append(goals, GoalResult{Script: script, isCommon: isCommon})
		}
	}
	outages := fault.Catalogue(fault.ModelOutage)
	if k.Channel().IsChat() {
		outages = fault.Catalogue(fault.ChatOutage)
	}
	for _, text := range survive {
		if !IsDuration(text) {
			add(text, false)
		}
	}
	for _, text := range slices.DeleteFunc(slices.Clone(survive), func(text string) bool { return !IsDuration(text) }) {
		for _, f := range outages {
			if _, err := k.WithScript(f.String()); err == nil { // not every channel can have every fault
				add(f.String()+"@"+strings.Join(strings.Fields(text), ""), true)
			}
		}
	}
	if len(survive) > 0 {
		return goals
	}
	if len(k.Fallbacks()) == 0 { // one is enough to show that a fallback is missing
		outages = []fault.Common{{Step: fault.Overload}}
	}
	for _, f := range outages {
		add(primaryOutage(k, f.Step), true)
	}
	return goals
}

// IsDuration reports whether a goal is a length of time, and not a script. A bare number is a status.
func IsDuration(text string) bool {
	_, err := human.ParseMs(text)
	return err == nil && !js.IsDigits(strings.TrimSpace(text))
}

// primaryOutage returns a script in which a fault lasts on the primary's provider or, if the chain has no other, on the primary.
func primaryOutage(k *whatif.Case, f fault.Step) string {
	if chain := k.Chain(); chain != nil {
		primary := chain.Models[0]
		f.On = primary.Name
		if slices.ContainsFunc(chain.Models, func(m effective.Model) bool { return m.Provider != primary.Provider }) {
			f.On = primary.Provider
		}
	}
	return whatif.LongOutage(f)
}

// search returns the remedy that meets every goal, less the common outages that nothing helps with.
// It notes why in each goal that cannot be met and, if it returns nil, in t.
func (t *Tuning) search(k *whatif.Case) *whatif.Remedy {
	var scripts []string
	var alone *whatif.Remedy
	for i := range t.Goals {
		g := &t.Goals[i]
		q := whatif.Search{Goal: t.Goal, Scripts: []string{g.Script}, Budget: whatif.FullBudget / min(4, len(t.Goals))}
		if found, whyNot := k.Search(q); found != nil {
			scripts, alone = append(scripts, g.Script), found
		} else {
			g.Reason, g.Advice = whyNot, adviceByHand(k, q)
		}
	}
	if i := slices.IndexFunc(t.Goals, func(g GoalResult) bool { return g.Reason != "" && (!g.isCommon || len(scripts) == 0) }); i >= 0 {
		t.Reason = t.Goals[i].Reason
		if advice := t.Goals[i].Advice; advice != "" {
			t.Reason += "; " + advice
		}
		return nil
	}
	if len(scripts) == 1 {
		return alone
	}
	together, _ := k.Search(whatif.Search{Goal: t.Goal, Scripts: scripts, Budget: whatif.FullBudget})
	if together == nil {
		t.Conflict, t.Reason = true, t.tradeOff(k, scripts)
	}
	return together
}

// tradeOff says what the settings that do for the scripts which fail today would cost, where none do for all.
func (t *Tuning) tradeOff(k *whatif.Case, scripts []string) string {
	failing := slices.DeleteFunc(slices.Clone(scripts), k.Survives)
	if remedy, _ := k.Search(whatif.Search{Goal: t.Goal, Scripts: failing, Budget: whatif.FullBudget / 4}); remedy != nil && len(failing) > 0 {
		if lost := slices.DeleteFunc(slices.Clone(scripts), remedy.Survives); len(lost) > 0 {
			return fmt.Sprintf("with %s it gets through %s, but no longer through %s; to choose it, tune with --survive %s",
				remedy, human.List(failing), human.List(lost), strings.Join(failing, " --survive "))
		}
	}
	return "each of " + human.List(scripts) + " can be got through, but no settings were found that do for all of them"
}

// adviceByHand names a change that only the user can make, or returns "".
func adviceByHand(k *whatif.Case, q whatif.Search) string {
	if remedy := k.SearchByHand(q); remedy != nil {
		advice := remedy.String() + " would meet the goal"
		switch {
		case remedy.Value(settings.ProviderTimeout) != k.Value(settings.ProviderTimeout):
			advice += ", but would also cut off any answer that takes longer to begin"
			if k.Runtime().IfInstalled {
				advice += ", and moves the model from " + k.Runtime().Name + " to the built-in runtime"
			}
		case len(remedy.Fallbacks()) > len(k.Fallbacks()):
			advice += " (`retrylint simulate --fallback` tries one)"
		}
		return strings.Join(append([]string{advice}, fallbackLost(k, remedy.Case)...), "; ")
	}
	if scripted, err := k.WithScript(q.Scripts[0]); err == nil && scripted.IsCutByDeadline() {
		return "if Telegram is only slow, as with a large upload, a longer channels.telegram.timeoutSeconds, such as " +
			strconv.FormatInt(max(120, 2*k.Scenario().TimeoutSeconds), 10) + ", gives it time to answer"
	}
	return ""
}

// replay simulates each script on the final settings, for its bounds and caveats.
func (t *Tuning) replay(k *whatif.Case) {
	for i := range t.Goals {
		g := &t.Goals[i]
		t.Met = t.Met && g.Reason == ""
		scripted, err := k.WithScript(g.Script)
		if err != nil {
			continue
		}
		if t.Proposal != nil && g.Reason == "" {
			after, _ := scripted.Simulator.Bounds() // the search has just proved them
			g.After = &after
		}
		if s, err := scripted.SimulateAlone(); err == nil {
			t.Warnings.Add(slices.DeleteFunc(s.Warnings, func(n item.Item) bool { return n.Topic != effective.NotSimulated })...)
			for _, caveat := range s.Caveats {
				t.Caveats.Add(item.Item{Kind: item.Uncovered, Severity: item.Note, Text: caveat})
			}
		}
	}
}
