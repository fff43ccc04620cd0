package tui

import (
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// settingFields returns a field for each row of the table of settings that has a label.
func settingFields(supposed bool) (fields []*field) {
	for _, s := range settings.All {
		if s.Label != "" && (s.Place == settings.Supposed) == supposed {
			fields = append(fields, settingField(s))
		}
	}
	return fields
}

func settingField(s *settings.Setting) *field {
	f := &field{
		label: s.Label, about: s.Describe(), row: settingsRow, numeric: s.Kind.Form == settings.Number || s.Kind.Form == settings.Delay,
		// Where a turn has retries of its own, the SDKs make none for their cap to end.
		applies: func(shown *scene) bool {
			return shown.Heeds(s) && (s != settings.SDKCap || !shown.Heeds(settings.MaxRetries))
		},
		overridden: func(m *model) bool { return m.inputs.Settings.Has(s) && s.Place != settings.Supposed },
		value:      func(m *model) string { return asTyped(s, m.shown.Current(s)) },
		set: func(m *model, text string) error {
			value, err := s.Kind.Parse(text)
			if s.Kind.Form == settings.Models {
				m.choose(s, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
			} else if err == nil {
				m.choose(s, value)
			}
			return err
		},
		step: func(m *model, by int) { m.choose(s, s.Kind.Step(m.shown.Current(s), by)) },
	}
	if s.Place == settings.Supposed {
		f.row = subjectRow
	}
	if s == settings.Fallbacks {
		f.step = func(m *model, _ int) { m.toggleFallbacks() }
	}
	return f
}

// choose overrides a setting, unless the config has that value anyway.
func (m *model) choose(s *settings.Setting, value ...string) {
	m.inputs = m.inputs.With(s, value...)
	own, err := effective.Resolve(m.config, m.shown.Inputs().With(s))
	if err == nil && own.Value(s) == m.inputs.Settings.Text(s) && s.Place != settings.Supposed {
		m.inputs = m.inputs.With(s)
	}
}

// toggleFallbacks steps between the config's fallbacks and their opposite.
func (m *model) toggleFallbacks() {
	var names []string
	switch {
	case m.inputs.Settings.Has(settings.Fallbacks):
	case m.shown.chain.HasFallbacks:
		names = []string{settings.NoFallback}
	default:
		if backed, found := m.shown.WithFallback(); found {
			names = backed.Fallbacks()
		}
	}
	m.inputs = m.inputs.With(settings.Fallbacks, names...)
}

// asTyped writes a value as it can be typed back.
func asTyped(s *settings.Setting, value string) string {
	if ms, err := strconv.ParseInt(value, 10, 64); err == nil && s.Kind.Form == settings.Delay {
		return strings.ReplaceAll(human.Exact(ms), " ", "")
	}
	words := settings.Of(s, value).List(s)
	if s.Kind.Form == settings.Models {
		for i, name := range words {
			words[i] = safetext.Model(name)
		}
	}
	return strings.Join(words, " ")
}

// keepSettings drops the chosen settings that keep does not accept.
func (m *model) keepSettings(keep func(*settings.Setting) bool) {
	m.inputs.Settings = m.inputs.Settings.Only(keep)
}

func isInBlock(s *settings.Setting) bool { return s.Place == settings.InBlock }
