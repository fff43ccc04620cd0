package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
)

// These rules are about whether a retry block is in force, and for how long.

func checkAccountDropsTuning(p *pass) {
	ofChannel := map[channel.ID]retry.Policy{}
	for _, b := range p.tuned {
		if b.Account == nil {
			ofChannel[b.Channel] = b.written
		}
		inherited, hasBlock := ofChannel[b.Channel]
		var dropped []string
		var entries []edit.Entry
		for _, key := range config.Keys {
			if tuned, gets := config.Setting(inherited, key), config.Setting(b.written, key); hasBlock && b.Entry(key) == nil && tuned != gets {
				dropped = append(dropped, fmt.Sprintf("%s is %s, not %s", key, human.Number(gets), human.Number(tuned)))
				entries = append(entries, edit.Entry{Key: key, Value: human.Number(tuned)})
			}
		}
		if len(dropped) == 0 {
			continue
		}
		f := at(b.KeySpan, b.Path(),
			"this block replaces the channel's whole, so for this account "+strings.Join(dropped, "; "),
			"repeat the channel's keys here: the two blocks are not merged")
		p.report(f.with(fix("copies them in", true, edit.Insert(b.Value.Span, entries...)...)))
	}
}

func checkUnreadBlock(p *pass) {
	for _, b := range p.blocks {
		if p.retired() || p.isRead(b) {
			continue
		}
		id := config.NormalID(b.Account.Key)
		why, help := "does not find this key", "rename the account to "+safetext.Quoted(id)
		if rival := p.accounts[b.Channel].Entry(id); rival != nil {
			why, help = "finds "+safetext.Quoted(rival.Key)+" instead", "give the two accounts names that differ in more than case or punctuation"
		} else if id == config.DefaultAccountID {
			help = "name the account in Latin letters or digits"
		}
		message := fmt.Sprintf("this block is never read: OpenClaw looks for the account as %s and %s", safetext.Quoted(id), why)
		if safetext.Key(b.Account.Key) == safetext.Hidden {
			message, help = "this block is never read: OpenClaw does not find an account under this key", "give the account a short lower-case name"
		}
		p.report(at(b.KeySpan, b.Path(), message, help))
	}
	p.otherChannels(func(path []string, m *syntax.Member) {
		if p.table.HasChannel(path[1]) && len(p.table.At(path...)) > 0 {
			message := fmt.Sprintf("%s is accepted here, but OpenClaw never reads it for %s", m.Key, path[1])
			f := at(m.KeySpan, path, message, "remove it: "+p.whereItBelongs())
			p.report(f.with(blockRemoval(m, true)))
		}
	})
}

func checkRepliesSkipBlock(p *pass) {
	for _, chat := range channel.WithBlock() {
		if chat.StreamsByDefault() {
			p.reportSkippedBlocks(chat)
		}
	}
}

func (p *pass) reportSkippedBlocks(chat channel.ID) {
	unreported := map[*syntax.Member]bool{}
	for _, b := range p.tuned {
		if b.Channel == chat && b.written != b.Channel.DefaultPolicy() {
			unreported[b.Member] = true
		}
	}
	if len(unreported) == 0 || p.target.IsDocumented() {
		return
	}
	setup, _ := effective.Resolve(p.Config, effective.Inputs{Release: p.target.Version, Channel: chat}) // the target's own version parses
	for _, account := range setup.EachAccount() {
		b, delivery := account.Block(), account.Delivery()
		if !unreported[b.Member] {
			continue
		}
		f := at(b.KeySpan, b.Path(), "", `streaming: { mode: "off" } sends them through it; `+effective.StreamingOffCost)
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

func checkRestatesDefaults(p *pass) {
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
		f := at(b.KeySpan, b.Path(), "every value in this block is the default",
			"deleting it changes nothing, and removes an obstacle to upgrading")
		if p.IsSole(b.Member) {
			f.Fix = removal(b.Member, !p.losesNothing(b.Block))
		} else {
			f.Repair = "it hides or merges with another block, which would apply if only this one went"
		}
		p.report(f)
	}
}

func checkRetiredBlock(p *pass) {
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
		f := at(b.KeySpan, b.Path(),
			fmt.Sprintf("the retry block was retired in %s, and %s refuses it; %s", release.FirstRetired, p.target.Name(), lost),
			"remove it; the built-in timings apply instead: "+strings.Join(config.Describe(b.Channel.DefaultPolicy()), ", "))
		p.report(f.with(blockRemoval(b.Member, !p.losesNothing(b))))
	}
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

func checkUpgradeRemovesBlock(p *pass) {
	reported := map[*syntax.File]bool{}
	for _, b := range slices.SortedFunc(slices.Values(p.blocks), func(a, b config.Block) int { return a.KeySpan.Start - b.KeySpan.Start }) {
		if !p.retired() && !reported[b.KeySpan.File] {
			p.report(at(b.KeySpan, b.Path(), "OpenClaw "+release.FirstRetired+" and later refuse retry blocks: an upgrade will need them removed",
				"`retrylint compare --to latest` shows what an upgrade changes"))
		}
		reported[b.KeySpan.File] = true
	}
}
