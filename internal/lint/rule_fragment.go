package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

var ruleFragment = Rule{
	Name:     "fragment",
	Severity: Note,
	What:     "A file that looks like a part of a config, when no config beside or above it includes it.",
	Why:      "Its keys are judged as if they stood at the top level, so a clean result says nothing about it.",
	Example:  "{ attempts: 0, jitter: 10 }",
	Repair:   "Check the config whose `$include` names it.",
	check: func(p *pass) {
		members := p.Root.Members()
		isTopLevel := func(m syntax.Member) bool {
			return slices.Contains([]string{"agents", "channels", "gateway", "meta"}, m.Key)
		}
		inner := slices.IndexFunc(members, func(m syntax.Member) bool { return isInnerKey(m.Key) })
		if inner < 0 || slices.ContainsFunc(members, isTopLevel) {
			return
		}
		p.report(at(wholeschema.Opening(p.Root), nil,
			"this looks like a fragment of a config: "+members[inner].Key+" does not belong at the top level",
			"check the config that includes it"))
	},
}

// isInnerKey recognises the keys that the usual fragments start with: a block, a channel, the channels, the agents, a model.
func isInnerKey(key string) bool {
	others := []string{config.BlockKey, "botToken", "token", "accounts", "defaults", "list", "providers", "primary", "fallbacks"}
	return slices.Contains(config.Keys, key) || slices.Contains(others, key) || keys.Latest().HasChannel(key)
}
