package lint

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// These rules are about a retry, backoff or timeout setting where the target has none.

// misplaced returns the finding for a timing setting that no release has.
func (p *pass) misplaced(f fault) Finding {
	name := safetext.Path(f.Path)
	if len(f.Path) == 1 {
		name += " at the top level"
	}
	found := timingFinding(f, ruleMisplacedRetry).with(removal(f.Member, true))
	found.Text, found.Repair = name+" does not exist, so OpenClaw refuses the whole config", p.whatExistsInstead(f.Path[0], f.Member)
	if found.Severity != Error {
		found.Text = name + " does not exist in the nearest release that was checked, so it is probably refused"
	}
	switch {
	case isBesideBlock(f.Path) && !p.retired():
		// One at a time, as the first move may make the block that the next goes into.
		found.Repair, found.Fix = p.moveIntoBlock(f)
		if found.Fix != nil && p.givenBlock[f.Parent] {
			found.Fix.Edits = nil
		}
		p.givenBlock[f.Parent] = p.givenBlock[f.Parent] || found.Fix != nil && !found.Fix.Removes
	case !isRetryLike(f.Key()) && !isBesideBlock(f.Path):
		// A setting that exists elsewhere is to be moved or renamed, and not removed.
		if help, repair := p.advise(f); help != "" {
			found.Repair, found.Fix = help, repair
		} else if f.Value.Kind() >= syntax.Array {
			found.Fix = nil // there is no telling what all of it was for
		}
	}
	return found
}

// whatExistsInstead returns the help for a timing setting that does not exist in that top-level section.
func (p *pass) whatExistsInstead(section string, m *syntax.Member) string {
	switch {
	case m.Value.Get("provider") != nil:
		return "retry.provider.* is a session setting of the embedded runner, not a key of openclaw.json; " + p.modelAdvice()
	case strings.Contains(strings.ToLower(m.Key), "timeout"):
		return "remove it: `retrylint schema --whole` lists the keys that exist"
	case section == "agents" || section == "models":
		return p.modelAdvice()
	case section == "channels":
		return p.whereItBelongs()
	}
	return p.whereItBelongs() + "; " + p.modelAdvice()
}

// isBesideBlock reports whether a path leads to a key of Telegram or Discord, or of one
// of their accounts, that was meant to be the retry block or to go in it.
func isBesideBlock(path []string) bool {
	holder, key := path[:len(path)-1], path[len(path)-1]
	return holdsBlock(holder) && (slices.Contains(config.Keys, key) || key != config.BlockKey && isBlockLike(key))
}

// isBlockLike is wider than [isRetryLike]: Telegram and Discord refuse every key that they do not know.
func isBlockLike(key string) bool {
	_, misspelt := suggest.Closest(key, []string{config.BlockKey})
	return misspelt || isRetryLike(key) || strings.HasPrefix(strings.ToLower(key), config.BlockKey) && safetext.Key(key) == key
}

// moveIntoBlock returns the help and the fix for a setting that is on the right channel or account, but not in its block.
func (p *pass) moveIntoBlock(f fault) (string, *Fix) {
	m := f.Member
	if parent := f.Path[len(f.Path)-2]; parent == config.BlockKey {
		return "this makes an account named \"retry\": the block goes on the channel, or inside one account", nil
	}
	block := p.index.Member(f.Parent, config.BlockKey)
	// An account that gets a block of its own stops inheriting the channel's.
	dropsTuning := f.Path[2] == "accounts" && len(p.accounts[channel.ID(f.Path[1])].ChannelBlock().Tuning()) > 0
	if m.Value.Kind() == syntax.Object && isBlockLike(m.Key) {
		if block != nil {
			return "merge it into the retry block beside it", blockRemoval(m, true)
		}
		return "the block is called retry", fix("renames it", dropsTuning, edit.Rename(m, config.BlockKey))
	}

	entry, movable := edit.Entry{Key: m.Key, Value: m.Value.Text()}, m.Value.Kind() == syntax.Number
	help := fmt.Sprintf("move it into the block: retry: { %s: ... }", m.Key)
	if isBlockLike(m.Key) {
		entry.Key, help = config.Attempts, "write retry: { attempts: N }, where N counts the first try too"
		entry.Value, movable = attemptsFor(m.Value)
		movable = movable && slices.Contains(retryCounts, suggest.Fold(m.Key))
	}
	switch {
	case !movable || m.Value.File != m.KeySpan.File || block != nil && block.Value.Kind() != syntax.Object:
		return help, nil
	case block == nil:
		opener := edit.QuoteLike(m.KeySpan, config.BlockKey) + ": { " + edit.QuoteLike(m.KeySpan, entry.Key)
		return help, fix("moves it", dropsTuning, edit.Replace(m.KeySpan, opener), edit.Replace(m.Value.Span, entry.Value+" }"))
	case p.index.Member(block.Value, entry.Key) != nil:
		return "the retry block beside it sets " + entry.Key + " already: keep one of the two", removal(m, true)
	case block.Value.File != m.KeySpan.File:
		return help, nil
	}
	return help, fix("moves it", false, append(edit.Remove(m.KeySpan), edit.Insert(block.Value.Span, entry)...)...)
}

// retiredSetting returns the finding for a setting that the target refuses and the release of that version has.
func (p *pass) retiredSetting(f fault, version string) Finding {
	found, verb := timingFinding(f, ruleRetiredSetting), "refuses"
	if found.Severity != Error {
		verb = "probably refuses"
	}
	found.Text = fmt.Sprintf("%s %s %s, which is a setting of %s", p.target.Name(), verb, safetext.Path(f.Path), version)
	switch found.Repair, found.Fix = p.migration(f); {
	case found.Repair != "":
	case p.isLater(version):
		found.Repair = laterSetting(version)
	default:
		found.Repair, found.Fix = "remove it", removal(f.Member, true)
	}
	return found
}

// unsupported returns the finding for a retry setting that a built-in channel refuses.
func (p *pass) unsupported(f fault) Finding {
	found := timingFinding(f, ruleUnsupportedChannel).with(blockRemoval(f.Member, true))
	found.Text = fmt.Sprintf("%s takes no %s setting, so OpenClaw refuses the whole config", safetext.Key(f.Path[1]), f.Key())
	found.Repair = "remove it: " + p.whereItBelongs()
	return p.withDoubt(found, f)
}

// checkPluginChannels reports retry settings on channels that the target does not have built in.
func checkPluginChannels(p *pass) {
	plugins := sync.OnceValue(p.Plugins)
	p.otherChannels(func(path []string, m *syntax.Member) {
		switch id := path[1]; {
		case p.table.HasChannel(id):
		case plugins().Has(id):
			f := at(m.KeySpan, path, fmt.Sprintf("%s is a plugin's channel, and only that plugin could read %s", safetext.Quoted(id), m.Key),
				"check the plugin's documentation: among OpenClaw's own, "+p.whereItBelongs())
			f.Severity = Warning
			p.report(f)
		case lastToAccept(path[:channelDepth]) != "": // other releases have the channel, and no block in it
			p.report(p.unsupported(fault{Path: path, Span: m.KeySpan, Member: m}))
		}
	})
}
