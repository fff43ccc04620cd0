package effective

import (
	"cmp"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry/stainless"
)

// Source is the kind of place that a value came from.
type Source string

// The sources.
const (
	ByDefault     Source = "default"
	ByFile        Source = "file"
	ByFlag        Source = "flag"
	ByEnvironment Source = "environment"
)

// Origin is where a value came from.
type Origin struct {
	Source Source `json:"source"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// OriginAt is the origin of a value that stands at s.
func OriginAt(s syntax.Span) Origin {
	return Origin{Source: ByFile, File: s.File.Name, Line: s.File.Position(s.Start).Line}
}

func (o Origin) String() string {
	if o.Line > 0 {
		return safetext.Escape(o.File) + ":" + human.Number(float64(o.Line))
	}
	return cmp.Or(safetext.Escape(o.File), string(o.Source))
}

// Setting is one of the four values in force.
type Setting struct {
	Key   string  `json:"key"`
	Value float64 `json:"value"`
	Origin
	// Written is what was asked for, if OpenClaw changes it.
	Written *float64 `json:"written,omitempty"`
}

// Settings returns a chat channel's four values.
func (s *Setup) Settings() (block []Setting) {
	inForce := s.Channel().DefaultPolicy()
	if s.IsTunable() {
		inForce = s.target.Clamp(s.scenario.Policy)
	}
	for _, row := range settings.Block {
		key := row.Name()
		setting := Setting{Key: key, Value: config.Setting(inForce, key), Origin: Origin{Source: ByDefault}}
		if s.IsTunable() {
			if s.inputs.Settings.Has(row) {
				setting.Source = ByFlag
			} else if value := s.block.Entry(key); value != nil {
				setting.Origin = OriginAt(value.Span)
			}
			if written := config.Setting(s.scenario.Policy, key); written != setting.Value {
				setting.Written = &written
			}
		}
		block = append(block, setting)
	}
	return block
}

// Heeds reports whether a setting bears on the setup's channel, operation and release.
func (s *Setup) Heeds(setting *settings.Setting) bool {
	isWhole := s.scenario.Operation == s.Channel().WholeOperation()
	return setting.On(s.Channel()) && setting.IsReadBy(s.target) && (isWhole || !setting.Whole)
}

// Value returns a setting's value in its plain form: as chosen, or else as written, or else the default. It is "" if there is none.
func (s *Setup) Value(setting *settings.Setting) string {
	chosen := s.inputs.Settings
	switch {
	case setting.Place == settings.InBlock:
		return human.Number(config.Setting(s.scenario.Policy, setting.Name()))
	case setting == settings.Streaming && s.Delivery() != nil:
		return s.Delivery().Streaming
	case setting == settings.TelegramTimeout && s.scenario.TimeoutSeconds > 0:
		return human.Number(float64(s.scenario.TimeoutSeconds))
	case setting == settings.Updates && s.scenario.Webhook:
		return settings.Webhook
	case setting == settings.SDKCap:
		return strings.TrimSuffix(s.Cap().Value(), " s")
	case s.chain != nil:
		return cmp.Or(s.turnValue(setting), chosen.Text(setting))
	}
	return chosen.Text(setting)
}

// Cap is the cap on the model SDKs' waits.
type Cap struct {
	// Seconds is null when the cap is off.
	Seconds *float64 `json:"seconds"`
	Origin
}

// Cap returns the cap in force.
func (s *Setup) Cap() Cap {
	v := s.config.SDKCap()
	c := Cap{Origin: Origin{Source: ByEnvironment}}
	switch {
	case s.inputs.Settings.Has(settings.SDKCap):
		c.Source = ByFlag
	case strings.TrimSpace(v.Value) == "":
		c.Source = ByDefault
	case v.Span.File != nil:
		c.Origin = OriginAt(v.Span)
	}
	if limit, _ := s.target.ParseCap(cmp.Or(s.inputs.Settings.Text(settings.SDKCap), v.Value)); limit != stainless.NoCap {
		c.Seconds = new(float64(limit))
	}
	return c
}

// Value is the cap as a person would say it.
func (c Cap) Value() string {
	if c.Seconds == nil {
		return "off"
	}
	return human.Number(*c.Seconds) + " s"
}
