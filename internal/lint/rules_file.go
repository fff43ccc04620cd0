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

func checkInclude(p *pass) {
	for _, f := range p.IncludeFaults {
		p.report(at(f.Span, f.Path, f.Message, f.Help))
	}
}

func checkDuplicateKey(p *pass) {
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

func checkFragment(p *pass) {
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
}

// isInner recognises the keys that the usual fragments start with: a block, a channel, the channels, the agents, a model.
func isInner(m syntax.Member) bool {
	others := []string{config.BlockKey, "botToken", "token", "accounts", "defaults", "list", "providers", "primary", "fallbacks"}
	return slices.Contains(config.Keys, m.Key) || slices.Contains(others, m.Key) || keys.Latest().HasChannel(m.Key)
}

func checkStaleStamp(p *pass) {
	if stamp, isStamped := p.Stamp(); isStamped && p.target.Source == release.FromConfig && stamp.Version != p.target.Version {
		p.report(at(p.Root.Get(config.StampPath...).Span, config.StampPath,
			stamp.Name()+" refuses this file, so it is judged by "+p.target.Version+", which accepts it",
			"if "+stamp.Version+" is what runs, see its errors with --openclaw "+stamp.Version))
	}
}
