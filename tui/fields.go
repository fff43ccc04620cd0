package tui

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// fieldRow is a line of the header.
type fieldRow int

const (
	subjectRow fieldRow = iota
	settingsRow
	scriptRow
)

// field is one editable input.
type field struct {
	label, about string
	row          fieldRow
	long         bool // it may take the whole line
	numeric      bool // a digit starts typing
	value        func(*model) string
	set          func(m *model, text string) error
	step         func(m *model, by int)

	// The rest may be nil. A field is shown only where it applies.
	applies func(*scene) bool
	// overridden reports whether its value is not the config's.
	overridden func(*model) bool
}

func allFields() []*field {
	return slices.Concat(subjectFields(), settingFields(true), settingFields(false), []*field{scriptField(), seedField()})
}

func subjectFields() []*field {
	version := func(m *model) string { return cmp.Or(m.inputs.Release, m.shown.Target().Version) }
	return []*field{
		{
			label: "release", about: "the OpenClaw to predict; any version can be typed", value: version,
			set:  typed(func(m *model, text string) { m.inputs.Release = text }),
			step: func(m *model, by int) { m.inputs.Release = settings.Cycle(release.Names(), version(m), by) },
		},
		{
			label: "channel", about: "a chat channel, or a model provider; any provider can be typed",
			value: func(m *model) string { return string(m.inputs.Channel) },
			set:   typed(func(m *model, text string) { m.setChannel(sim.Channel(text)) }),
			step:  func(m *model, by int) { m.setChannel(settings.Cycle(sim.Channels(), m.inputs.Channel, by)) },
		},
		{
			label: "op", about: "one send or call, a flow such as flow:media,message, or a whole reply or run",
			value: (*model).operation,
			set:   typed(func(m *model, text string) { m.inputs.Operation = text }),
			step:  func(m *model, by int) { m.inputs.Operation = settings.Cycle(m.operations(), m.operation(), by) },
		},
		{
			label: "account", about: "an account's block replaces the channel's whole", applies: isChat,
			value: func(m *model) string { return m.shown.Account().String() },
			set:   typed(func(m *model, text string) { m.inputs.Account = text }),
			step: func(m *model, by int) {
				m.inputs.Account = settings.Cycle(m.shown.Accounts().IDs(), m.shown.Account().Real(), by)
			},
		},
		{
			label: "agent", about: "whose models answer", applies: isRun,
			value: func(m *model) string { return m.shown.chain.Agent },
			set:   typed((*model).setAgent),
			step:  func(m *model, by int) { m.setAgent(settings.Cycle(m.agentIDs(), m.shown.Agent().Real(), by)) },
		},
	}
}

func seedField() *field {
	return &field{
		label: "seed", about: "picks the jitter of the run that is drawn", row: scriptRow, numeric: true,
		value: func(m *model) string {
			if m.inputs.Draw != nil {
				return "draw " + human.Number(*m.inputs.Draw)
			}
			return strconv.FormatUint(m.inputs.Seed, 10)
		},
		set: func(m *model, text string) error {
			seed, err := human.ParseCount(text, 0, math.MaxUint64)
			if err != nil {
				return errors.New("a seed is a whole number from 0")
			}
			m.inputs.Seed, m.inputs.Draw = seed, nil
			return nil
		},
		step: func(m *model, by int) {
			m.inputs.Draw = nil
			if by > 0 || m.inputs.Seed > 0 {
				m.inputs.Seed += uint64(by)
			}
		},
	}
}

func scriptField() *field {
	return &field{
		label: "script", about: "the server's answers: 503x3, 503@20s, 429:retry_after=5, timeout, ok", row: scriptRow, long: true,
		value: func(m *model) string { return m.inputs.Script },
		set:   typed(func(m *model, text string) { m.inputs.Script = text }),
		step:  (*model).stepPreset,
	}
}

// typed is the set of a field whose text is judged only when the inputs are resolved.
func typed(set func(m *model, text string)) func(*model, string) error {
	return func(m *model, text string) error {
		set(m, text)
		return nil
	}
}

func isChat(s *scene) bool { return s.Channel().IsChat() }

func isRun(s *scene) bool { return s.chain != nil }

func (f *field) isShown(s *scene) bool { return f.applies == nil || f.applies(s) }

func (m *model) focused() *field { return m.fields[m.focus] }

// moveFocus goes to the next field that is shown, forwards or back.
func (m *model) moveFocus(by int) {
	for {
		m.focus = (m.focus + by + len(m.fields)) % len(m.fields)
		if m.focused().isShown(m.shown) {
			return
		}
	}
}

// focusOn goes to the first field that is shown, from a row on.
func (m *model) focusOn(row fieldRow) {
	m.focus = slices.IndexFunc(m.fields, func(f *field) bool { return f.row >= row && f.isShown(m.shown) })
}

func (m *model) operation() string { return cmp.Or(m.inputs.Operation, m.shown.Scenario().Operation) }

// operations puts the whole reply or turn next to the operation that it goes on from.
func (m *model) operations() []string {
	choices := m.shown.Channel().Operations()
	if m.shown.Channel().HasBlock() {
		choices = append(choices, "flow:media,message", "flow:message,message,message")
	}
	if knowsWhole(m.shown.Target(), m.shown.Channel()) && !slices.Contains(choices, m.shown.Channel().WholeOperation()) {
		choices = slices.Insert(choices, 1, m.shown.Channel().WholeOperation())
	}
	return choices
}

func knowsWhole(target release.Target, on sim.Channel) bool {
	if on.IsChat() {
		return on.KnowsReplies(target)
	}
	return target.Recovery() != nil
}

func (m *model) agentIDs() (ids []string) {
	for _, agent := range m.config.Agents() {
		ids = append(ids, agent.ID)
	}
	return ids
}

// setAgent leaves the provider to the agent's own primary.
func (m *model) setAgent(id string) {
	m.inputs.Agent, m.inputs.Channel, m.inputs.Operation = id, "", channel.Run
}

// setChannel leaves the block's overrides with the channel that they were made for.
func (m *model) setChannel(to sim.Channel) {
	from := m.inputs.Channel
	if to == from {
		return
	}
	if to.DefaultOperation() != from.DefaultOperation() {
		m.inputs.Operation = ""
	}
	m.blocks[from] = m.inputs.Settings.Only(isInBlock)
	m.keepSettings(func(s *settings.Setting) bool { return !isInBlock(s) })
	m.inputs.Channel, m.inputs.Account, m.inputs.Settings = to, "", m.inputs.Settings.And(m.blocks[to])
}
