package tui

import (
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

// preset is an incident that operators really meet.
type preset struct {
	name              string
	channel           sim.Channel
	operation, script string
	// supposed has its turns or the shape of its reply, and any streaming mode that it needs.
	supposed settings.Values
}

var (
	none     settings.Values
	streamed = settings.Of(settings.Streaming, release.PartialStreaming)
)

// isPreset reports whether a preset decides a setting.
func isPreset(s *settings.Setting) bool {
	return s == settings.TurnsAt || slices.Contains(settings.Shape, s)
}

var presets = []preset{
	{"Flood wait", sim.Telegram, "message", "429 429:retry_after=8 ok", none},
	{"Long flood wait", sim.Telegram, "message", "429@45s", none},
	{"Discord 5xx", sim.Discord, "message", "503@20s", none},
	{"DNS blip", sim.Telegram, "message", "EAI_AGAIN@1s", none},
	{"Reset after send", sim.Telegram, "message", "ECONNRESET timeout ok", none},
	{"Parse error", sim.Telegram, "message", "429 parse-error ok", none},
	{"Long model Retry-After", sim.OpenAI, "turn", "500 429:retry-after=90 ok", none},
	{"Media then text", sim.Telegram, "flow:media,message", "ok 429:retry_after=3 503 ok", none},
	{"Network down", sim.Telegram, channel.Reply, "ECONNREFUSED@3m", none},
	{"Long reply loses its start", sim.Telegram, channel.Reply, "ECONNREFUSED@5s", settings.Of(settings.Chunks, "3")},
	{"Outage in mid-stream", sim.Telegram, channel.Reply, "ok@8s ENOTFOUND@30s", streamed.With(settings.StreamsFor, "10000")},
	{"Streaming to a group", sim.Telegram, channel.Reply, "ok", streamed.With(settings.StreamsFor, "30000").With(settings.Group, "true")},
	{"Anthropic down", sim.Anthropic, channel.Run, "529:on=anthropic@10m", none},
	{"Out of credit, then topped up", sim.Anthropic, channel.Run, "400:body=billing:on=anthropic@2m",
		settings.Of(settings.TurnsAt, "0,5m,12m")},
	{"Gemini's per-minute limit", "google", channel.Run, "429:body=rate:on=google@20s", none},
}

// openingScript gives the first screen something to show on any channel.
func openingScript(s *scene) string {
	switch {
	case isRun(s):
		return "529:on=" + s.Name() + "@10m"
	case s.Scenario().Operation == channel.Reply:
		return "ECONNREFUSED@3m"
	}
	return presets[slices.IndexFunc(presets,
		func(p preset) bool { return p.channel == s.Channel() || !p.channel.IsChat() && !isChat(s) })].script
}

// presetShown returns the index of the preset that the inputs amount to, or -1.
func (m *model) presetShown() int {
	in, operation := m.inputs, m.operation()
	return slices.IndexFunc(presets, func(p preset) bool {
		return p.channel == in.Channel && p.script == in.Script && p.operation == operation &&
			p.supposed.Only(isPreset).Equal(in.Settings.Only(isPreset))
	})
}

// stepPreset also drops the baseline, which belongs to the incident that is left.
func (m *model) stepPreset(by int) {
	i := m.presetShown()
	if i < 0 && by < 0 {
		i = 0
	}
	p := presets[(i+by+len(presets))%len(presets)]
	m.setChannel(p.channel)
	m.inputs.Operation, m.inputs.Script, m.selected, m.baseline = p.operation, p.script, 0, nil
	m.keepSettings(func(s *settings.Setting) bool { return !isPreset(s) && (i < 0 || !presets[i].supposed.Has(s)) })
	m.inputs.Settings = m.inputs.Settings.And(p.supposed)
	if p.supposed.Has(settings.TurnsAt) && m.shown.Config().Name() == "" { // a bare key in the environment never cools down
		m.inputs = m.inputs.With(settings.AuthProfiles, "1")
	}
	if p.operation == p.channel.WholeOperation() && !knowsWhole(m.shown.Target(), p.channel) {
		m.inputs.Release = release.Latest
	}
}
