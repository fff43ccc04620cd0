package lint

import "github.com/retrylint/retrylint/internal/openclaw/channel"

var ruleRestatesDefaults = Rule{
	Name:     "restates-defaults",
	Severity: Note,
	What:     "A block in which every value is the default.",
	Why:      "Deleting it changes nothing, and removes an obstacle to upgrading.",
	Example:  "{ channels: { telegram: { retry: { attempts: 3, minDelayMs: 400 } } } }",
	Repair:   "`--fix` removes it.",
	check: func(p *pass) {
		channelTuned := map[channel.ID]bool{}
		for _, b := range p.blocks {
			if b.Account == nil {
				channelTuned[b.Channel] = !isOnlyDefaults(b)
			}
		}
		for _, b := range p.tuned {
			// Without its block, an account would inherit the channel's tuning.
			if channelTuned[b.Channel] || b.written != b.Channel.DefaultPolicy() {
				continue
			}
			f := at(b.KeySpan, b.Path(),
				"every value in this block is the default",
				"deleting it changes nothing, and removes an obstacle to upgrading")
			if p.IsSole(b.Member) {
				f.Fix = removal(b.Member, !p.losesNothing(b.Block))
			} else {
				f.Repair = "it hides or merges with another block, which would apply if only this one went"
			}
			p.report(f)
		}
	},
}
