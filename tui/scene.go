package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/target"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// scene is one run, and all that is shown about it.
type scene struct {
	*whatif.Case
	timeline *sim.Timeline
	Requests []sim.Request
	rows     []render.Row
	chain    *effective.Chain // nil unless it is a whole turn
	warnings []string
	analysis *analysis // nil until it has been worked out
}

// analysis is the part that can take longer than a frame.
type analysis struct {
	bounds    *sim.Bounds
	sample    *sim.Sample
	elsewhere []whatif.OtherEnd
	// then is the whole reply or turn, if the scene is only its start and it ends otherwise.
	then *sim.Timeline
}

type analysed struct {
	scene    *scene
	analysis analysis
}

func newScene(c *config.Config, in effective.Inputs) (*scene, error) {
	k, err := whatif.Resolve(c, applicable(c, in))
	if err != nil {
		return nil, err
	}
	timeline, err := k.Timeline()
	if err != nil {
		return nil, err
	}
	timeline = timeline.Joined()
	s := &scene{Case: k, timeline: timeline, Requests: timeline.Requests, rows: render.Rows(timeline), chain: k.Chain()}
	for _, notice := range k.Notices() {
		if notice.Topic != effective.MaximumRaised { // the linter says that better
			s.warnings = append(s.warnings, notice.Text)
		}
	}
	if k.IsTunable() {
		for _, f := range lint.PolicyWarnings(k.Channel(), k.Scenario().Policy, k.Target()) {
			s.warnings = append(s.warnings, f.Rule()+": "+f.Text)
		}
	}
	return s, nil
}

// applicable leaves out what does not apply to this channel, which is kept for
// the next. For a model provider, the usual operation is the whole turn if that is known.
func applicable(c *config.Config, in effective.Inputs) effective.Inputs {
	chosen, err := target.For(c, in.Release, release.FromFlag)
	if err == nil && in.Operation == "" && in.Channel != "" && !in.Channel.IsChat() && knowsWhole(chosen, in.Channel) {
		in.Operation = channel.Run
	}
	return in.Applicable()
}

// analyse works out the shown scene's analysis off the UI loop, and drops the previous one's.
func (m *model) analyse() tea.Cmd {
	m.stopAnalysis()
	ctx, cancel := context.WithCancel(context.Background())
	m.stopAnalysis = cancel
	s := m.shown
	return func() tea.Msg {
		const mostRuns, requestsToSpend = 2000, 400_000
		var a analysis
		a.sample, _ = s.Simulator.Sample(ctx, s.Inputs().Seed, max(1, min(mostRuns, requestsToSpend/len(s.Requests))))
		if ctx.Err() != nil {
			return nil
		}
		if simulation, err := s.Simulate(); err == nil {
			a.bounds = new(simulation.JudgedBounds())
			if simulation.Then != nil {
				a.then = simulation.Then.Timeline
			}
		}
		a.elsewhere = s.Elsewhere()
		return analysed{s, a}
	}
}
