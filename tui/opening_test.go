package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func TestItOpensOnTheWeakestPoint(t *testing.T) {
	const agents = `meta: { lastTouchedVersion: "2026.7.1" }, agents: { defaults: { model: "anthropic/a" } }`
	for text, want := range map[string]string{
		"{" + agents + "}": "Your weakest point: an outage at anthropic fails every turn",
		"{" + agents + ", channels: { telegram: { retry: {} } } }": "Flood wait",
	} {
		c, err := config.Loader{}.Load(&syntax.File{Name: "c.json", Text: text})
		if err != nil {
			t.Fatal(err)
		}
		k, err := whatif.Resolve(c, effective.Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		m, err := newModel(Start{Case: k}.AtWeakestPoint(effective.Inputs{}), testkit.Colours())
		if err != nil {
			t.Fatal(err)
		}
		m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		if screen := press(m, ""); !strings.Contains(screen, want) {
			t.Errorf("no %q in\n%s", want, screen)
		}
	}
}

func TestABaselineLastsOnlyAsLongAsItsQuestion(t *testing.T) {
	for keys, want := range map[string]bool{"b right": true, "b s x2 enter": true, "b p": false, "b shift+tab shift+tab right": false} {
		m := start(t, noConfig, effective.Inputs{Script: "503"}, 80, 24)
		if press(m, keys); (m.baseline != nil) != want {
			t.Errorf("after %s, the baseline is %v", keys, m.baseline)
		}
	}
}

func TestTuningGivesItsCautionsWhole(t *testing.T) {
	in := effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic}.With(settings.Fallbacks, "openrouter/b")
	m := start(t, noConfig, in, 80, 24)
	m.Update(m.tune()())
	if screen := strings.Join(strings.Fields(press(m, "")), " "); !strings.Contains(screen, "survives falls from 2 min to 3 s") {
		t.Errorf("got %s", press(m, ""))
	}
}

func TestOnlyTheReleasesSettingsAreOffered(t *testing.T) {
	for version, want := range map[string]bool{"2026.7.1": true, "2026.9.6": false} {
		if screen := press(start(t, noConfig, effective.Inputs{Release: version}, 80, 24), ""); strings.Contains(screen, "jitter 0.1") != want {
			t.Errorf("got\n%s", screen)
		}
	}
}
