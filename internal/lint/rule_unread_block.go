package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

var ruleUnreadBlock = Rule{
	Name:     "unread-block",
	Severity: Warning,
	What:     "A block that OpenClaw accepts and never reads.",
	Why: "OpenClaw makes an id of each account's key, and may then fail to find the key by that id. " +
		"Matrix accounts, synology-chat and qqbot let any key through unread.",
	Example: `{ channels: { discord: { accounts: { "My Bot": { retry: { attempts: 5 } } } } } }`,
	Repair:  "Name the account in lower-case Latin letters, digits, `-` and `_`, or remove the block.",
	check: func(p *pass) {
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
				f.Fix = blockRemoval(m, true)
				p.report(f)
			}
		})
	},
}
