package tui

import (
	"cmp"
	"context"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/sim"
)

type mode int

const (
	browsing mode = iota
	editing
	helping
	confirming
	choosing // among a log's incidents
)

type model struct {
	ink           paint.Palette
	width, height int
	mode          mode

	config *config.Config
	// askedRelease is the --openclaw that the explorer started with. A write is held to that, whatever release is on the screen.
	askedRelease string
	// inputs are as edited, and may be invalid; shown is the last run that worked.
	inputs  effective.Inputs
	shown   *scene
	problem error  // why inputs are not what is shown
	notice  string // until the next key

	// blocks keeps the retry blocks that were chosen for other channels.
	blocks map[sim.Channel]settings.Values

	baseline       *scene
	baselineInputs []string

	causes    []explain.Cause
	incidents []explain.Incident
	// entry is the chosen one of the causes and then the incidents.
	entry int

	fields     []*field
	focus      int
	editor     textinput.Model
	beforeEdit effective.Inputs

	selected, scroll int
	linear           bool
	distribution     bool
	playback

	pager        viewport.Model // of the help and of a diff
	pending      check.Write
	written      string
	stopAnalysis context.CancelFunc
}

func newModel(start Start, ink paint.Palette) (*model, error) {
	m := &model{
		ink: ink, config: start.Case.Config(), inputs: start.Case.Inputs(), blocks: map[sim.Channel]settings.Values{},
		fields: allFields(), editor: textinput.New(), stopAnalysis: func() {}, askedRelease: start.Case.Inputs().Release,
	}
	m.editor.Prompt = ""
	m.editor.Cursor.SetMode(cursor.CursorStatic)
	var err error
	m.shown, err = newScene(m.config, m.inputs)
	if err == nil && strings.TrimSpace(m.inputs.Script) == "" {
		m.inputs.Script = openingScript(m.shown)
		m.shown, err = newScene(m.config, m.inputs)
	}
	if err != nil {
		return nil, err
	}
	if p := start.point; p != nil {
		if accounts := p.Case.Accounts(); accounts != nil && accounts.Default() == m.inputs.Account {
			m.inputs.Account = "" // so that a write changes the setting in force, as the point's own command would
		}
		m.notice = strings.TrimSpace("Your weakest point: " + p.Text + ". " + page.Sentence(p.Repair))
	}
	m.focusOn(settingsRow)
	return m, nil
}

func (m *model) Init() tea.Cmd { return m.analyse() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.layOutPager()
	case analysed:
		msg.scene.analysis = &msg.analysis
	case tuned:
		cmd = m.onTuned(msg)
	case tick:
		cmd = m.onTick(msg)
	case tea.KeyMsg:
		cmd = m.onKeys(msg)
	default:
		if m.mode == editing { // the clipboard's answer to a paste key
			cmd = m.updateEditor(msg)
		}
	}
	m.keepSelectionInView()
	return m, cmd
}

