package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

func title(s *whatif.Simulation) string {
	return subjectLine(cmp.Or(sim.Channel(s.Provider), s.Channel), s.Operation, s.Account.String())
}

func subjectLine(channel sim.Channel, operation, account string) string {
	return string(channel) + " " + safetext.Escape(operation) + fromAccount(account)
}

func fromAccount(account string) string {
	if account == "" || account == config.DefaultAccountID {
		return ""
	}
	return ", account " + account
}

func configName(name string) string {
	if name == "" {
		return "no config, so built-in defaults"
	}
	return "config " + safetext.Escape(name)
}

func policyLine(p retry.Policy) string { return strings.Join(config.Describe(p), ", ") }

func conditions(s *whatif.Simulation) string {
	parts := []string{configName(s.Config), policyLine(s.Policy)}
	if s.IsPortable && s.Config != "" {
		parts[0] = configName(filepath.Base(s.Config))
	}
	switch {
	case s.Chain != nil:
		parts[1] = wholeSettings(s)
	case s.SDKCap != nil:
		parts[1] = capLine(s)
	case !s.Channel.HasBlock():
		parts[1] = wholeSettings(s)
	default:
		parts = append(parts, wholeSettings(s))
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	if s.Draw != nil {
		parts = append(parts, "draw "+human.Number(*s.Draw))
	} else if s.Seed != nil {
		parts = append(parts, "seed "+strconv.FormatUint(*s.Seed, 10))
	}
	return strings.Join(parts, "; ")
}

func capLine(s *whatif.Simulation) string {
	return fmt.Sprintf("SDK cap %s (%s)", s.SDKCap.Value(), place(s.SDKCap.Origin, s))
}

// wholeSettings names what shapes a reply or a turn beyond its first send or call, with where each was set.
func wholeSettings(s *whatif.Simulation) string {
	var parts []string
	if s.Shape != nil && !s.Shape.IsShort() {
		parts = append(parts, shapeWords(*s.Shape))
	}
	if d := s.Delivery; d != nil {
		parts = append(parts, fmt.Sprintf("streaming %s (%s)", d.Streaming, place(d.StreamingFrom, s)))
		if d.Blocks != nil {
			parts = append(parts, fmt.Sprintf("block streaming (%s)", place(*d.Blocks, s)))
		}
		if d.Webhook != nil {
			parts = append(parts, fmt.Sprintf("a webhook (%s)", place(*d.Webhook, s)))
		}
	}
	if s.Chain != nil {
		parts = chainSettings(s)
		if s.SDKCap.Source != effective.ByDefault {
			parts = append(parts, capLine(s))
		}
	}
	return strings.Join(parts, "; ")
}

// place returns an origin as s shows it.
func place(o effective.Origin, s *whatif.Simulation) effective.Origin {
	return nearby(o, s.Config, s.IsPortable)
}

// nearby names a file from the config's folder, which the line above has given. A portable
// origin changes neither with the working directory, nor when lines of the config move.
func nearby(o effective.Origin, configName string, isPortable bool) effective.Origin {
	name, err := filepath.Rel(filepath.Dir(configName), o.File)
	if o.File != "" && err == nil && (isPortable || filepath.IsLocal(name)) {
		o.File = filepath.ToSlash(name)
	}
	if isPortable {
		o.Line = 0
	}
	return o
}

func chainSettings(s *whatif.Simulation) []string {
	chain := s.Chain
	at := func(text string, o effective.Origin) string { return fmt.Sprintf("%s (%s)", text, place(o, s)) }
	var models, settings []string
	for _, m := range chain.Models {
		models = append(models, at(m.Name, m.Origin))
		var own []string
		if len(m.Profiles) > 0 {
			own = append(own, at(human.Count(len(m.Profiles), "auth profile")+" of "+m.Provider, m.Profiles[0].Origin))
		}
		if m.Timeout != nil {
			own = append(own, at("timeoutSeconds "+human.Number(m.Timeout.Value)+" for "+m.Provider, m.Timeout.Origin))
		}
		settings = append(settings, slices.DeleteFunc(own, func(text string) bool { return slices.Contains(settings, text) })...)
	}
	for _, knob := range chain.Settings {
		if knob.Source != effective.ByDefault {
			settings = append(settings, at(knob.Key.Name()+" "+human.Number(*knob.Value), knob.Origin))
		}
	}
	line := strings.Join(models, ", then ")
	if chain.Agent != config.MainAgent {
		line = "agent " + chain.Agent + ": " + line
	}
	if !chain.HasFallbacks {
		line += ", with no fallback"
	}
	return append([]string{line}, settings...)
}
