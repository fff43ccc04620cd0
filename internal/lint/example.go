package lint

import (
	"cmp"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/target"
)

// ExampleSettingsPath is where a rule's ExampleSettings stands, beside its Example.
const ExampleSettingsPath = "agents/main/agent/settings.json"

// ByItsStamp is the ExampleOn of a rule whose example names its own release.
const ByItsStamp = "the release that its stamp leads to"

// ExampleTarget returns the release on which the rule's example, once loaded, breaks it.
func (r *Rule) ExampleTarget(c *config.Config) (release.Target, error) {
	if r.ExampleOn == ByItsStamp {
		return target.Of(c), nil
	}
	return release.Parse(cmp.Or(r.ExampleOn, release.Documented), release.FromFlag)
}

// LoadExample loads the config that breaks the rule.
func (r *Rule) LoadExample() (*config.Config, error) {
	const main = "openclaw.json"
	if r.ExampleSettings == "" {
		return config.Loader{}.Load(&syntax.File{Name: main, Text: r.Example})
	}
	files := map[string]string{main: r.Example, ExampleSettingsPath: r.ExampleSettings, "workspace/.openclaw/settings.json": ""}
	return config.Loader{Source: config.Overlay(config.Disk{}, files)}.LoadFile(main)
}
