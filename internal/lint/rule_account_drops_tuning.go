package lint

import (
	"fmt"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
)

var ruleAccountDropsTuning = Rule{
	Name:     "account-drops-tuning",
	Severity: Warning,
	What:     "An account's block that omits a key which the channel's block tunes.",
	Why:      "An account's block replaces the channel's whole. The keys that it omits go back to the built-in defaults.",
	Example:  "{ channels: { telegram: {\n  retry: { attempts: 6 },\n  accounts: { work: { retry: { jitter: 0.2 } } },\n} } }",
	Repair:   "Repeat the keys in the account's block. The unsafe fix copies them in.",
	check: func(p *pass) {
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
			f.Fix = fix("copies them in", true, edit.Insert(b.Value.Span, entries...)...)
			p.report(f)
		}
	},
}
