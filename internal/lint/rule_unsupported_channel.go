package lint

import (
	"fmt"
	"sync"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

var ruleUnsupportedChannel = Rule{
	Name:     "unsupported-channel",
	Severity: Error,
	What:     "A retry setting on a channel that has none. On a third-party plugin's channel it is only a warning.",
	Why:      "Only Telegram and Discord have the block. On another built-in channel it makes OpenClaw refuse the whole config.",
	Example:  "{ channels: { whatsapp: { retry: { attempts: 5 } } } }",
	Repair:   "Remove it. The fix is unsafe.",
	check:    checkPluginChannels,
}

// unsupported returns the finding for a retry setting that a built-in channel refuses.
func (p *pass) unsupported(f fault) Finding {
	message := fmt.Sprintf("%s takes no %s setting, so OpenClaw refuses the whole config", safetext.Key(f.Path[1]), f.Key())
	found := at(f.Span, f.Path, message, "remove it: "+p.whereItBelongs())
	found.Severity, found.mayStop, found.Fix = timingSeverity(f), true, blockRemoval(f.Member, true)
	if found.Severity != Error {
		found.Repair += " (" + p.caveat(f) + ")"
	}
	return found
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
