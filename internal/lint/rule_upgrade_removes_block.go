package lint

import (
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

var ruleUpgradeRemovesBlock = Rule{
	Name:     "upgrade-removes-block",
	Severity: Note,
	What:     "A file with a retry block, on a target that still accepts it. Reported once for each file.",
	Why:      "From " + release.FirstRetired + " the block is refused, so an upgrade can leave the gateway unable to start.",
	Example:  "{ channels: { telegram: { retry: { attempts: 5 } } } }",
	Repair: "Nothing yet. Before upgrading, run `retrylint compare --to latest`, " +
		"then `retrylint check --openclaw latest --fix --unsafe-fixes`.",
	check: func(p *pass) {
		if p.retired() {
			return
		}
		first := map[*syntax.File]int{}
		for i, b := range p.blocks {
			if j, seen := first[b.KeySpan.File]; !seen || b.KeySpan.Start < p.blocks[j].KeySpan.Start {
				first[b.KeySpan.File] = i
			}
		}
		for _, i := range first {
			b := p.blocks[i]
			p.report(at(b.KeySpan, b.Path(),
				"OpenClaw "+release.FirstRetired+" and later refuse retry blocks: an upgrade will need them removed",
				"`retrylint compare --to latest` shows what an upgrade changes"))
		}
	},
}
