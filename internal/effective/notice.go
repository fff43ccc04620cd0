package effective

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim"
)

// The topics of notices, each of which says that one of the user's settings does not apply as written.
const (
	UnknownAccount item.Topic = "unknown-account"
	RetiredBlock   item.Topic = "retired-block"   // the target refuses the config's block
	RetiredTimeout item.Topic = "retired-timeout" // the target refuses the config's timeoutSeconds
	UnusedOverride item.Topic = "unused-override" // a what-if value has nothing to act on
	MaximumRaised  item.Topic = "maximum-raised"  // the overrides put the minimum above the maximum
	MisreadCap     item.Topic = "misread-cap"     // the target does not understand the SDK cap
	SuspectScript  item.Topic = "suspect-script"  // the script does not do what was evidently meant
	UnreadSetting  item.Topic = "unread-setting"  // the target does not read a setting that a file gives
	OtherPrimary   item.Topic = "other-primary"   // the provider asked for is not that of the agent's primary
	NotSimulated   item.Topic = "not-simulated"   // the config has something that can change the result, and is left out
)

// Notice returns a warning about the inputs. Its text must be safe to print.
func Notice(topic item.Topic, text string) item.Item {
	return item.Item{Kind: item.Uncovered, Severity: item.Warning, Topic: topic, Text: text}
}

// Notices returns what the user should know about the inputs.
func (s *Setup) Notices() item.List { return slices.Clone(s.notices) }

// AccountError is not nil if the account that was asked for is not in the config.
func (s *Setup) AccountError() error {
	if !s.notices.Has(UnknownAccount) {
		return nil
	}
	return errors.New(s.noSuchAccount())
}

func (s *Setup) noSuchAccount() string {
	const listed = 20
	ids := s.accounts.IDs()
	var shown []string
	for _, id := range ids[:min(len(ids), listed)] {
		shown = append(shown, s.accounts.Shown(id))
	}
	return fmt.Sprintf("%s has no account %s: %s", s.Channel(), safetext.Quoted(s.inputs.Account), suggest.Advice(s.account.Real(), shown))
}

func (s *Setup) note(topic item.Topic, text string) { s.notices.Add(Notice(topic, text)) }

func (s *Setup) noteChat() {
	if id := s.account.Real(); s.inputs.Account != "" && id != config.DefaultAccountID && s.accounts.Entry(id) == nil {
		if !slices.Contains(s.accounts.IDs(), id) {
			s.note(UnknownAccount, s.noSuchAccount()+" (the channel's settings apply)")
		}
	}
	if s.target.Has(release.RefusesBlock) && len(s.config.Blocks()) > 0 {
		s.note(RetiredBlock, s.target.Name()+" refuses this config's retry block, which was retired; the built-in timings are used")
	}
	if s.Channel() == sim.Telegram && s.target.Has(release.RefusesOldKeys) &&
		s.config.Accounts(sim.Telegram, s.target.Traits).Sets(config.TimeoutKey) {
		s.note(RetiredTimeout, s.target.Name()+" refuses timeoutSeconds; the built-in deadlines are used")
	}
	isChosen := slices.ContainsFunc(settings.Block, s.inputs.Settings.Has)
	if p := s.scenario.Policy; s.IsTunable() && isChosen && p.MaxDelayMs < p.MinDelayMs {
		s.note(MaximumRaised, "maxDelayMs is raised to minDelayMs")
	}
	if s.inputs.Agent != "" {
		s.note(UnusedOverride, "the agent has no effect on "+s.Name())
	}
	s.noteUnheeded()
}

func (s *Setup) noteModel() {
	if limit, misread := s.target.ParseCap(s.scenario.SDKCap); misread {
		s.note(MisreadCap, fmt.Sprintf("%s does not understand %s=%s; the cap is %s s",
			s.target.Name(), stainless.CapVariable, safetext.Setting(s.scenario.SDKCap), human.Number(float64(limit))))
	}
	s.noteUnheeded()
}

// noteUnheeded names the chosen settings that have nothing to act on.
func (s *Setup) noteUnheeded() {
	for _, setting := range s.inputs.Settings.Chosen() {
		name := cmp.Or(setting.Key, setting.Name())
		if setting.Place == settings.InBlock {
			name = "the retry block"
		}
		// A message or a call goes on to the whole reply or turn.
		goesOn := s.scenario.Operation == s.Channel().DefaultOperation() && !s.target.IsDocumented()
		switch {
		case s.Heeds(setting):
		case !setting.On(s.Channel()):
			s.note(UnusedOverride, name+" has no effect on "+s.Name())
		case !setting.IsReadBy(s.target):
			s.note(UnusedOverride, s.target.Name()+" does not read "+name+", so its override has no effect")
		case !goesOn:
			s.note(UnusedOverride, name+" has no effect here: it shapes the operation "+s.Channel().WholeOperation()+", on a real release")
		}
	}
}

func (s *Setup) noteStart(written models.Chain, first models.Model) {
	if !written.IsNamed() || written.Models[0] == first {
		return
	}
	primary := "the agent's primary is " + safetext.Model(written.Models[0].Name())
	if slices.Contains(written.Models, first) {
		s.note(OtherPrimary, primary+"; this run starts at its fallback "+safetext.Model(first.Name()))
	} else {
		s.note(OtherPrimary, primary+", and its chain has no model of "+s.Name()+"; this run is of one outside the chain")
	}
}
