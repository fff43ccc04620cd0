package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// These rules are about the files of a config, whatever they set.

var ruleInclude = Rule{
	Name:     "include",
	Severity: Error,
	What:     "An `$include` that OpenClaw cannot follow.",
	Why: "OpenClaw does not start, and names no line. It refuses a file that is missing, not a regular file, hard-linked, over 2 MiB, " +
		"part of a cycle, more than 10 levels down, or outside the main config's directory and `OPENCLAW_INCLUDE_ROOTS`.",
	Example: `{ channels: { $include: "./no-such-file.json5" } }`,
	Repair:  "Correct the path, which is relative to the including file. `~`, globs and variables are not expanded.",
	check: func(p *pass) {
		for _, f := range p.IncludeFaults {
			p.report(at(f.Span, f.Path, f.Message, f.Help))
		}
	},
}

var ruleDuplicateKey = Rule{
	Name:     "duplicate-key",
	Severity: Warning,
	What:     "A key written twice in one object, where that bears on a retry setting.",
	Why:      "The last one wins whole, without a word from OpenClaw. Two `retry` blocks, or two `telegram` sections, are not merged.",
	Example:  "{ channels: { telegram: {\n  retry: { attempts: 5 },\n  retry: { jitter: 0.2 },\n} } }",
	Repair:   "Merge the two. `--fix` removes the first if both are the same; otherwise that is unsafe.",
	check: func(p *pass) {
		for _, d := range p.Duplicates {
			if !bearsOnRetries(d.Path, d.Lost.Value) && !bearsOnRetries(d.Path, d.Kept.Value) {
				continue
			}
			line := d.Kept.KeySpan.File.Position(d.Kept.KeySpan.Start).Line
			f := at(d.Lost.KeySpan, d.Path,
				fmt.Sprintf("duplicate key %s: this one is ignored, as the one on line %d replaces it", safetext.Key(d.Lost.Key), line),
				"keep one: OpenClaw does not merge them")
			// A whole section may hold much besides retry settings, so only a person should merge it.
			if same := d.Lost.Value.Text() == d.Kept.Value.Text(); same || slices.Contains(d.Path, config.BlockKey) {
				f.Fix = blockRemoval(&d.Lost, !same)
			}
			p.report(f)
		}
	},
}

// settingPatterns returns the places of the retry blocks and the cap.
func settingPatterns() [][]string {
	patterns := slices.Clone(capPaths)
	for _, chat := range channel.WithBlock() {
		patterns = append(patterns,
			[]string{"channels", string(chat), config.BlockKey}, []string{"channels", string(chat), "accounts", "*", config.BlockKey})
	}
	return patterns
}

// bearsOnRetries reports whether the value at path is a retry setting, is in one, or holds one.
func bearsOnRetries(path []string, value *syntax.Node) (bears bool) {
	if path[len(path)-1] == "$include" {
		path, value = path[:len(path)-1], nil
	}
	for _, setting := range settingPatterns() {
		shared := min(len(path), len(setting))
		if slices.EqualFunc(path[:shared], setting[:shared], func(key, want string) bool { return want == "*" || key == want }) {
			bears = bears || value == nil // what it would have included is not known
			wholeschema.Visit(value, strings.Join(setting[shared:], "."), func([]string, *syntax.Member) { bears = true })
		}
	}
	return bears
}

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
		if slices.ContainsFunc(members, isTopLevel) {
			return
		}
		if i := slices.IndexFunc(members, isInner); i >= 0 {
			p.report(at(wholeschema.Opening(p.Root), nil,
				"this looks like a fragment of a config: "+members[i].Key+" does not belong at the top level", "check the config that includes it"))
		}
	},
}

// isInner recognises the keys that the usual fragments start with: a block, a channel, the channels, the agents, a model.
func isInner(m syntax.Member) bool {
	others := []string{config.BlockKey, "botToken", "token", "accounts", "defaults", "list", "providers", "primary", "fallbacks"}
	return slices.Contains(config.Keys, m.Key) || slices.Contains(others, m.Key) || keys.Latest().HasChannel(m.Key)
}

var ruleStaleStamp = Rule{
	Name:     "stale-stamp",
	Severity: Warning,
	What:     "A `meta.lastTouchedVersion` whose release refuses the file, while a later one accepts all of it.",
	Why:      "The file is then judged by that later release. If the stamped one is what runs, it does not start.",
	Example: "{\n  meta: { lastTouchedVersion: \"2026.7.1\" },\n  gateway: { mode: \"local\" },\n" +
		"  tools: { exec: { timeoutSeconds: 90 } },\n}",
	ExampleOn: ByItsStamp,
	Repair:    "Name the release that runs with `--openclaw`. OpenClaw renews the stamp when it next writes the file.",
	check: func(p *pass) {
		if stamp, isStamped := p.Stamp(); isStamped && p.target.Source == release.FromConfig && stamp.Version != p.target.Version {
			p.report(at(p.Root.Get(config.StampPath...).Span, config.StampPath,
				stamp.Name()+" refuses this file, so it is judged by "+p.target.Version+", which accepts it",
				"if "+stamp.Version+" is what runs, see its errors with --openclaw "+stamp.Version))
		}
	},
}
