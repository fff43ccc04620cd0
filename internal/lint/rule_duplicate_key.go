package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/wholeschema"
	"github.com/retrylint/retrylint/retry/stainless"
)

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

var settingPaths = [][]string{
	{"channels", "telegram", config.BlockKey}, {"channels", "telegram", "accounts", "*", config.BlockKey},
	{"channels", "discord", config.BlockKey}, {"channels", "discord", "accounts", "*", config.BlockKey},
	{"env", stainless.CapVariable}, {"env", "vars", stainless.CapVariable},
}

// bearsOnRetries reports whether the value at path is a retry setting, is in one, or holds one.
func bearsOnRetries(path []string, value *syntax.Node) (bears bool) {
	if path[len(path)-1] == "$include" {
		path, value = path[:len(path)-1], nil
	}
	for _, setting := range settingPaths {
		shared := min(len(path), len(setting))
		if slices.EqualFunc(path[:shared], setting[:shared], func(key, want string) bool { return want == "*" || key == want }) {
			bears = bears || value == nil // what it would have included is not known
			wholeschema.Visit(value, strings.Join(setting[shared:], "."), func([]string, *syntax.Member) { bears = true })
		}
	}
	return bears
}
