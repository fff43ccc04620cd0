package lint

import (
	"errors"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

var ruleIgnoredSetting = Rule{
	Name:     "ignored-setting",
	Severity: Warning,
	What: "A key below `retry` in an agent's or a workspace's `settings.json` that has no effect on a turn, " +
		"or a `settings.json` that is not plain JSON.",
	Why: "OpenClaw validates nothing in these files. A turn reads only `retry.provider.maxRetries`, from 2026.9.1, " +
		"and `retry.provider.maxRetryDelayMs`, from 2026.9.6.",
	Example:         "{}",
	ExampleSettings: `{ "retry": { "maxRetries": 5 } }`,
	ExampleOn:       "2026.9.6",
	Repair:          "Move the value to the key that is read, or remove it.",
	check: func(p *pass) {
		seen := map[string]bool{}
		for _, agent := range p.Agents() {
			for _, path := range p.SettingsPaths(agent) {
				if !seen[path] {
					p.checkSettings(path)
				}
				seen[path] = true
			}
		}
	},
}

func (p *pass) checkSettings(path string) {
	f, err := p.ReadSettings(path)
	if notJSON, is := errors.AsType[*config.SettingsError](err); is {
		p.report(at(notJSON.At, nil,
			notJSON.Cause+", so OpenClaw ignores this whole file",
			"save it as a plain JSON object in UTF-8"))
	}
	if f == nil {
		return
	}
	recovery, target := p.recovery()
	if recovery == nil {
		return
	}
	for _, holder := range [][]string{{"retry"}, {"retry", "provider"}} {
		for _, m := range f.Root.Get(holder...).Members() {
			p.checkSetting(m, slices.Concat(holder, []string{m.Key}), recovery, target)
		}
	}
}

func (p *pass) checkSetting(m syntax.Member, path []string, recovery *release.Recovery, target release.Target) {
	const timeoutKey = "timeoutMs"
	reads := map[string]bool{
		settings.MaxRetries.Key: recovery.ReadsMaxRetries(), settings.MaxRetryDelay.Key: recovery.ReadsMaxRetryDelay(),
	}
	key := strings.Join(path, ".")
	if key == "retry.maxDelayMs" {
		key = settings.MaxRetryDelay.Key // its old name
	}
	if reads[key] || key == "retry.provider" || key == "retry.provider."+timeoutKey {
		return
	}
	f := at(m.KeySpan, path, "this key has no effect on a turn in "+target.Name(), "remove it")
	meant, _ := suggest.Closest("retry.provider."+m.Key, []string{settings.MaxRetries.Key, settings.MaxRetryDelay.Key})
	if reads[meant] {
		f.Repair = "the key that is read is " + meant
	}
	p.report(f)
}
