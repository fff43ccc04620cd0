package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

var ruleRetiredBlock = Rule{
	Name:     "retired-block",
	Severity: Error,
	What:     "A retry block, even an empty one, on a release from " + release.FirstRetired + " or its betas.",
	Why: "These releases refuse the block and always use the built-in timings. Their gateway either will not start or rewrites the file " +
		"without its comments, as `openclaw doctor --fix` does.",
	Example:   "{ channels: { telegram: { retry: { attempts: 5 } } } }",
	ExampleOn: release.FirstRetired,
	Repair: "Remove the block; `retrylint compare --to latest` shows what that changes. " +
		"`--fix` removes a block that only restates the defaults, " +
		"and `--unsafe-fixes` any other, keeping every comment, with a note where its setting stood.",
	check: func(p *pass) {
		if !p.retired() {
			return
		}
		for _, b := range p.blocks {
			lost := "no tuning is lost"
			if tuning := b.Tuning(); len(tuning) > 0 {
				lost = "this tuning is lost: " + strings.Join(tuning, ", ")
			} else if !p.losesNothing(b) {
				lost = "its settings are lost"
			}
			p.report(Finding{
				Item: item.Item{
					Text:   fmt.Sprintf("the retry block was retired in %s, and %s refuses it; %s", release.FirstRetired, p.target.Name(), lost),
					Repair: "remove it; the built-in timings apply instead: " + strings.Join(config.Describe(b.Channel.DefaultPolicy()), ", "),
				},
				Span: b.KeySpan, Path: b.Path(), Fix: blockRemoval(b.Member, !p.losesNothing(b)),
			})
		}
	},
}

// losesNothing reports whether a block can go with no value that the user wrote, seen or hidden.
func (p *pass) losesNothing(b config.Block) bool {
	return isOnlyDefaults(b) && !p.HidesValues(b.Value)
}

// isOnlyDefaults reports whether a block is an object that says nothing but the defaults.
func isOnlyDefaults(b config.Block) bool {
	return b.Value.Kind() == syntax.Object && !slices.ContainsFunc(b.Value.Members(), func(m syntax.Member) bool {
		n, isNumber := m.Value.AsNumber()
		return !isNumber || !slices.Contains(config.Keys, m.Key) || n != config.Setting(b.Channel.DefaultPolicy(), m.Key)
	})
}
