package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// changesToWrite resolves the inputs again, as the config may have been edited
// meanwhile: its release may have changed, and only the overrides are ours to write.
func (m *model) changesToWrite() (check.Write, error) {
	current, err := m.config.Reload()
	if err != nil {
		return check.Write{}, err
	}
	changes, err := effective.Changes(current, m.shown.Inputs())
	if err != nil {
		return check.Write{}, err
	}
	return check.Approve(current, changes, check.Options{Release: m.askedRelease})
}

func (m *model) offerWrite() {
	write, err := m.changesToWrite()
	switch {
	case err != nil:
		m.notice = err.Error()
	case len(write.Changes) == 0 && len(m.shown.Unwritable()) > 0:
		m.notice = "Make this change by hand: what " + human.List(m.shown.Unwritable()) + " sets cannot be written."
	case len(write.Changes) == 0:
		m.notice = "The config has these settings already."
	default:
		m.pending = write
		m.openPager(confirming)
	}
}

func (m *model) write() tea.Cmd {
	m.mode = browsing
	saved, err := m.pending.Commit()
	if err != nil {
		m.notice = err.Error()
		return nil
	}
	m.config = m.pending.After
	m.keepSettings(func(s *settings.Setting) bool { return !s.IsWritable() || !m.shown.Heeds(s) })
	var names []string
	for _, change := range m.pending.Changes {
		names = append(names, change.File.Name)
	}
	m.notice = "Wrote " + human.List(names) + "."
	if left := m.shown.Unwritable(); len(left) > 0 {
		m.notice += " What " + human.List(left) + " sets is yours to write."
	}
	m.written = safetext.Escape(m.notice) + "\n" + saved
	return m.refresh()
}
