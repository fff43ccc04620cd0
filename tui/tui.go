// Package tui is the explorer behind `retrylint explore`. It draws timelines
// and edits their inputs; the simulator does the rest.
package tui

import (
	"context"
	"fmt"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/risk"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
)

// Start is what the explorer opens on.
type Start struct {
	Case *whatif.Case
	// Log, if set, is offered first.
	Log *explain.Report
	// point is the weak point that Case shows, if any.
	point *risk.Point
}

// AtWeakestPoint returns the start on the config's worst weak point. With no config, or
// with a retry block to try out, or with no weak point, it returns s.
func (s Start) AtWeakestPoint(in effective.Inputs) Start {
	c := s.Case.Config()
	if c.Name() == "" || len(c.Blocks()) > 0 {
		return s
	}
	if points, _ := risk.Of(c, risk.Options{Inputs: in}); len(points) > 0 { // an agent that cannot be simulated leaves the others
		s.Case, s.point = points[0].Case, &points[0]
	}
	return s
}

// Run explores until the user leaves, and then prints what reproduces the screen.
// It serves the retrylint command, and no other program can call it.
func Run(ctx context.Context, start Start, ink paint.Palette, in io.Reader, out io.Writer) error {
	m, err := newModel(start, ink)
	if err != nil {
		return err
	}
	m.offerLog(start.Log)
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
