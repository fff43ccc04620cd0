package effective

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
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
	s.chain.Settings, s.chain.turn.Settings = []TurnSetting{}, map[string]int{}
	for _, row := range settings.All {
		if row.Place < settings.InConfig {
			continue
		}
		n, chosen := s.written[row], s.inputs.Settings
		setting := TurnSetting{Key: row, Origin: Origin{Source: ByDefault}}
		switch {
		case row == settings.TurnTimeout:
			if n.Value > 0 {
				s.chain.Deadline, s.chain.turn.Settings[row.Name()] = &Setting{Key: row.Key, Value: n.Value, Origin: OriginAt(n.At)}, int(n.Value)
			}
			continue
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
		if setting.Source != ByDefault {
			s.chain.turn.Settings[row.Name()] = int(*setting.Value)
		}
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
