package whatif

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Summary is the retry settings of the chat channels that a config has.
type Summary struct {
	// Senders have only their channel, accounts and settings.
	Senders []Sender
	// SDKCap is nil unless something sets it.
	SDKCap    *effective.Cap
	CapUnused bool
}

// Summarise says what a config puts in force on a release, by default its own. Every check asks, so it prepares no simulator.
func Summarise(c *config.Config, onRelease string) (summary Summary, err error) {
	for _, id := range channel.WithBlock() {
		isOn := effective.IsOn(c.Root.Get("channels", string(id)))
		needsCap := summary.SDKCap == nil && strings.TrimSpace(c.SDKCap().Value) != ""
		if !isOn && !needsCap {
			continue
		}
		setup, err := effective.Resolve(c, effective.Inputs{Release: onRelease, Channel: id, IsSurvey: true})
		if err != nil {
			return summary, err
		}
		if needsCap {
			summary.SDKCap, summary.CapUnused = new(setup.Cap()), !settings.SDKCap.IsReadBy(setup.Target())
		}
		if isOn {
			summary.Senders = append(summary.Senders, byBlock(setup)...)
		}
	}
	return summary, nil
}

// byBlock returns a sender for each retry block that governs one of a channel's accounts.
func byBlock(setup *effective.Setup) (senders []Sender) {
	var blocks []config.Block
	for _, s := range setup.EachAccount() {
		i := slices.Index(blocks, s.Block())
		if i < 0 {
			i, blocks = len(blocks), append(blocks, s.Block())
			senders = append(senders, Sender{Channel: safetext.ModelName(s.Name()), Settings: s.Settings()})
		}
		senders[i].Accounts = append(senders[i].Accounts, s.Account())
	}
	return senders
}
