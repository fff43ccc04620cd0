package effective

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// TurnSetting is a number that governs a whole turn, on a release that reads it.
type TurnSetting struct {
	Key *settings.Setting `json:"key"`
	// Value is null where nothing sets it and the default depends on the fault.
	Value *float64 `json:"value"`
	Origin
}

// resolveTurnSettings fills in the chain's settings. It reads the agent's files only once for a setup and those made from it.
func (s *Setup) resolveTurnSettings() (err error) {
	if s.written == nil {
		if s.written, err = settings.ReadTurn(s.config, s.agent); err != nil {
			return err
		}
	}
	s.chain.Deadline, s.chain.Settings = settingOf(settings.TurnTimeout.Key, s.written[settings.TurnTimeout]), []TurnSetting{}
	for _, row := range settings.All {
		if row.Place < settings.InConfig || row == settings.TurnTimeout {
			continue
		}
		n, chosen := s.written[row], s.inputs.Settings
		setting := TurnSetting{Key: row, Origin: Origin{Source: ByDefault}}
		switch {
		case !row.IsReadBy(s.target) && (row != settings.MaxRetries || !s.hasChatGPTRetries()):
			if n.IsSet() {
				s.note(UnreadSetting, fmt.Sprintf("%s does not read %s (%s)", s.target.Name(), row.Key, OriginAt(n.At)))
			}
			continue
		case chosen.Has(row):
			setting.Value, setting.Source = new(chosen.Number(row)), ByFlag
		case n.IsSet():
			setting.Value, setting.Origin = &n.Value, OriginAt(n.At)
		case row == settings.MaxRetryDelay:
			setting.Value = new(float64(s.target.Recovery().Backoff.MaxRetryDelayMs))
		case row.Default != "":
			setting.Value = new(chosen.Number(row))
		case row != settings.MaxRetries:
			continue
		}
		s.chain.Settings = append(s.chain.Settings, setting)
	}
	return nil
}

// hasChatGPTRetries reports whether the chain has a client that reads maxRetries, though its release's recovery does not.
func (s *Setup) hasChatGPTRetries() bool {
	r := s.target.Recovery()
	isChatGPT := func(m Model) bool { return m.Protocol == provider.ChatGPT }
	return r != nil && r.ChatGPTRetries > 0 && slices.ContainsFunc(s.chain.Models, isChatGPT)
}

// turnValue is [Setup.Value] for what the chain holds.
func (s *Setup) turnValue(row *settings.Setting) string {
	switch primary := s.chain.Models[0]; {
	case row == settings.Fallbacks:
		return cmp.Or(settings.Of(row, s.Fallbacks()...).Text(row), settings.NoFallback)
	case row == settings.AuthProfiles:
		return strconv.Itoa(len(primary.Profiles))
	case row == settings.ProviderTimeout && primary.Timeout != nil:
		return human.Number(primary.Timeout.Value)
	}
	for _, setting := range s.chain.Settings {
		if setting.Key == row && setting.Value != nil {
			return human.Number(*setting.Value)
		}
	}
	return ""
}

func (setting TurnSetting) applyTo(t *sim.Turn) {
	if setting.Source == ByDefault {
		return
	}
	count := new(int(*setting.Value))
	switch setting.Key {
	case settings.MaxRetries:
		t.MaxRetries = count
	case settings.MaxRetryDelay:
		t.MaxRetryDelayMs = new(int64(*count))
	case settings.RateLimitRotations:
		t.RateLimitedProfileRotations = count
	case settings.OverloadRotations:
		t.OverloadedProfileRotations = count
	case settings.OverloadBackoff:
		t.OverloadedBackoffMs = int64(*count)
	case settings.CallsBase:
		t.RunRetries.Base = count
	case settings.CallsPerProfile:
		t.RunRetries.PerProfile = count
	case settings.CallsMin:
		t.RunRetries.Min = count
	case settings.CallsMax:
		t.RunRetries.Max = count
	}
}
