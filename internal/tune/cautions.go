package tune

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// cautions returns the risks of going from k to the proposal.
func (t *Tuning) cautions(k *whatif.Case) (cautions []string) {
	add := func(applies bool, text string) {
		if applies {
			cautions = append(cautions, text)
		}
	}
	can := func(risk func(*sim.Bounds) bool) bool {
		return slices.ContainsFunc(t.Goals, func(g GoalResult) bool { return g.After != nil && risk(g.After) })
	}
	tuned := t.Proposal
	changes := func(s *settings.Setting) bool { return k.Value(s) != tuned.Value(s) }
	add(can(func(b *sim.Bounds) bool { return b.CanDuplicate }), "the server may have acted on a failed request, so a retry can post twice")
	add(can(func(b *sim.Bounds) bool { return b.CanRetryEarly }), "a retry can come before the server's hint has passed")
	add(changes(settings.Streaming), "with streaming off, a reply appears only once it is complete")
	add(changes(settings.TelegramTimeout),
		"timeoutSeconds is the deadline of every Telegram request, and OpenClaw "+release.FirstRetired+" and later refuse it")
	if len(t.Changes) > 0 {
		cautions = append(cautions, patienceLost(k, tuned)...)
	}
	if !k.IsTunable() {
		return cautions
	}
	for _, f := range lint.PolicyWarnings(k.Channel(), tuned.Simulator.Policy(), k.Target()) {
		cautions = append(cautions, f.Message+" ["+f.Rule+"]")
	}
	if tuned.Simulator.Policy() != k.Simulator.Policy() {
		cautions = append(cautions, sideEffects(k)...)
	}
	return cautions
}

// patienceLost names the first common fault that a turn would survive for less long. That is the price of a sooner fallback.
func patienceLost(k, tuned *whatif.Case) []string {
	if k.Chain() == nil {
		return nil
	}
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
