package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

var ruleRepliesSkipBlock = Rule{
	Name:     "replies-skip-block",
	Severity: Warning,
	What:     "A tuned Telegram block that the bot's replies go around.",
	Why: "While streaming is on, as it is by default, a reply goes out as a preview, which ignores the block. " +
		"Block streaming turns previews off, but its blocks ignore the retry block too, and are not queued. " +
		"The oldest releases ignore it for every reply. Other sends still use it.",
	Example:   "{ channels: { telegram: { retry: { attempts: 5 } } } }",
	ExampleOn: "2026.7.1",
	Repair: "Set `streaming: { mode: \"off\" }` beside the block. That saves some replies and loses others: " +
		"compare `retrylint policy` with and without `--streaming off`.",
	check: checkRepliesSkipBlock,
}

func checkRepliesSkipBlock(p *pass) {
	unreported := map[*syntax.Member]bool{}
	for _, b := range p.tuned {
		if b.Channel == channel.Telegram && b.written != b.Channel.DefaultPolicy() {
			unreported[b.Member] = true
		}
	}
	if len(unreported) == 0 || p.target.IsDocumented() {
		return
	}
	// The target's own version parses.
	telegram, _ := effective.Resolve(p.Config, effective.Inputs{Release: p.target.Version})
	for _, account := range telegram.EachAccount() {
		b, delivery := account.Block(), account.Delivery()
		if !unreported[b.Member] {
			continue
		}
		f := at(b.KeySpan, b.Path(),
			"",
			`streaming: { mode: "off" } sends them through it; `+effective.StreamingOffCost)
		switch {
		case !p.target.Has(release.FinalRepliesUseBlock):
			f.Text = "on " + p.target.Name() + " the bot's replies ignore this block"
			f.Repair = "no setting changes that: only a later release does"
		case !account.Previews():
			continue
		case delivery.Blocks != nil:
			f.Text = fmt.Sprintf("the bot's replies go out by block streaming (%s), which ignores this retry block", delivery.Blocks)
		default:
			f.Text = fmt.Sprintf("the bot's replies go out as previews, which ignore this block: streaming is %s (%s)",
				delivery.Streaming, delivery.StreamingFrom)
		}
		unreported[b.Member] = false
		p.report(f)
	}
}