// onKeys splits the runes that a fast typist or a slow link delivers as one message.
func (m *model) onKeys(msg tea.KeyMsg) tea.Cmd {
	if msg.Type != tea.KeyRunes || msg.Paste || len(msg.Runes) == 1 {
		return m.onKey(msg)
	}
	var cmds []tea.Cmd
	for _, r := range msg.Runes {
		cmds = append(cmds, m.onKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(cmds...)
}

func (m *model) onKey(msg tea.KeyMsg) tea.Cmd {
	m.notice = ""
	switch {
	case key.Matches(msg, keys.Interrupt), key.Matches(msg, keys.Quit) && (m.mode == browsing || m.mode == helping || m.mode == choosing):
		return tea.Quit
	case m.mode == editing:
		return m.onEditKey(msg)
	case m.mode == choosing:
		return m.onListKey(msg)
	case m.mode == confirming && key.Matches(msg, keys.Yes):
		return m.write()
	case m.mode == confirming && key.Matches(msg, keys.No), m.mode == helping && key.Matches(msg, keys.Help, keys.Cancel):
		m.mode = browsing
	case m.mode != browsing:
		m.pager, _ = m.pager.Update(msg)
	case !m.onViewKey(msg):
		return m.onInputKey(msg)
	}
	return nil
}

// onViewKey handles the keys that change only how the run is shown.
func (m *model) onViewKey(msg tea.KeyMsg) (handled bool) {
	from := m.selected
	m.selected, handled = move(msg, from, m.listHeight(), m.visibleRequests())
	m.skipFolded(from)
	switch {
	case handled:
	case key.Matches(msg, keys.Forward):
		m.stepPlayback(1)
	case key.Matches(msg, keys.Back):
		m.stepPlayback(-1)
	case key.Matches(msg, keys.Scale):
		m.linear = !m.linear
	case key.Matches(msg, keys.Distribution):
		m.distribution = !m.distribution
	case key.Matches(msg, keys.Baseline) && m.baseline == nil:
		m.pinBaseline()
		m.notice = "Baseline pinned: now change something. b unpins it."
	case key.Matches(msg, keys.Baseline):
		m.baseline = nil
	case key.Matches(msg, keys.Help):
		m.openPager(helping)
	case key.Matches(msg, keys.Write):
		m.offerWrite()
	case key.Matches(msg, keys.Incidents) && len(m.causes) > 0:
		m.mode = choosing
	case key.Matches(msg, keys.Incidents):
		m.notice = "To list a log's causes and incidents, start with --log FILE."
	default:
		return false
	}
	return true
}

func (m *model) onInputKey(msg tea.KeyMsg) tea.Cmd {
	f := m.focused()
	typesDigit := f.numeric && js.IsDigits(msg.String())
	switch {
	case key.Matches(msg, keys.Next):
		m.moveFocus(1)
	case key.Matches(msg, keys.Previous):
		m.moveFocus(-1)
	case key.Matches(msg, keys.Play):
		return m.togglePlayback()
	case key.Matches(msg, keys.More):
		f.step(m, 1)
		return m.refresh()
	case key.Matches(msg, keys.Less):
		f.step(m, -1)
		return m.refresh()
	case key.Matches(msg, keys.Preset):
		m.stepPreset(1)
		return m.refresh()
	case key.Matches(msg, keys.Reset):
		m.keepSettings(func(s *settings.Setting) bool { return s.Place == settings.Supposed })
		return m.refresh()
	case key.Matches(msg, keys.Tune):
		return m.tune()
	case key.Matches(msg, keys.Script):
		m.focusOn(scriptRow)
		m.beginEdit(m.inputs.Script)
	case key.Matches(msg, keys.Edit):
		m.beginEdit(f.value(m))
	case typesDigit:
		m.beginEdit("")
		return m.onEditKey(msg)
	}
	return nil
}

func (m *model) beginEdit(text string) {
	m.mode, m.beforeEdit = editing, m.inputs
	m.editor.Width = 0
	if m.focused().long {
		m.editor.Width = m.width - len(" script [ ]  ")
	}
	m.editor.SetValue(text)
	m.editor.CursorEnd()
	m.editor.Focus()
}

func (m *model) onEditKey(msg tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(msg, keys.Cancel):
		m.mode, m.inputs = browsing, m.beforeEdit
		return m.refresh()
	case !key.Matches(msg, keys.Accept, keys.Next, keys.Previous):
		return m.updateEditor(msg)
	case m.problem != nil:
		return nil // the error stays in view until it is mended or undone
	}
	m.mode = browsing
	if key.Matches(msg, keys.Accept) {
		return nil
	}
	return m.onInputKey(msg)
}

func (m *model) updateEditor(msg tea.Msg) (cmd tea.Cmd) {
	before := m.editor.Value()
	m.editor, cmd = m.editor.Update(msg)
	if m.editor.Value() == before {
		return cmd
	}
	// Each key starts from the inputs as they were, so that a half-typed value leaves no trace.
	m.inputs = m.beforeEdit
	m.problem = m.focused().set(m, m.editor.Value())
	if m.problem != nil {
		return cmd
	}
	return tea.Batch(cmd, m.refresh())
}

// refresh runs the inputs. If they are invalid, the last good run stays.
func (m *model) refresh() tea.Cmd {
	next, err := newScene(m.config, m.inputs)
	m.problem = err
	if err != nil {
		return nil
	}
	m.shown = next
	if b := m.baseline; b != nil && (b.Name() != next.Name() || b.Scenario().Operation != next.Scenario().Operation) {
		m.baseline = nil // it belongs to another question
	}
	m.inputs.Channel = cmp.Or(m.inputs.Channel, next.Inputs().Channel)
	if !m.focused().isShown(next) {
		m.mode = browsing
		m.moveFocus(1)
	}
	m.stopPlayback()
	return m.analyse()
}
