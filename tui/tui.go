// Package tui is the explorer behind `retrylint explore`. It draws timelines
// and edits their inputs; the simulator does the rest.
package tui

import (
	"context"
	"fmt"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
)

// Run explores from start, or from the report on a log if there is one, until the user
// leaves. It then prints what reproduces the screen. It serves the retrylint command, and no other program can call it.
func Run(ctx context.Context, start *whatif.Case, log *explain.Report, ink paint.Palette, in io.Reader, out io.Writer) error {
	m, err := newModel(start, ink)
	if err != nil {
		return err
	}
	m.offerLog(log)
	defer func() { m.stopAnalysis() }()
	if _, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithAltScreen()).Run(); err != nil {
		return err
	}
	_, err = fmt.Fprint(out, m.takeaway())
	return err
}

func (m *model) takeaway() string {
	k, block := m.shown.Case, ""
	if k.IsTunable() {
		path := k.Block().Path()
		block = fmt.Sprintf("// in %s\n%s\n\n", safetext.Path(path[:len(path)-1]), config.FormatBlock(k.Simulator.Policy()))
	}
	return m.written + block + k.Command() + "\n"
}
