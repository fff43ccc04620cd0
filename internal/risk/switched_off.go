package risk

import (
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// SwitchedOff returns a warning for each chat channel of a config, if it has switched them all off.
// One that is off beside others is taken to be meant.
func SwitchedOff(c *config.Config) (warnings []item.Item) {
	for _, m := range c.Root.Get("channels").Members() {
		if !keys.IsChannelID(m.Key) {
			continue
		}
		if effective.IsOn(m.Value) {
			return nil
		}
		enabled := m.Value.Get("enabled")
		warnings = append(warnings, item.Item{
			Kind: item.Risk, Severity: item.Warning, Text: safetext.Key(m.Key) + " is switched off, so the bot is silent there",
			Repair: "set its enabled to true",
			File:   safetext.Escape(enabled.File.Name), Line: enabled.File.Position(enabled.Start).Line,
		})
	}
	return warnings
}
