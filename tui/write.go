package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/config"
	"github.com/retrylint/retrylint/internal/edit"
	"github.com/retrylint/retrylint/internal/safetext"
)

// pendingWrite is a change to the config that waits for a yes.
type pendingWrite struct {
	changes []edit.Change
	after   *config.Config
}

func (m *model) offerWrite() {
	changes, after, err := m.shown.SetPolicy(m.shown.Scenario.Policy)
	switch {
	case err != nil:
		m.notice = err.Error()
	case len(changes) == 0:
		m.notice = "The config has these settings already."
	default:
		m.pending = pendingWrite{changes, after}
		m.openPager(confirming)
	}
}

func (m *model) write() tea.Cmd {
	m.mode = browsing
	if err := edit.Write(m.pending.changes...); err != nil {
		m.notice = err.Error()
		return nil
	}
	m.config, m.inputs.Overrides = m.pending.after, nil
	m.notice = "Wrote " + safetext.Escape(m.pending.changes[0].File.Name) + "."
	m.written = m.notice + "\n"
	return m.refresh()
}
