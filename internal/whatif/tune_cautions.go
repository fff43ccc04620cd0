package whatif

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// cautions are the risks of going from k to tuned.
func (k *Case) cautions(tuned *Case, goals []GoalResult) (cautions []string) {
	can := func(risk func(*sim.Bounds) bool) bool {
		return slices.ContainsFunc(goals, func(g GoalResult) bool { return g.After != nil && risk(g.After) })
	}
	if can(func(b *sim.Bounds) bool { return b.CanDuplicate }) {
		cautions = append(cautions, "the server may have acted on a failed request, so a retry can post twice")
	}
	if can(func(b *sim.Bounds) bool { return b.CanRetryEarly }) {
		cautions = append(cautions, "a retry can come before the server's hint has passed")
	}
	if k.streams() && !tuned.streams() {
		cautions = append(cautions, "with streaming off, a reply appears only once it is complete")
	}
	if k.Scenario().TimeoutSeconds != tuned.Scenario().TimeoutSeconds {
		cautions = append(cautions, "timeoutSeconds is the deadline of every Telegram request, and OpenClaw "+release.FirstRetired+" and later refuse it")
	}
	if k.Chain() != nil {
		if others := k.OtherAgents(); len(others) > 0 && tuned != k && k.Inputs().Agent == "" {
			cautions = append(cautions, "this is for agent "+k.Chain().Agent+": tune "+human.List(others)+" with --agent")
		}
		return append(cautions, k.patienceLost(tuned)...)
	}
	if !k.IsTunable() {
		return cautions
	}
	for _, f := range lint.PolicyWarnings(k.Channel(), tuned.Simulator.Policy(), k.Target()) {
		cautions = append(cautions, f.Message+" ["+f.Rule+"]")
	}
	if tuned.Simulator.Policy() != k.Simulator.Policy() {
		cautions = append(cautions, k.sideEffects()...)
	}
	return cautions
}

// patienceLost names the first common fault that a run would survive for less long. That is the price of a sooner fallback.
func (k *Case) patienceLost(tuned *Case) []string {
	if tuned == k {
		return nil
	}
	for _, fault := range []string{"529", "429", "429:retry-after=30"} {
		before, after := k.runEndurance(fault, nil).SurvivesMs, tuned.runEndurance(fault, nil).SurvivesMs
		if after < before {
			return []string{fmt.Sprintf("if every model answers %s, the longest outage that a turn survives falls from %s to %s",
				fault, human.BriefAtMost(before), human.BriefAtMost(after))}
		}
	}
	return nil
}

// sideEffects says what else a user should know before changing the block.
func (k *Case) sideEffects() (cautions []string) {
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
		} else if id != k.AccountID() {
			along++
		}
	}
	if apart > 0 && k.Inputs().Account == "" {
		cautions = append(cautions, "another block governs "+human.Count(apart, "other account")+": tune each with --account")
	}
	if along > 0 && (k.Inputs().Account == "" || accounts.Entry(k.AccountID()) == nil) {
		cautions = append(cautions, "this is the channel's block, which also governs "+human.Count(along, "other account"))
	}
	return cautions
}
