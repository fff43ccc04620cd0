package tune

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// cautions returns the risks of going from k to the proposal.
func (t *Tuning) cautions(k *whatif.Case) (cautions item.List) {
	add := func(applies bool, texts ...string) {
		for _, text := range texts {
			if applies {
				cautions.Add(item.Item{Kind: item.Risk, Severity: item.Warning, Text: text})
			}
		}
	}
	can := func(risk func(*sim.Bounds) bool) bool {
		return slices.ContainsFunc(t.Goals, func(g GoalResult) bool { return g.After != nil && risk(g.After) })
	}
	tuned := t.Proposal
	changes := func(s *settings.Setting) bool { return k.Value(s) != tuned.Value(s) }
	add(can(func(b *sim.Bounds) bool { return b.CanDuplicate }), "the server may have acted on a failed request, so a retry can post twice")
	add(can(func(b *sim.Bounds) bool { return b.CanRetryEarly }), "a retry can come before the server's hint has passed")
	add(changes(settings.Streaming), "streaming off saves these replies, "+effective.StreamingOffCost)
	add(changes(settings.TelegramTimeout),
		"timeoutSeconds is the deadline of every Telegram request, and OpenClaw "+release.FirstRetired+" and later refuse it")
	if len(t.Changes) > 0 && k.Chain() != nil {
		add(true, slices.Concat(patienceLost(k, tuned), fallbackLost(k, tuned))...)
		add(k.Inputs().Agent == "" && len(k.Config().Agents()) > 1, "this is for agent "+k.Agent().String()+" alone: --all-agents tunes each")
	}
	if k.IsTunable() {
		for _, f := range lint.PolicyWarnings(k.Channel(), tuned.Simulator.Policy(), k.Target()) {
			add(true, f.Text+" ["+f.Rule()+"]")
		}
		add(tuned.Previews() && k.Channel().StreamsByDefault() && tuned.Simulator.Policy() != k.Simulator.Policy(),
			"while streaming is "+tuned.Value(settings.Streaming)+", a reply meets the retry block only after its preview has failed")
		add(tuned.Simulator.Policy() != k.Simulator.Policy(), sideEffects(k)...)
	}
	return cautions
}

// fallbackLost says so if an overload that follows a tool's write would no longer reach the fallback.
func fallbackLost(k, tuned *whatif.Case) []string {
	late := fault.Overload
	late.After = fault.AfterTool
	if script := primaryOutage(k, late); k.Survives(script) && !tuned.Survives(script) {
		return []string{"with no retries, any fault after a tool that writes fails the turn, and no fallback is asked"}
	}
	return nil
}

// patienceLost names the first common fault that a turn would survive for less long. That is the price of a sooner fallback.
func patienceLost(k, tuned *whatif.Case) []string {
	for _, f := range slices.Concat([]fault.Common{{Step: fault.Overload}}, k.CommonFaults()) {
		before, _ := k.Effect(f.Step, nil)
		if after, _ := tuned.Effect(f.Step, nil); after.SurvivesMs < before.SurvivesMs {
			return []string{fmt.Sprintf("if every model answers %s, the longest outage that a turn survives falls from %s to %s",
				f, human.BriefAtMost(before.SurvivesMs), human.BriefAtMost(after.SurvivesMs))}
		}
	}
	return nil
}

// sideEffects says what else a user should know before changing the block.
func sideEffects(k *whatif.Case) (cautions []string) {
	if k.Block().Member == nil {
		cautions = append(cautions, "OpenClaw "+release.FirstRetired+" and later refuse a retry block")
	}
	if k.Config().Root != nil && k.Config().Root.Get("channels", string(k.Channel())) == nil {
		cautions = append(cautions, "the config has no "+string(k.Channel())+" channel, so the block would add one")
	}
	accounts, apart, along := k.Accounts(), 0, 0
	for _, id := range accounts.IDs() {
		if accounts.InForce(id) != k.Block() {
			apart++
		} else if id != k.Account().Real() {
			along++
		}
	}
	if apart > 0 && k.Inputs().Account == "" {
		cautions = append(cautions, "another block governs "+human.Count(apart, "other account")+": tune each with --account")
	}
	if along > 0 && (k.Inputs().Account == "" || accounts.Entry(k.Account().Real()) == nil) {
		cautions = append(cautions, "this is the channel's block, which also governs "+human.Count(along, "other account"))
	}
	return cautions
}
